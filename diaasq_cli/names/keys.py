"""Which spellings are one name. Spacing, letter case and articles never matter; a model's suffix does."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

UNNAMED = -1
"""The code of the row for opinions with no product, and of the column for those with no aspect."""

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
CHINESE = re.compile(f"[{HAN}]")

_SPACED_HAN = re.compile(f"(?<=[{HAN}]) (?=[{HAN}])")
_SYMBOLS = str.maketrans({"™": "", "®": "", "©": "", "’": "'", "‘": "'", "–": "-", "—": "-", "‐": "-"})
_EDGES = " \"'“”,.;:!?*`、。「」《》"
_DETERMINERS = (
    "(?:the|this|these|those|my|your|his|her|its|our|their) |(?:[我你他她它]们?的|[这那][个款台部]) ?"
)
_PRODUCT_FILLER = re.compile(rf"^(?:{_DETERMINERS})(?=.)|(?<=..)(?:'s|的)$")
_ASPECT_FILLER = re.compile(rf"^(?:{_DETERMINERS}|an? |的)(?=.)|(?<=.)(?:'s|的|方面)$")
_SEPARATORS = re.compile(r"(?<=\d)([ _-]+)(?=\d)|[ _-]+")
_PLURAL = re.compile(r"(?<=[a-z]{3})(?<!s)s$")
_IRREGULAR = re.compile("(lenses|mice|feet|shelves|knives)$")
_SINGULARS = {"lenses": "lens", "mice": "mouse", "feet": "foot", "shelves": "shelf", "knives": "knife"}
_SILENT_E = re.compile("(ss|x|ch|sh)e$")


def tidy(text: str) -> str:
    """On one line, and with no spaces between Chinese characters, as tokenized corpora have."""
    return _SPACED_HAN.sub("", " ".join(text.split()))


def _without(filler: re.Pattern[str], name: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", name.translate(_SYMBOLS)).casefold().split())
    return filler.sub("", plain.strip(_EDGES) or plain)


def _joined(name: str) -> str:
    """Without separators, except that two numbers stay two: "Mi 11 5G" is not "Mi 115G"."""
    return _SEPARATORS.sub(lambda match: " " if match[1] else "", name.replace("+", "plus")) or name


def product_words(name: str) -> str:
    """A product's name in lower case, without the article or possessive around it."""
    return _without(_PRODUCT_FILLER, name)


def product_key(name: str) -> str:
    """What a product's spellings share. A final "s" is kept, as it tells "iPhone XS" from "iPhone X"."""
    return _joined(product_words(name))


def aspect_key(name: str) -> str:
    """What an aspect's spellings share, singular or plural. It need not be a word."""
    word = _IRREGULAR.sub(lambda match: _SINGULARS[match[0]], _without(_ASPECT_FILLER, name))
    stem = _SILENT_E.sub(r"\1", _PLURAL.sub("", word))
    return _joined(f"{stem[:-2]}y" if stem.endswith("ie") else stem)


KEYS = {"product": product_key, "aspect": aspect_key}
Groups = Mapping[str, Sequence[str]]
"""Each name to show, with its other names."""


@dataclass(frozen=True)
class Names:
    """The products, or the aspects. A code is an index into `labels`."""

    kind: str
    labels: list[str]
    codes: dict[str, int]
    """From a key, an alias's among them, to its group."""
    spellings: list[str]
    groups: NDArray[np.int32]
    """The group of each spelling, and last `UNNAMED`, so that indexing by `UNNAMED` gives it back."""

    def label(self, code: int) -> str:
        """The name to show."""
        return f"(no {self.kind})" if code == UNNAMED else self.labels[code]

    def find(self, name: str) -> int | None:
        """The group that a spelling belongs to, if the results have it."""
        return UNNAMED if name == self.label(UNNAMED) else self.codes.get(KEYS[self.kind](name))


def group_names(
    kind: str,
    spellings: Sequence[str],
    counts: Sequence[int],
    aliases: Groups,
    joined: Mapping[str, str] | None = None,
) -> Names:
    """Group spellings. A group is shown under its name in `aliases`, or else its commonest spelling.

    `joined` leads from a key to the key that it was found to share a group with. A group of `aliases` takes
    its names out of those groups, and nothing else joins it.
    """
    key, joined = KEYS[kind], joined or {}
    chosen = {key(alias): name for name, others in aliases.items() for alias in (name, *others)}
    labels: list[str] = []
    codes: dict[str, int] = {}
    made: dict[tuple[bool, str], int] = {}
    groups = np.full(len(spellings) + 1, UNNAMED, dtype=np.int32)
    for index in sorted(range(len(spellings)), key=lambda i: (-counts[i], len(spellings[i]), spellings[i])):
        own = key(spellings[index])
        shared = (True, key(chosen[own])) if own in chosen else (False, joined.get(own, own))
        groups[index] = codes[own] = made.setdefault(shared, len(labels))
        if codes[own] == len(labels):
            labels.append(chosen.get(own) or tidy(spellings[index]))
    codes |= {alias: made[True, key(name)] for alias, name in chosen.items() if (True, key(name)) in made}
    return Names(kind, labels, codes, list(spellings), groups)
