"""Gather aspects into themes by what their words mean."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from diaasq_cli.names.keys import CHINESE, HAN, aspect_key
from diaasq_cli.report.encoders import ENGLISH, MULTILINGUAL
from diaasq_cli.report.likeness import SHARED_WORD, Vectors, centre, discount, find_leaders
from diaasq_cli.report.opinion_themes import LEAST_OPINIONS, place_opinions

Encode = Callable[[str, Sequence[str]], Vectors]
"""From an encoder's name and some phrases to a unit vector for each."""

MAX_ASPECTS, MAX_OPINIONS = 10_000, 25_000
"""Only so many of the commonest wordings are encoded, which bounds the time."""
CHINESE_SHARE = 0.02
"""With this share of wordings in Chinese, the larger, multilingual encoder is worth its download."""
UNKNOWN = 0.6
"""A phrase this like the empty text is one that the encoder makes little of."""
MOST_EXPLAINED = 300
"""How many of the commonest such aspects are looked for inside longer ones."""

_TWO_CHINESE = re.compile(f"(?=([{HAN}]{{2}}))")


@dataclass(frozen=True)
class Themes:
    """What the encoder found. A theme goes by its commonest wording."""

    aspects: dict[str, str] = field(default_factory=dict)
    """From an aspect to its theme."""
    opinions: dict[str, str] = field(default_factory=dict)
    """From an opinion to its theme, which is an aspect or another opinion."""
    left_out: int = 0
    """How many wordings were not encoded."""


def _commonest(counts: Mapping[str, int], chinese: bool, most: int) -> list[str]:
    readable = (text for text in counts if chinese or not CHINESE.search(text))
    return sorted(readable, key=lambda text: (-counts[text], len(text), text))[:most]


def _explain(aspects: Sequence[str], vectors: Vectors, unknown: NDArray[np.intp]) -> None:
    """An aspect that the encoder hardly knows means what the longer ones with it in mean: 续航, 电池续航."""
    for index in unknown[:MOST_EXPLAINED]:
        word = aspects[index]
        pattern = re.compile(word if CHINESE.search(word) and word.isalpha() else rf"\b{re.escape(word)}\b")
        longer = [at for at, aspect in enumerate(aspects) if word in aspect and pattern.search(aspect)]
        if len(word) > 1 and len(longer) > 1:
            vectors[index] = centre(vectors[longer])


def _join_compounds(
    aspects: Sequence[str], vectors: Vectors, leaders: NDArray[np.intp], least: float
) -> None:
    """A lone aspect that holds a theme's word joins it on less likeness: "screen quality", "screen"."""
    words = {aspect_key(aspects[index]): index for index in np.unique(leaders).tolist()}
    for index in np.flatnonzero(np.bincount(leaders) == 1).tolist():
        text = aspects[index]
        parts = [*map(aspect_key, text.split()), *_TWO_CHINESE.findall(text)]
        held = [words[part] for part in parts if words.get(part, index) < index]
        if held and (likeness := vectors[held] @ vectors[index]).max() + SHARED_WORD >= least:
            leaders[index] = leaders[held[likeness.argmax()]]


def find_themes(aspects: Mapping[str, int], opinions: Mapping[str, int], encode: Encode) -> Themes:
    """The themes of aspects, and of the opinions that name none. Each comes with its number of mentions."""
    wordings = len(aspects) + len(opinions)
    chinese = sum(bool(CHINESE.search(text)) for text in (*aspects, *opinions)) >= CHINESE_SHARE * wordings
    encoder = MULTILINGUAL if chinese else ENGLISH
    named, unnamed = _commonest(aspects, chinese, MAX_ASPECTS), _commonest(opinions, chinese, MAX_OPINIONS)
    vectors = encode(encoder.name, [*named, *unnamed, *encoder.general, ""])
    blank = vectors[-1].copy()
    unknown = np.flatnonzero(vectors[: len(named)] @ blank > UNKNOWN)
    discount(vectors, blank)
    of_aspects, of_opinions, general = np.split(vectors[:-1], [len(named), len(named) + len(unnamed)])
    _explain(named, of_aspects, unknown)
    leaders = find_leaders(of_aspects, np.full(len(named), encoder.aspects, np.float32))
    _join_compounds(named, of_aspects, leaders, encoder.aspects)
    sizes = np.bincount(leaders, [aspects[text] for text in named], len(named))
    common = np.flatnonzero(sizes >= np.clip(sizes.sum() / 200, 1, LEAST_OPINIONS))
    themes = {named[index]: of_aspects[index] for index in common}
    return Themes(
        {text: named[leader] for text, leader in zip(named, leaders, strict=True)},
        place_opinions({text: opinions[text] for text in unnamed}, of_opinions, themes, general, encoder),
        wordings - len(named) - len(unnamed),
    )
