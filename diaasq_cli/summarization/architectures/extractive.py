"""The extractive baselines. They quote the dialogue, in its own order, and need no model."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from diaasq_cli.dialogue import Dialogue
from diaasq_cli.summarization.method import Options, Summary, speaker_name
from diaasq_cli.words import split_words

DAMPING = 0.85
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


def quote_best(lines: Sequence[tuple[str, str]], scores: Sequence[float], count: int) -> str:
    """The best (speaker, text) lines. Earlier ones win ties."""
    best = sorted(sorted(range(len(lines)), key=lambda index: -scores[index])[:count])
    quotes = (f"{lines[index][0]}: {' '.join(lines[index][1].split())}" for index in best)
    return " ".join(f"{quote}." if quote[-1].isalnum() else quote for quote in quotes)


def longest_3(dialogue: Dialogue) -> str:
    """The three longest utterances (Gliwa et al., 2019)."""
    lines = [(speaker_name(post), post.text) for post in dialogue.utterances if post.text.strip()]
    return quote_best(lines, [len(text.strip()) for _, text in lines], 3)


def sentence_ranks(sentences: Sequence[set[str]]) -> NDArray[np.float64]:
    """PageRank over sentences, each a set of words, joined by the cosine of those sets.

    The similarity matrix is a product of two sparse ones and is never formed, so time and memory are linear.
    """
    ids: dict[str, int] = {}
    pairs = [
        (row, ids.setdefault(word, len(ids))) for row, own in enumerate(sentences) for word in sorted(own)
    ]
    rows, words = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    scale = np.bincount(rows)[rows] ** -0.5

    def from_others(values: NDArray[np.float64]) -> NDArray[np.float64]:
        own = values[rows] * scale
        received = (np.bincount(words, own)[words] - own) * scale
        return np.bincount(rows, received, len(sentences)).astype(np.float64)

    ranks = np.ones(len(sentences))
    degrees = np.maximum(from_others(ranks), 1e-9)
    for _ in range(50):
        ranks = 1 - DAMPING + DAMPING * from_others(ranks / degrees)
    return ranks


def textrank(dialogue: Dialogue) -> str:
    """The most central sentences (Mihalcea and Tarau, 2004): three, or the square root of their number."""
    lines = [
        (speaker_name(post), sentence)
        for post in dialogue.utterances
        for sentence in _SENTENCE_END.split(post.text)
        if sentence.strip()
    ]
    words = [
        {word.text.lower() for word in split_words(text, "en") if word.text.isalnum()} for _, text in lines
    ]
    return quote_best(lines, sentence_ranks(words).round(9).tolist(), max(3, math.isqrt(len(lines))))


@dataclass(frozen=True)
class Baseline:
    """A function of a dialogue as a `Method`."""

    choose: Callable[[Dialogue], str]
    options: Options

    def fingerprint(self) -> str:
        return self.choose.__name__

    def summarize(self, dialogues: Sequence[Dialogue]) -> list[Summary]:
        return [Summary(self.choose(dialogue)) for dialogue in dialogues]


load_longest_3, load_textrank = partial(Baseline, longest_3), partial(Baseline, textrank)
