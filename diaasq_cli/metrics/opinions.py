"""Measures for real posts, where most opinions lack a target or an aspect.

An opinion is **heard** when its words overlap a label's and its polarity is the label's. It is **whole** when
its aspect overlaps too and it names the same product; null matches null. Each row is matched once.
A **triplet** is an exact (aspect, opinion, polarity), as DMASTE and ASTE score it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from diaasq_cli.dialogue import Dialogue, Quadruple, Span
from diaasq_cli.metrics.unplaced import unplaced

NAMES = ("heard", "whole", "triplet")
Agreement = Callable[[Quadruple, Quadruple], bool]
"""Whether a label and a prediction, which already share an opinion and a polarity, match."""


def opinion_rows(dialogue: Dialogue) -> list[Quadruple]:
    """The distinct rows that have an opinion, less those that a model marks as only a `part` of another."""
    rows = (row for row in dialogue.quadruples or () if row.opinion and row.extra.get("part") is not True)
    return list({(row.spans, row.polarity or "other"): row for row in rows}.values())


def _overlap(first: Span | None, second: Span | None) -> bool:
    return first is second if first is None or second is None else first.overlaps(second)


def _spelling(text: str) -> str:
    return "".join(text.casefold().split())


def whole_in(gold: Dialogue) -> Agreement:
    """A product matches at any of its mentions. The dialogue's `products` lists group its spellings."""
    listed = gold.extra.get("products")
    groups = [names for names in listed if isinstance(names, list)] if isinstance(listed, list) else []
    first = {_spelling(str(name)): _spelling(str(names[0])) for names in groups for name in names}
    mentions: dict[int, list[Span]] = defaultdict(list)
    for mention in gold.role_spans("target"):
        mentions[mention.utterance].append(mention)

    def product(span: Span) -> str:
        return first.get(_spelling(span.text), _spelling(span.text))

    def agree(label: Quadruple, row: Quadruple) -> bool:
        if not _overlap(label.aspect, row.aspect):
            return False
        if label.target is None or row.target is None:
            return label.target is row.target
        touched = filter(row.target.overlaps, mentions[row.target.utterance])
        return product(label.target) in map(product, (row.target, *touched))

    return agree


def match(
    labels: Sequence[Quadruple], rows: Sequence[Quadruple], agree: Agreement = lambda *_: True
) -> dict[int, int]:
    """The most pairs of a label and a row, as indexes from label to row. Earlier rows are served first."""
    alike: dict[object, list[int]] = defaultdict(list)

    def key(row: Quadruple) -> object:
        return row.opinion and row.opinion.utterance, row.polarity or "other"

    for index, label in enumerate(labels):
        alike[key(label)].append(index)
    fits = [
        [i for i in alike[key(row)] if _overlap(labels[i].opinion, row.opinion) and agree(labels[i], row)]
        for row in rows
    ]
    taken: dict[int, int] = {}
    held: dict[int, int] = {}
    for start in range(len(rows)):  # a breadth-first search for a chain of rows that can each move on
        reached_by: dict[int, int] = {}
        queue, free = [start], None
        for row in queue:
            new = [label for label in fits[row] if label not in reached_by]
            reached_by |= dict.fromkeys(new, row)
            if (free := next((label for label in new if label not in taken), None)) is not None:
                break
            queue += (taken[label] for label in new)
        while free is not None:
            row = taken[free] = reached_by[free]
            held[row], free = free, held.get(row)
    return taken


def counts(gold: Sequence[Dialogue], predicted: Sequence[Dialogue]) -> NDArray[np.int64]:
    """Correct, predicted and gold rows of aligned dialogues: [dialogues, metrics in `NAMES` order, 3]."""
    table = []
    for truth, guess in zip(gold, predicted, strict=True):
        labels, rows = opinion_rows(truth), opinion_rows(guess)
        wanted, found = (
            {(q.aspect, q.opinion, q.polarity or "other") for q in side} for side in (labels, rows)
        )
        own = [
            [len(match(labels, rows)), len(rows), len(labels)],
            [len(match(labels, rows, whole_in(truth))), len(rows), len(labels)],
            [len(wanted & found), len(found), len(wanted)],
        ]
        table.append(
            np.array(own) + np.array([0, unplaced(guess, ["opinion"]), unplaced(truth, ["opinion"])])
        )
    return np.array(table, dtype=np.int64).reshape(len(table), len(NAMES), 3)


def recall_by_kind(gold: Sequence[Dialogue], predicted: Sequence[Dialogue]) -> dict[str, dict[str, float]]:
    """For each `kind` that the labels give: their number, and the percent that are heard and whole."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for truth, guess in zip(gold, predicted, strict=True):
        labels, rows = opinion_rows(truth), opinion_rows(guess)
        heard, whole = match(labels, rows), match(labels, rows, whole_in(truth))
        for index, label in enumerate(labels):
            if kind := label.extra.get("kind"):
                found[str(kind)].update(labels=1, heard=index in heard, whole=index in whole)
    return {
        kind: {"labels": own["labels"], **{name: 100 * own[name] / own["labels"] for name in NAMES[:2]}}
        for kind, own in sorted(found.items(), key=lambda item: -item[1]["labels"])
    }
