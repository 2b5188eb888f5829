"""The DiaASQ benchmark's 13 metrics. They compare sets of offsets, so a duplicate counts once."""

from collections.abc import Hashable, Mapping, Sequence, Set

import numpy as np
from numpy.typing import NDArray

from diaasq_cli.dialogue import ROLES, Convention, Dialogue, ReplyTree, Span
from diaasq_cli.metrics import opinions
from diaasq_cli.metrics.scores import Score, Tally
from diaasq_cli.metrics.unplaced import unplaced

PAIRS = {"target_aspect": (0, 1), "target_opinion": (0, 2), "aspect_opinion": (1, 2)}
DISTANCES = ("intra", "cross_1", "cross_2", "cross_3")
"""By the longest reply-tree path between two of a quadruple's spans: 0, 1, 2, and 3 or more."""
NAMES = (*ROLES, *PAIRS, "micro", "iden", "intra", "inter", *DISTANCES[1:])
HEADLINES: dict[Convention, str] = {"rules": "whole", "diaasq": "micro", "triplets": "triplet"}
"""What labels of each convention are judged by."""


def _place(span: Span) -> tuple[int, int, int]:
    return span.utterance, span.start, span.end


def _items(dialogue: Dialogue, tree: ReplyTree) -> Mapping[str, Set[Hashable]]:
    """What each metric counts in one dialogue. Incomplete rows give spans and pairs, never quadruples."""
    items: dict[str, set[Hashable]] = {name: set() for name in NAMES}
    for role, spans in dialogue.spans.items():
        items[role].update(map(_place, spans))
    for quadruple in dialogue.quadruples or ():
        places = tuple(span and _place(span) for span in quadruple.spans)
        for role, place in zip(ROLES, places, strict=True):
            if place:
                items[role].add(place)
        for name, (first, second) in PAIRS.items():
            if places[first] and places[second]:
                items[name].add((places[first], places[second]))
        if all(places):
            posts = {place[0] for place in places if place}
            distance = max((tree.distance(a, b) for a in posts for b in posts if a < b), default=0)
            judged = places, quadruple.polarity or "other"
            items["iden"].add(places)
            items["micro"].add(judged)
            items[DISTANCES[min(distance, 3)]].add(judged)
            if distance:
                items["inter"].add(judged)
    return items


def counts(gold: Sequence[Dialogue], predicted: Sequence[Dialogue]) -> NDArray[np.int64]:
    """Correct, predicted and gold items of aligned dialogues: [dialogues, metrics in `NAMES` order, 3].

    Distances are always measured in the gold dialogue's reply tree. A quadruple without offsets has no
    distance, and counts in micro and iden alone.
    """
    rows = []
    for truth, guess in zip(gold, predicted, strict=True):
        wanted, found = _items(truth, truth.tree), _items(guess, truth.tree)
        row = {name: [len(wanted[name] & found[name]), len(found[name]), len(wanted[name])] for name in NAMES}
        for name in ("micro", "iden"):
            row[name][1] += unplaced(guess, ROLES)
            row[name][2] += unplaced(truth, ROLES)
        rows.append(list(row.values()))
    return np.array(rows, dtype=np.int64).reshape(len(rows), len(NAMES), 3)


def tally(gold: Sequence[Dialogue], predicted: Sequence[Dialogue]) -> Tally:
    """Each dialogue's share of these scores and of those in `metrics.opinions`, for `metrics.bootstrap`."""
    both = np.concatenate([counts(gold, predicted), opinions.counts(gold, predicted)], axis=1)
    correct, found, wanted = np.moveaxis(both.astype(np.float64), -1, 0)
    return Tally(
        (*NAMES, *opinions.NAMES),
        np.stack([correct, correct, 2 * correct], -1),
        np.stack([found, wanted, found + wanted], -1),
    )


def score(gold: Sequence[Dialogue], predicted: Sequence[Dialogue]) -> dict[str, Score]:
    """Every metric over aligned dialogues, micro-averaged."""
    return tally(gold, predicted).scores()


def average_f1(scores: Mapping[str, Score]) -> float:
    """The paper's avg-F1: the mean of micro and iden."""
    return (scores["micro"].f1 + scores["iden"].f1) / 2
