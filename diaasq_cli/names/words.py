"""The words of a product's name, and what each kind of word tells."""

import re

from diaasq_cli.names.keys import HAN, product_words

Words = tuple[str, ...]

GRADES = frozenset(("pro", "max", "plus", "ultra", "super"))
LINES = GRADES | {
    *("air", "mini", "lite", "se", "fe", "xl", "ti", "slim", "classic", "one", "oled", "neo", "nano", "edge"),
    *("note", "tab", "pad", "book", "watch", "buds", "fold", "flip"),
}
"""Words that make another model, wherever they stand."""

_WORD = re.compile(rf"[{HAN}]|\d+(?:\.\d+)*|[^\W\d_{HAN}]+|#")
_NO_PART = re.compile(
    r"^[2-9] ?x ?(?=\w{4})|^(?:base|regular|standard) (?=.*\d)|(?<=\d) (?:base|regular)(?: model)?$|'s\b"
    r"|(?<=\d)(?:st|nd|rd|th) gen(?:eration)?\b|(?<= )(?:gen(?:eration)?(?= ?\d)|and(?= ))"
    r"|(?<=\w\w)(?:[. ](?:com|net|org)|,? (?:inc|ltd)|(?<![a-z])app| app|网|公司)$"
)
"""Words that never tell one product from another: "2x 3090", "base 17", "2nd gen", "Amazon.com"."""
_NUMERALS = {"ii": "2", "iii": "3", "iv": "4"}
_PLURAL = re.compile(r"([A-Za-z]{2}[A-Za-np-rt-wyz]|\d{4}|[A-Z]{2} ?\d+)s$")
_POSSESSIVE = re.compile(r"(?<=[a-z]{3})['’´]s\b", re.IGNORECASE)
_SPACE = re.compile(r"(?<!\d) | (?!\d)")


def words_of(name: str) -> Words:
    """Runs of letters, numbers, and single Chinese characters."""
    plain = _NO_PART.sub("", product_words(name.replace("´", "'"))).replace("+", " plus ")
    return tuple(_NUMERALS.get(word, word) for word in _WORD.findall(plain))


def singular(name: str) -> Words:
    """The words without the "s" of "Kindles", "3090s" or "XM4s". That of "6s", "A52s" or "XS" stays."""
    return words_of(_PLURAL.sub(r"\1", name))


def wordings_of(name: str) -> list[Words]:
    """Its words, and those of "Rays Pizza" for "Ray's Pizza" and of "XM4" for "XM4s"."""
    words = words_of(name)
    other = _PLURAL.sub(r"\1", name) if numbers_in(words) else _POSSESSIVE.sub("s", name)
    return [words] if other == name else [words, words_of(other)]


def squeezed(words: Words) -> str:
    """So that "zfold 7" is "z fold 7". Two numbers stay two."""
    return _SPACE.sub("", " ".join(words))


def numbers_in(words: Words) -> list[str]:
    """The words that are numbers."""
    return [word for word in words if word[0].isdigit()]


def is_model(words: Words) -> bool:
    """Whether they alone name a model, as "S24" and "3090" do, and "15 Pro", "X1" and "2024" do not."""
    numbers = numbers_in(words)
    own = [word for word in words if word not in GRADES]
    if own == numbers:
        return any(re.fullmatch(r"(?!19|20[0-4])\d{4,}", number) for number in numbers)
    return bool(numbers) and len("".join(own)) > 2
