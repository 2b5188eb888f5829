"""For networks that link spans in pairs: the pairs' labels, and the rule that joins links into quadruples."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from diaasq_cli.dialogue import ROLES
from diaasq_cli.extraction.document import PAIRS, Findings, Row, WordSpan

Probabilities = NDArray[np.float32]
TARGET, ASPECT, OPINION = range(len(ROLES))
FLOOR = 0.1
"""A span or a link holds when it is this likely. A row scores as the weakest of its own, so that a threshold
of 0.5 applies the papers' rule."""
MOST_SPANS = 96
"""Of one role. With `MOST_ROWS`, it bounds the work on what an untrained model finds."""
MOST_ROWS = 1024


def link_labels(
    labels: Findings, spans: Sequence[Sequence[WordSpan | None]], roles: Sequence[int]
) -> NDArray[np.int64]:
    """A table with an axis for each of `roles`, over its `spans`: 0 for no link, else 1 plus the polarity."""
    numbers = [{span: number for number, span in enumerate(spans[role])} for role in roles]
    table = np.zeros([len(own) for own in numbers], np.int64)
    for row in sorted(labels.rows, key=lambda row: None not in row.spans):  # complete rows last
        at = [own.get(row.spans[role], -1) for role, own in zip(roles, numbers, strict=True)]
        if -1 not in at:
            table[tuple(at)] = 1 + (row.polarity or 0) * (OPINION in roles)
    return table


def likeliest(scores: Probabilities, most: int, floor: float = FLOOR) -> NDArray[np.intp]:
    """The indexes [found, dimensions] of the best scores that reach the floor."""
    cells = np.argwhere(scores >= floor)
    return cells[np.argsort(-scores[tuple(cells.T)], kind="stable")[:most]]


def read_links(
    spans: Sequence[Sequence[WordSpan]],
    chances: Sequence[Probabilities],
    links: Mapping[tuple[int, int], Probabilities],
    polarities: Sequence[NDArray[np.intp]],
) -> Findings:
    """Every likely pair, and as a quadruple every triangle of them.

    Each role has its `spans` and their `chances`, and each of `PAIRS` a table of `links`. `polarities` are
    those of the target-opinion and the aspect-opinion pairs. A quadruple takes the first.
    """
    links = {(i, j): np.minimum(links[i, j], np.minimum(chances[i][:, None], chances[j])) for i, j in PAIRS}
    triangles = np.minimum(
        np.minimum(links[TARGET, ASPECT][:, :, None], links[TARGET, OPINION][:, None, :]),
        links[ASPECT, OPINION],
    )  # [targets, aspects, opinions]
    rows = []
    for roles, scores in (((TARGET, ASPECT, OPINION), triangles), *links.items()):
        for indexes in likeliest(scores, MOST_ROWS).tolist():
            chosen = dict(zip(roles, indexes, strict=True))
            polarity = int(polarities[roles[0]][indexes[0], indexes[-1]]) if OPINION in chosen else None
            row = tuple(spans[role][chosen[role]] if role in chosen else None for role in range(len(ROLES)))
            rows.append(Row(row, polarity, float(scores[tuple(indexes)])))
    by_role = (dict(zip(found, p.tolist(), strict=True)) for found, p in zip(spans, chances, strict=True))
    return Findings(tuple(by_role), rows)
