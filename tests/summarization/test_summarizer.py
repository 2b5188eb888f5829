import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from diaasq_cli import DiaasqError, Dialogue, Summarizer, Utterance
from diaasq_cli.errors import RecordError
from diaasq_cli.model_folder import bundled_models, folder

needs_bundled = pytest.mark.skipif("d-hgn" not in bundled_models(), reason="the d-hgn folder was deleted")


def said(*texts):
    return Dialogue("d", tuple(map(Utterance, texts)))


@pytest.fixture(scope="module")
def summarizer(errand_model):
    return Summarizer(errand_model)


@pytest.mark.parametrize(
    "cast",
    [("Siobhán O'Neil", "Zhang Wei", "cake"), ("u/night_owl42", "李明", "theremin"), ("Will", "🙂", "map")],
)
def test_names_and_words_that_training_never_saw_are_copied_as_written(summarizer, errand, cast):
    dialogue = errand(*cast)
    assert summarizer.summarize(replace(dialogue, summaries=())).summaries == dialogue.summaries


def test_bad_dialogues_get_their_reason_and_the_others_a_summary(summarizer, errand):
    good = replace(errand("Ann", "Bob", "cake"), extra={"site": "forum"})
    french = said("Je ne suis pas très content, mais c'est une bonne idée.")
    *errors, result = summarizer.summarize_batch(
        [said(), said(" \u200b"), said("这个手机很好。"), french, good]
    )
    for error, reason in zip(errors, ["empty", "empty", "in Chinese", "not in English"], strict=True):
        assert isinstance(error, RecordError)
        assert reason in str(error)
    assert result == replace(good, extra={"site": "forum", "summary_model": summarizer.name})
    with pytest.raises(DiaasqError, match="dialogue 'd' is empty"):
        summarizer.summarize(said())


@pytest.mark.parametrize("texts", [["Hello"], ["ok", "", "hm"], ["👍"], ["a\x00b \ud83d <unknown> <end>"]])
def test_a_dialogue_with_next_to_nothing_in_it_gets_a_summary(summarizer, texts):
    result = summarizer.summarize(said(*texts), explain=True)
    assert result.summaries[0].strip(".")
    assert "<unknown>" not in result.summaries[0]
    assert result.extra["concepts"] == []


def test_500_turns_are_all_read(summarizer, errand):
    posts = errand("Ann", "Bob", "cake").utterances * 200 + errand("Yara", "Zed", "rope").utterances * 50
    result = summarizer.summarize(Dialogue("long", posts), explain=True)
    assert "Zed" in result.summaries[0]
    assert result.extra["summary_parts"] >= 500 / 48
    assert {post for concept in result.extra["concepts"] for post in concept["utterances"]} == set(range(500))


def test_each_utterance_spreads_its_attention_over_its_concepts(summarizer):
    dialogue = said("", "I baked a cake.", "Is the party tonight?", "Bring your guitar and some bread.")
    concepts = summarizer.summarize(dialogue, explain=True).extra["concepts"]
    totals = dict.fromkeys([1, 2, 3], 0)
    for concept in concepts:
        for post, weight in zip(concept["utterances"], concept["attention_by_utterance"], strict=True):
            totals[post] += weight
    assert len(concepts) > 1
    assert list(totals.values()) == pytest.approx([1, 1, 1], abs=1e-3)
    assert concepts == sorted(concepts, key=lambda concept: -concept["attention"])


def test_the_fingerprint_follows_what_changes_results(errand_model, summarizer):
    others = [Summarizer(errand_model, beam=2), Summarizer("textrank"), Summarizer("longest-3")]
    assert len({own.fingerprint for own in (summarizer, Summarizer(errand_model), *others)}) == 4


@pytest.mark.parametrize("name", ["vocabulary.json", "model.safetensors", "config.json", "knowledge.sqlite"])
def test_a_damaged_file_is_named(errand_model, tmp_path, name):
    shutil.copytree(errand_model, tmp_path / "model")
    (tmp_path / "model" / name).write_text("{damaged")
    with pytest.raises(DiaasqError, match=f"{name} is .*damaged"):
        Summarizer(tmp_path / "model").summarize(said("Hello"))


def test_a_mistyped_model_gets_the_choices():
    with pytest.raises(DiaasqError, match="longest-3, textrank"):
        Summarizer("text-rank")


def test_without_the_bundled_weights_textrank_is_the_default(monkeypatch, tmp_path):
    monkeypatch.setattr(folder, "BUNDLED", tmp_path)
    assert Summarizer().summarize(said("Lunch is at noon.")).extra["summary_model"] == "textrank"


@pytest.mark.parametrize(
    ("trained", "absent"), [(True, {"dgl", "transformers"}), (False, {"torch", "spacy"})]
)
def test_summarising_imports_only_what_it_needs(errand_model, trained, absent):
    code = (
        "import sys; from diaasq_cli import Dialogue, Summarizer, Utterance; "
        "Summarizer(sys.argv[1]).summarize(Dialogue('d', (Utterance('Hi'),))); print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, errand_model if trained else "textrank"]
    assert not absent & set(
        subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    )


@needs_bundled
def test_the_bundled_model_summarises_a_chat_with_unseen_names(diaasq, sample_data):
    chat = (sample_data / "chat.txt").read_text(encoding="utf-8").replace("Lucy", "Oluwadamilola")
    (record,) = json.loads(
        diaasq("summarize", "-", "--model", "d-hgn", "--explain", "--format", "json", stdin=chat).stdout
    )
    assert record["summary_model"] == "d-hgn"
    assert all(word in record["summary"] for word in ("Oluwadamilola", "Tom", "Saturday"))
    assert record["concepts"]


@needs_bundled
def test_the_bundled_model_is_marked_as_non_commercial():
    path = bundled_models()["d-hgn"]
    for name in ("NOTICE.md", "README.md", "config.json"):
        assert "non-commercial" in (path / name).read_text(encoding="utf-8").lower()
