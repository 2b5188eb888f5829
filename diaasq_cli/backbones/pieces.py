"""An encoder's word pieces."""

from collections.abc import Callable
from functools import lru_cache

from diaasq_cli.backbones.encoder_files import EncoderFiles

MASKED_WORD = ""
MOST_PIECES = 8
"""A longer word is read by its beginning and its last piece."""
_UNSPACED = frozenset((*".,!?;:)%", "n't", "'s", "'m", "'d", "'re", "'ve", "'ll"))


class Pieces:
    """Turns words into the encoder's piece ids, each word alone, so that the user's spacing plays no part."""

    def __init__(self, files: EncoderFiles) -> None:
        self._tokenizer = files.tokenizer()
        self.first, self.separator = self._tokenizer.encode("").ids
        self._unknown = self._special("[UNK]", "<unk>")
        self._mask = self._special("[MASK]", "<mask>")
        self._cased = self._of("A") != self._of("a")
        self.of: Callable[[str], list[int]] = lru_cache(maxsize=1 << 15)(self._of)
        """A word's ids: at least one."""

    def ignore_case(self) -> None:
        """From now on, give a word the same ids however its letters are cased."""
        self.of = lru_cache(maxsize=1 << 15)(self._of_any_case)

    def _of_any_case(self, word: str) -> list[int]:
        """The spelling that the encoder knows best: "useless", but "Samsung", "HDMI" and "iPhone"."""
        word = word.casefold()
        ids = self._of(word)
        if len(ids) == 1 or not self._cased:
            return ids
        spellings = word.capitalize(), word.upper(), word[0] + word[1:].capitalize()
        return min(ids, *map(self._of, spellings), key=len)

    def _special(self, *names: str) -> int:
        found = (self._tokenizer.token_to_id(name) for name in names)
        return next((index for index in found if index is not None), self.separator)

    def _of(self, word: str) -> list[int]:
        if word == MASKED_WORD:
            return [self._mask]
        spaced = word if word.lower() in _UNSPACED else f" {word}"
        ids = self._tokenizer.encode(spaced, add_special_tokens=False).ids
        if self._unknown in ids:  # bert-base-chinese has no capital letters
            ids = self._tokenizer.encode(spaced.lower(), add_special_tokens=False).ids
        return ids[:-1][: MOST_PIECES - 1] + ids[-1:] or [self._unknown]
