import re
from pathlib import Path

import pytest

from diaasq_cli import read_dialogues
from training_data.phrase import dialogues

FOLDER = Path(__file__).parents[1] / "training_data"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_mark_is_left_and_a_comparison_has_two_sides(language):
    written = list(dialogues(language, 1500))
    assert not [post.text for one in written for post in one.utterances if re.search(r"[][()|$*]", post.text)]
    compared = [[row for row in one.quadruples if row.extra["kind"] == "compare"] for one in written]
    assert {tuple(sorted(row.polarity for row in rows)) for rows in compared} == {(), ("neg", "pos")}
    assert written[:20] == list(dialogues(language, 20))


@pytest.mark.parametrize("name", ["en", "zh", "forums"])
def test_every_label_is_placed_and_each_product_is_named_above_its_opinion(name):
    written = list(read_dialogues(FOLDER / f"{name}.jsonl"))
    assert not [one.id for one in written if one.extra.get("unaligned")]
    aimed = [(one, row) for one in written for row in one.quadruples if row.target and row.opinion]
    assert aimed
    for one, row in aimed:
        post = row.opinion.utterance
        assert row.target.utterance in (post, *one.tree.ancestors(post)), one.id
