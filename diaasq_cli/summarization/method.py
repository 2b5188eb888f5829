"""What every way of summarising offers, and how a long dialogue is divided for the ones with a limit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from diaasq_cli.dialogue import Dialogue, Utterance
from diaasq_cli.words import split_words

NAMELESS = "Someone"
BEAM = 10
"""That of a model which has none of its own."""


@dataclass(frozen=True)
class Summary:
    """`concepts` maps each concept to the attention that it got from each utterance that it joins."""

    text: str
    parts: int = 1
    concepts: dict[str, dict[int, float]] = field(default_factory=dict)
    read: tuple[int, ...] | None = None
    """The utterances that it rests on, if the model could not read all of the dialogue."""


@dataclass(frozen=True)
class Options:
    """The user's choices, which every architecture's `load` is given."""

    knowledge: Path | None = None
    beam: int | None = None
    """Default: the model's own."""
    device: str = "auto"
    full_precision: bool = False


class Method(Protocol):
    """A summariser. It is cheap to construct, and loads what it needs on first use."""

    def fingerprint(self) -> str:
        """Equal fingerprints give equal summaries."""

    def summarize(self, dialogues: Sequence[Dialogue]) -> list[Summary]:
        """A summary of each dialogue. All are English and have words."""


class Part(NamedTuple):
    """A stretch of a dialogue, and the index in the whole of each of its utterances."""

    dialogue: Dialogue
    origins: tuple[int, ...]


def speaker_name(utterance: Utterance) -> str:
    """What a summary calls the speaker."""
    return " ".join((utterance.speaker or "").split()) or NAMELESS


def _pieces(text: str, limit: int) -> Iterator[tuple[str, int]]:
    """A text in pieces of at most `limit` words, with their sizes. A piece ends with a sentence if it can."""
    words = split_words(text, "en")
    first, start = 0, 0
    while len(words) - first > limit:
        ends = (at for at in range(first + limit, first + limit // 2, -1) if words[at - 1].text in ".!?")
        cut = next(ends, first + limit)
        yield text[start : words[cut].start], cut - first
        first, start = cut, words[cut].start
    if words:
        yield text[start:], len(words) - first


def divide(dialogue: Dialogue, *, turns: int, words: int) -> list[Part]:
    """Consecutive parts of similar size, within both limits. Every word is in one of them."""
    pieces = [
        (index, Utterance(text, post.speaker), size)
        for index, post in enumerate(dialogue.utterances)
        for text, size in _pieces(post.text, words)
    ]
    total = sum(size for *_, size in pieces)
    count = max(math.ceil(total / words), math.ceil(len(pieces) / turns))
    groups: list[list[tuple[int, Utterance]]] = []
    held = 0
    for index, post, size in pieces:
        if (
            not groups
            or held + size > words
            or len(groups[-1]) == turns
            or (held >= total / count and len(groups[-1]) >= len(pieces) / count)
        ):
            groups.append([])
            held = 0
        groups[-1].append((index, post))
        held += size
    return [
        Part(Dialogue(dialogue.id, tuple(post for _, post in group)), tuple(index for index, _ in group))
        for group in groups
    ]


def joined(summaries: Sequence[Summary]) -> Summary:
    """The summaries of a dialogue's parts as one. A part's summary that repeats another's is said once."""
    concepts: dict[str, dict[int, float]] = {}
    for summary in summaries:
        for name, attention in summary.concepts.items():
            concepts.setdefault(name, {}).update(attention)
    text = " ".join(dict.fromkeys(summary.text for summary in summaries))
    return Summary(text, sum(summary.parts for summary in summaries), concepts)
