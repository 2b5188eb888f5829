from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from diaasq_cli.extraction.architectures import links
from diaasq_cli.extraction.architectures.grids import grids
from diaasq_cli.extraction.architectures.grids.grids import Grids, read_grids, write_grids
from diaasq_cli.extraction.document import PAIRS


def gold_grids(document):
    return write_grids(document.labels, len(document.words))


def cells(grid):
    return set(map(tuple, np.argwhere(grid).tolist()))


def test_one_word_spans_share_a_cell_for_h2h_and_t2t(one_post):
    written = gold_grids(one_post)
    assert cells(written.entity) == {(0, 0, 0), (1, 1, 1), (2, 2, 2)}
    assert cells(written.relation[0]) == cells(written.relation[1]) == {(0, 1), (0, 2), (1, 2)}
    assert cells(written.polarity) == {(0, 0, 2)}
    assert read_grids(written, one_post).rows[0] == one_post.labels.rows[0]


def test_labels_come_back_with_every_pair(branching):
    found = read_grids(gold_grids(branching), branching)
    assert found.spans == branching.labels.spans
    expected = set(branching.labels.rows)
    for row, pair in product(branching.labels.rows[:2], PAIRS):
        spans = tuple(span if role in pair else None for role, span in enumerate(row.spans))
        expected.add(row._replace(spans=spans, polarity=row.polarity if 2 in pair else None))
    assert set(found.rows) == expected


def test_a_span_never_runs_backwards_or_into_the_next_post(one_thread):
    written = gold_grids(one_thread)
    written.entity[0, 1, 2] = written.entity[0, 5, 4] = 1
    assert read_grids(written, one_thread).spans == one_thread.labels.spans


def test_only_separate_branches_are_across_threads(branching):
    posts = {(branching.post_of(a), branching.post_of(b)) for a, b in cells(grids.across_threads(branching))}
    assert posts == {(1, 3), (3, 1), (1, 4), (4, 1)}


def test_a_full_grid_gives_bounded_work(document):
    long = document(["word " * 200], [None])
    found = read_grids(Grids(*(np.ones((n, 200, 200), np.float32) for n in (3, 2, 3))), long)
    assert [len(spans) for spans in found.spans] == [links.MOST_SPANS] * 3
    assert len(found.rows) == 4 * links.MOST_ROWS


@given(st.integers(0, 10_000))
def test_decoding_equals_brute_force(one_thread, seed):
    random = np.random.default_rng(seed)
    noisy = Grids(*(random.random((n, 6, 6), np.float32) ** power for n, power in ((3, 4), (2, 1), (3, 1))))
    spans = [(a, b) for a in range(6) for b in range(a, 6) if one_thread.post_of(a) == one_thread.post_of(b)]
    expected = {}
    for row in product(spans, repeat=3):
        needed = [noisy.entity[role][span] for role, span in enumerate(row)]
        needed += [noisy.relation[end, row[a][end], row[b][end]] for a, b in PAIRS for end in (0, 1)]
        if min(needed) >= links.FLOOR:
            votes = sum(noisy.polarity[:, row[0][end], row[2][end]] for end in (0, 1))
            expected[row] = (votes.argmax(), min(needed))
    found = read_grids(noisy, one_thread).rows
    assert {row.spans: (row.polarity, row.score) for row in found if None not in row.spans} == expected
