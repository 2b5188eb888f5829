"""Themes, with the real sentence encoders."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from diaasq_cli.backbones.phrase_encoder import encode_phrases
from diaasq_cli.report import themes
from diaasq_cli.report.encoders import ENGLISH
from diaasq_cli.report.likeness import find_leaders
from diaasq_cli.report.themes import find_themes

GROUP = {"group": True, "encode": encode_phrases}
ASPECTS = ["battery", "screen", "delivery", "price", "camera"] * 3
ASPECTS += ["battery life", "Display", "shipping", "cost\ud83d"]
FAILURES = ["died after a week", "dead within a week", "lasted only three weeks", "died after a month"]
GENERAL = ["love it", "great", "really amazing", "absolutely terrible", "highly recommended"] * 3


@pytest.fixture(scope="module")
def records(review):
    unnamed = ["overpriced", "too expensive", *FAILURES, *GENERAL]
    return [review("A", aspect) for aspect in ASPECTS] + [
        review("A", None, opinion=words) for words in unnamed
    ]


@pytest.fixture(scope="module")
def tables(tables_of, records):
    return tables_of(records, naming=GROUP)


def test_aspects_of_one_meaning_go_by_their_commonest_words(tables):
    assert tables["merged"]["aspects"] == {
        "battery": {"battery": 3, "battery life": 1},
        "screen": {"screen": 3, "Display": 1},
        "delivery": {"delivery": 3, "shipping": 1},
        "price": {"price": 3, "cost\ud83d": 1},
    }


def test_opinions_with_no_aspect_find_a_theme_or_make_one_unless_they_are_general(tables):
    inferred = {theme: set(wordings) for theme, wordings in tables["inferred"].items()}
    assert inferred.pop("price") == {"overpriced", "too expensive"}
    ((name, failures),) = inferred.items()
    assert failures == set(FAILURES) and name in FAILURES
    assert tables["aspects"][-1]["aspect"] is None and tables["aspects"][-1]["mentions"] == len(GENERAL)


def test_a_phrase_has_its_own_vector_whichever_batch_and_lane_it_is_in():
    phrases = [f"{'very ' * (number % 4)}loud fan {number}" for number in range(40)]
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        together = encode_phrases(ENGLISH.name, phrases)
    finally:
        torch.set_num_threads(threads)
    some = encode_phrases(ENGLISH.name, phrases[::-3])
    assert (some @ together.T).argmax(axis=1).tolist() == list(range(40))[::-3]
    assert np.allclose(some, together[::-3], atol=0.01)


def test_aliases_win_over_the_encoder(tables_of, tables, records):
    failures = next(theme for theme in tables["inferred"] if theme != "price")
    aliases = {"durability": [failures], "optics": ["camera", "display"], "value": ["overpriced"]}
    corrected = tables_of(records, aliases, naming=GROUP)
    counts = {row["aspect"]: row["mentions"] for row in corrected["aspects"]}
    assert [counts[name] for name in ("durability", "optics", "screen", "value")] == [4, 4, 3, 1]


def test_chinese_aspects_and_opinions_get_themes():
    aspects = {"电池": 9, "物流": 8, "价格": 7, "屏幕": 6, "续航": 5, "快递": 4, "battery": 1}
    found = find_themes(
        aspects | {"电池续航": 2, "电池续航能力": 1}, {"真贵": 1, "很不错": 9}, encode_phrases
    )
    assert [found.aspects[aspect] for aspect in aspects] == [
        "电池",
        "物流",
        "价格",
        "屏幕",
        "电池",
        "物流",
        "电池",
    ]
    assert found.opinions == {"真贵": "价格"}


@pytest.mark.parametrize(
    ("aspects", "opinions"), [({}, {"crashes": 2, "crashed": 1}), ({"a": 1, "(": 1}, {})]
)
def test_there_may_be_no_aspects_or_no_opinions_without_one(aspects, opinions):
    found = find_themes(aspects, opinions, encode_phrases)
    assert (found.aspects.keys(), found.opinions) == (aspects.keys(), dict.fromkeys(opinions, "crashes"))


def test_wordings_past_the_limit_keep_their_counts_and_are_reported(tables_of, review, monkeypatch):
    monkeypatch.setattr(themes, "MAX_ASPECTS", 2)
    tables = tables_of([review("A", name) for name in ["screen", "price"] * 2 + ["display"]], naming=GROUP)
    assert [row["aspect"] for row in tables["aspects"]] == ["price", "screen", "display"]
    assert tables["coverage"]["ungrouped"].endswith(": 1.")


@given(st.integers(0, 9), st.sampled_from([0, 1, 5, 300]))
def test_every_vector_follows_the_likest_earlier_leader(seed, size):
    vectors = np.random.default_rng(seed).normal(size=(size, 6)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    leaders = []
    for index, found in enumerate(find_leaders(vectors, np.full(size, 0.7, np.float32))):
        likeness = vectors[leaders] @ vectors[index]
        assert found == (leaders[likeness.argmax()] if likeness.max(initial=0) > 0.7 else index)
        leaders += [index] * int(found == index)
