"""The three grids of word pairs: labels written into them, and the rules that read quadruples back.

Shapes: W words in one document.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diaasq_cli.dialogue import POLARITIES, ROLES
from diaasq_cli.extraction.architectures.links import (
    ASPECT,
    MOST_SPANS,
    OPINION,
    TARGET,
    Probabilities,
    likeliest,
    read_links,
)
from diaasq_cli.extraction.document import PAIRS, Document, Findings, WordSpan

H2H, T2T = 0, 1


class Grids(NamedTuple):
    """Each label's probability in each cell. What is left of a cell is the empty label."""

    entity: Probabilities  # [3, W, W]: tgt, asp or opi at (start, end)
    relation: Probabilities  # [2, W, W]: h2h at (start, start) and t2t at (end, end), independent
    polarity: Probabilities  # [3, W, W]: pos, neg or other at a target and opinion's starts and ends


def write_grids(labels: Findings, words: int) -> Grids:
    """Gold grids. An entity or polarity cell has one label; where two claim it, the later one stays."""
    grids = Grids(*(np.zeros((size, words, words), np.float32) for size in (len(ROLES), 2, len(POLARITIES))))
    for role, spans in enumerate(labels.spans):
        for start, end in spans:
            grids.entity[:, start, end] = np.arange(len(ROLES)) == role
    for row in sorted(labels.rows, key=lambda row: None not in row.spans):  # complete rows last
        for roles in PAIRS:
            first, second = (row.spans[role] for role in roles)
            if first is None or second is None:
                continue
            for side in (H2H, T2T):
                grids.relation[side, first[side], second[side]] = 1
                if roles == (TARGET, OPINION) and row.polarity is not None:
                    grids.polarity[:, first[side], second[side]] = np.arange(len(POLARITIES)) == row.polarity
    return grids


def possible_spans(document: Document) -> NDArray[np.bool_]:
    """The entity cells that can hold a span: from a word to itself or a later word of its post. [W, W]."""
    post = word_posts(document)
    return np.triu(post[:, None] == post)


def across_threads(document: Document) -> NDArray[np.bool_]:
    """The cells whose two words share no thread. [W, W]."""
    apart = np.ones((len(document.parents),) * 2, dtype=np.bool_)
    for thread in document.tree.threads():
        apart[np.ix_(thread, thread)] = False
    post = word_posts(document)
    return apart[post][:, post]


def word_posts(document: Document) -> NDArray[np.int64]:
    """Each word's post. [W]."""
    return np.repeat(np.arange(len(document.parents)), np.diff(document.bounds))


def read_grids(grids: Grids, document: Document) -> Findings:
    """Rule decoding. Two spans link when both h2h and t2t hold, and a triangle of links is a quadruple."""
    entity = grids.entity * possible_spans(document)
    cells = [likeliest(grid, MOST_SPANS) for grid in entity]  # for each role, [spans, 2]
    certainty = [grid[tuple(found.T)] for grid, found in zip(entity, cells, strict=True)]
    spans: list[list[WordSpan]] = [[(start, end) for start, end in found.tolist()] for found in cells]

    def at_both_ends(grid: Probabilities, first: int, second: int) -> list[Probabilities]:
        """For every pair of two roles' spans, the cells of their starts and of their ends."""
        return [grid[:, cells[first][:, None, side], cells[second][:, side]] for side in (H2H, T2T)]

    links = {}
    for first, second in PAIRS:
        heads, tails = at_both_ends(grids.relation, first, second)
        links[first, second] = np.minimum(heads[H2H], tails[T2T])
    towards_target = np.add(*at_both_ends(grids.polarity, TARGET, OPINION)).argmax(0)  # [targets, opinions]
    # The grid has no cell for an opinion without a target, so that takes the vote of its columns.
    on_its_own = grids.polarity.sum(1)[:, cells[OPINION]].sum(2).argmax(0)  # [opinions]
    towards_aspect = np.broadcast_to(on_its_own, links[ASPECT, OPINION].shape)
    return read_links(spans, certainty, links, (towards_target, towards_aspect))
