import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diaasq_cli import Dialogue, Extractor, Utterance, read_dialogues
from diaasq_cli.formats import from_record
from diaasq_cli.model_folder import ModelFolder, bundled_models
from diaasq_cli.model_folder.card import model_card
from diaasq_cli.model_folder.folder import BUNDLED

ROOT = Path(__file__).parent.parent
WORDING = list(map(json.loads, (ROOT / "tests" / "wording.jsonl").read_bytes().splitlines()))


@pytest.fixture(scope="module")
def default():
    return Extractor()


@pytest.fixture(scope="module", params=["en", "en-fast"])
def english(request):
    return Extractor(request.param)


def verdicts(extractor, *texts):
    posts = tuple(Utterance(text, f"user{n}", n - 1 if n else None) for n, text in enumerate(texts))
    rows = extractor.extract(Dialogue("d", posts)).quadruples
    return [(row.target and row.target.text, row.aspect and row.aspect.text, row.polarity) for row in rows]


def test_a_product_named_in_one_post_is_judged_in_its_reply(english):
    [thread] = read_dialogues(ROOT / "tests" / "formats" / "cases" / "native.json")
    first = english.extract(thread).quadruples[0]
    assert (first.target.text, first.aspect.text, first.polarity) == ("iPhone 13", "battery life", "neg")
    assert (first.target.utterance, first.opinion.utterance, first.speaker) == (0, 1, "ben")


def test_a_review_that_names_no_product_gives_its_opinions(english):
    found = verdicts(english, "battery is awful, love the screen")
    assert found == [(None, "battery", "neg"), (None, "screen", "pos")]


def test_talk_with_no_opinion_gives_none(english):
    assert verdicts(english, "How do I move my photos to the Pixel 9?", "Open Settings and tap Backup.") == []


def test_a_quoted_opinion_is_not_the_replier_s(english):
    opinion = "The Pixel 9 battery is terrible."
    assert verdicts(english, opinion, f"> {opinion}\n\nWhen did you buy it?") == [
        ("Pixel 9", "battery", "neg")
    ]


def test_unspaced_chinese_with_a_latin_name():
    found = verdicts(Extractor(), "iPhone13值得买吗？", "续航太差了，不过屏幕很好。")
    assert found == [("iPhone13", "续航", "neg"), ("iPhone13", "屏幕", "pos")]


def test_models_lists_each_with_its_test_scores_and_licence(diaasq):
    configs, table = json.loads(diaasq("models", "--format", "json").stdout), diaasq("models").stdout
    assert {"en", "en-fast", "zh"} <= configs.keys() == bundled_models().keys()
    for config in configs.values():
        headline = config["scores"]["test"]["micro" if config["task"] == "quadruples" else "rouge1"]
        assert f"{headline:.1f}" in table
        assert config["notes"] and "Not stated" not in config["licence"]


@pytest.mark.parametrize("name", bundled_models())
def test_a_card_says_what_its_config_does(name):
    folder = ModelFolder.open(name)
    assert (folder.path / "README.md").read_text("utf-8") == model_card(name, folder.config)


def test_the_bundled_files_stay_under_80_megabytes():
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*") if path.is_file()) < 80e6


SENTENCES = [
    "The camera is useless.",
    "The battery life is terrible!!!",
    "Love it, but the lid cracked after a week.",
    "The staff were not helpful and the room was filthy.",
    "I wish the app were faster.",
    "Great sound, awful fit.",
]


@settings(max_examples=20)
@given(st.sampled_from(SENTENCES), st.data())
def test_letter_case_changes_no_opinion_and_no_polarity(english, sentence, data):
    cases = st.sampled_from([str.upper, str.lower, str.title, str.swapcase])
    recased = " ".join(data.draw(cases)(word) for word in sentence.split())

    def heard(text):
        thread = Dialogue("d", (Utterance("How is the Acme One?"), Utterance(text, reply_to=0)))
        return {
            (row.opinion.start, row.opinion.end, row.polarity) for row in english.extract(thread).quadruples
        }

    assert heard(recased) == heard(sentence) != set()


@pytest.mark.parametrize("case", WORDING, ids=lambda case: case["id"])
def test_a_wording_is_read_as_it_is_meant(default, case, request):
    if case["id"] in ("slang-1", "slang-2"):
        request.applymarker(
            pytest.mark.xfail(reason='en takes "sick" and "slap" literally, as its card says')
        )
    rows = default.extract(from_record(case)).quadruples
    found = [[*(span and span.text.lower() for span in row.spans[:2]), row.polarity] for row in rows]
    assert all([text.lower() for text in wanted] in found for wanted in case.get("expect", ()))
    assert not any([text.lower() for text in wrong] in found for wrong in case["forbid"])


def test_opinions_that_name_nothing_are_heard(english):
    assert verdicts(english, "Love it!") == [(None, None, "pos")]
    assert verdicts(english, "Mine died after a week.") == [(None, None, "neg")]


def test_a_bare_fact_is_heard(default):
    assert verdicts(default, "Died after a week.") == [(None, None, "neg")]


def test_recommending_a_rival_is_praise_of_the_rival(english, request):
    if request.node.callspec.params["english"] == "en":
        request.applymarker(pytest.mark.xfail(reason="en takes it for criticism, as its card says"))
    found = verdicts(english, "Has anyone tried the Pixel 9?", "Get the Galaxy S24 instead.")
    assert found == [("Galaxy S24", None, "pos")]


def test_a_comparison_credits_each_side(english):
    found = verdicts(english, "The Kobo screen is much better than the Nook's.")
    sides = sorted((target.removesuffix("'s"), *rest) for target, *rest in found)
    assert sides == [("Kobo", "screen", "pos"), ("Nook", "screen", "neg")]
