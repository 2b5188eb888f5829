"""Turn the decoder's symbols into a sentence with normal capitals and spacing."""

from collections.abc import Sequence
from itertools import pairwise

from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.tokens import Token
from diaasq_cli.summarization.data.vocabulary import SENTENCE_ENDS, Vocabulary

_CLOSING = frozenset({*".,!?;:%)]}/-_'@°", "...", "'s", "'m", "'d", "'re", "'ve", "'ll", "n't"})
_OPENING = frozenset("([{/-_$£€#@")
_ABBREVIATIONS = frozenset({"m", "g", "e", "etc", "vs"})


def _spellings(source: ModelInput) -> dict[str, set[str]]:
    """How the dialogue writes each word after another word, where a capital means something."""
    found: dict[str, set[str]] = {}
    for before, token in pairwise(source.tokens[: source.spoken]):
        if before.key.isalpha():
            found.setdefault(token.key, set()).add(token.text)
    return found


def _cased(token: Token, vocabulary: Vocabulary, spellings: dict[str, set[str]]) -> str:
    """The dialogue's own spelling, unless it is shouting, careless, or only at the start of a sentence."""
    if token.speaker >= 0 or token.key not in vocabulary.ids or token.key != token.text.lower():
        return token.text
    usual = vocabulary.words[vocabulary.ids[token.key]]
    own = [text for text in spellings.get(token.key, ()) if not text.isupper()]
    return max(own) if own and usual.islower() else usual


def join_tokens(tokens: Sequence[Token]) -> str:
    """Join words, capitalise sentences, and end with a full stop. A speaker's name is never changed."""
    text, glued, opening, quoted = "", True, True, False
    for place, token in enumerate(tokens):
        word = token.text
        if opening and token.speaker < 0 and word.islower() and word.lower() == token.key:
            word = word[0].upper() + word[1:]
        earlier = [before.key for before in tokens[max(place - 2, 0) : place]]
        initials = len(token.key) == 1 and earlier[1:] == ["."] and earlier[0] in ("a", "p", "e", "i")
        closing = token.key in _CLOSING or (token.key == '"' and quoted)
        text += token.text if initials else word if glued or closing else f" {word}"
        quoted ^= token.key == '"'
        glued = token.key in _OPENING or (token.key == '"' and quoted)
        if token.key in SENTENCE_ENDS:
            opening = not (earlier and earlier[-1] in _ABBREVIATIONS)
        elif token.speaker >= 0 or any(map(str.isalnum, word)):
            opening = False
    text = text.rstrip(",;:-( ")
    return text if text.rstrip('")')[-1:] in SENTENCE_ENDS else f"{text}."


def written_tokens(symbols: Sequence[int], source: ModelInput, vocabulary: Vocabulary) -> list[Token]:
    """The words that symbols stand for in a source."""
    spellings = _spellings(source)
    tokens = []
    for symbol in symbols:
        if symbol < vocabulary.generated:
            token = Token(vocabulary.words[symbol].lower(), vocabulary.words[symbol])
        else:
            token = source.tokens[symbol - vocabulary.generated]
        if token.key:
            tokens.append(token._replace(text=_cased(token, vocabulary, spellings)))
    return tokens


def write_summary(symbols: Sequence[int], source: ModelInput, vocabulary: Vocabulary) -> str:
    """The text of the symbols that the search chose for a source."""
    return join_tokens(written_tokens(symbols, source, vocabulary))
