"""The ways in which people shorten or misspell a product's name."""

import re
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import IntEnum

from diaasq_cli.names.words import GRADES, LINES, Words, is_model, numbers_in

Makers = Mapping[str, Collection[str]]
"""From a word to those that stand before it at the start of a name, as "galaxy" leads to "samsung"."""

LONGEST = 12
"""A name with more words, such as a shop's listing, is shortened only to its first ones."""

_KINDS = re.compile(
    " (?:hotels?|air ?lines?|airways|motors|restaurant|cafe|steakhouse|beer|商 城|酒 店|饭 店|餐 厅|航 空)$"
)
"""Endings that say what a thing is, and not which."""
_MODEL_KINDS = re.compile(r" (?:phone|headphones|earbuds|speaker|laptop|console|手 机|耳 机|\d+ [gt]b)$")
"""Endings that say nothing after a model's number, though after a maker's name they make a product."""
LINKS = frozenset(("for", "on", "of", "by", "with", "at", "in"))
"""What follows one of these is another thing's name: "Spotify for Android"."""
_INITIALS = "abcdefghjklmnopqrstwxyz"
_FIRST_OF_EACH = [
    character.encode("gb2312") for character in "啊芭擦搭蛾发噶哈击喀垃妈拿哦啪期然撒塌挖昔压匝亍"
]
"""GB 2312 lists the common characters in the order of their pinyin. The last here begins the rare ones."""


class Fit(IntEnum):
    """How surely a short form stands for a name."""

    NEVER = 0
    """It may mean it, but is never taken to: "Pixel" for "Pixel 9"."""
    POSSIBLE = 1
    """If it seldom comes without the name: "Scout" for "Llama 4 Scout"."""
    LIKELY = 2
    """If people use the two in the same threads: "Marquis" for "Marriott Marquis"."""
    SURE = 3
    """Unless it fits another product too: "S24 Ultra" for "Galaxy S24 Ultra"."""


def find_makers(names: Iterable[Words]) -> Makers:
    """The makers that these names tell of. A word that follows several is no one's brand."""
    makers: dict[str, set[str]] = {}
    for maker, brand, *_ in (words for words in names if len(words) > 2):
        if min(len(maker), len(brand)) > 2 and brand not in LINES and not numbers_in((maker, brand)):
            makers.setdefault(brand, set()).add(maker)
    return {brand: own for brand, own in makers.items() if len(own) < 3}


def _endings(words: Words, makers: Makers) -> Iterator[tuple[Words, Fit]]:
    """The name without its maker, or with part of it: "XM4" and "Sony XM4" for "Sony WH-1000XM4"."""
    for start in range(1, len(words)):
        dropped, rest = words[:start], words[start:]
        coded = is_model(rest) and rest[0].isalpha()
        loses_number = any(
            len(number) < 3 or not coded or rest[0] in dropped for number in numbers_in(dropped)
        )
        slight = len("".join(rest)) < (2 if rest[0].isascii() else 3)
        other = LINES.intersection(dropped) or dropped[-1] in LINKS
        if loses_number or slight or other or LINES.issuperset(rest):
            yield rest, Fit.NEVER
            continue
        yield rest, Fit.SURE if is_model(rest) else Fit.LIKELY
        if coded and len(words[0]) > 2:
            yield from (((*words[:kept], *rest), Fit.SURE) for kept in range(1, start))
            yield from (((maker, *rest), Fit.SURE) for maker in makers.get(words[0], ()))


def _beginnings(words: Words, reviewed: bool) -> Iterator[tuple[Words, Fit]]:
    """The name without its model. In the reviews of a product, its maker's name is likely to mean it."""
    for end in range(1, min(len(words), LONGEST)):
        if numbers_in(words[:end]):
            return
        if reviewed and words[end] not in GRADES:
            yield words[:end], Fit.LIKELY
        elif end == 1 or not words[0].isascii():
            yield words[:end], Fit.NEVER


def _clipped(words: Words) -> Iterator[tuple[Words, Fit]]:
    """As "S24U" is of "S24 Ultra", "Win 11" of "Windows 11", and "PS5" of "PlayStation 5"."""
    if numbers := numbers_in(words):
        after = words.index(numbers[-1]) + 1
        if (grades := words[after:]) and GRADES.issuperset(grades):
            yield (*words[:after], "".join(grade[0] for grade in grades)), Fit.SURE
        if after == 2:
            first = words[0][:20]
            for at in range(1, len(first)):
                yield from (
                    ((short, *words[1:]), Fit.LIKELY) for short in (first[: at + 1], first[0] + first[at])
                )


def _initial(word: str) -> str:
    """A word's first letter, which for a common Chinese character is that of its pinyin."""
    place = bisect(_FIRST_OF_EACH, word.encode("gb2312", "ignore"))
    return _INITIALS[place - 1] if 0 < place <= len(_INITIALS) else word[0]


def _abbreviated(words: Words) -> Iterator[tuple[Words, Fit]]:
    """As "BA" is of "British Airways", "VS Code" of "Visual Studio Code", "JD" of 京东, "YT" of "YouTube"."""
    if numbers_in(words):
        return
    initials = tuple(map(_initial, words))
    if len(words) == 1:
        yield from (((*initials, letter), Fit.POSSIBLE) for letter in words[0][3:-2][:10])
    elif all(len(word) > 1 for word in words):
        yield from (((*initials[:end], *words[end:]), Fit.LIKELY) for end in range(2, len(words) + 1))
    elif not any(map(str.isascii, words)):
        yield initials, Fit.POSSIBLE


def slips(words: Words) -> Iterator[Words]:
    """A slip in a long word. Two names that share one differ by a letter, or by a swap of two.

    A final letter goes only if it is a plural's, as it may be a model's: "iPhoneX", "iPhoneXs".
    """
    for index, word in enumerate(words):
        if 5 <= len(word) <= 20 and word.isalpha():
            plural = word[-1] == "s"
            typed = [word[:at] + word[at + 1 :] for at in range(1, len(word) - 1 - plural)]
            typed.append(word[:-1] if plural and word[-2] != "x" else word[:-2] + word[-1] + word[-2])
            yield from ((*words[:index], slip, *words[index + 1 :]) for slip in typed)


def short_forms(words: Words, makers: Makers, *, reviewed: bool) -> Iterator[tuple[Words, Fit]]:
    """What may stand for a name."""
    yield from _beginnings(words, reviewed)
    if len(words) > LONGEST:
        return
    for form, fit in [(words, Fit.SURE), *_endings(words, makers)]:
        yield form, fit
        yield from ((short, min(fit, own)) for short, own in _clipped(form))
    yield from _abbreviated(words)
    yield tuple(_KINDS.sub("", " ".join(words)).split()), Fit.SURE
    if numbers_in(model := tuple(_MODEL_KINDS.sub("", " ".join(words)).split())):
        yield model, Fit.SURE
