"""`summarize` with `digest`, and with no model."""

import json
from dataclasses import replace

import huggingface_hub
import pytest
from huggingface_hub import constants

from diaasq_cli import DiaasqError, Dialogue, Summarizer, Utterance, read_dialogues, summarizer, to_record
from diaasq_cli.errors import notice_once
from diaasq_cli.summarization.models import chat_models

CHINESE = Dialogue("zh", (Utterance("这个手机的续航太差了。"),))
LUNCH = Dialogue("lunch", (Utterance("Lunch is at noon.", "ana"),))


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """Nothing is downloaded, and nothing can be. It lists the attempts."""
    attempts = []

    def refuse(repo, **_):
        attempts.append(repo)
        raise OSError

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    notice_once.cache_clear()
    return attempts


@pytest.fixture
def quick_chats(monkeypatch):
    monkeypatch.setattr(summarizer, "chat_models", lambda: ["longest-3"])


@pytest.fixture
def judged(thread):
    return thread(
        ("ana", None, "Is the Kora 2 worth buying?"), ("ben", 0, "It is \x1b[2Jgreat.", "Kora 2||great|pos")
    )


def test_the_default_chooses_for_each_dialogue(quick_chats, sample_data):
    files = [sample_data / name for name in ("kettles.json", "chat.txt", "dialogue-zh.json")]
    kettles, chat, phones = Summarizer().summarize_batch(read_dialogues(files))
    assert [one.extra["summary_model"] for one in (kettles, chat, phones)] == [
        "digest",
        "longest-3",
        "digest",
    ]
    assert "2 people criticised Fellow Stagg" in kettles.summaries[0]
    assert "称赞小米15：“拍照很好”" in phones.summaries[0]
    assert kettles.quadruples is None and "summary_statements" not in chat.extra


def test_results_are_not_extracted_again_and_statements_carry_their_posts(
    offline, in_process, judged, tmp_path
):
    path = tmp_path / "results.json"
    path.write_text(json.dumps(to_record(judged)))
    (record,) = json.loads(in_process("summarize", path, "--format", "json").stdout)
    assert record["summary_statements"][1] == {
        "kind": "praise",
        "text": "ben praised Kora 2: “It is \x1b[2Jgreat”.",
        "product": "Kora 2",
        "people": 1,
        "posts": [1],
        "quotes": [{"text": "It is \x1b[2Jgreat", "utterance": 1, "start": 0, "end": 15}],
    }
    shown = in_process("summarize", path, "--model", "digest", "--explain", "--knowledge", "unused")
    assert "ben praised Kora 2: “It is \\x1b[2Jgreat”. [1]\n\n[0] ana: Is the Kora 2" in shown.stdout
    assert "--knowledge has no effect" in shown.stderr and not offline


def test_posts_that_no_extractor_reads_are_reported(in_process, sample_data, tmp_path):
    record = json.loads((sample_data / "kettles.json").read_text())
    record["utterances"].append({"text": "Je ne suis pas très content, mais c'est une bonne idée."})
    (tmp_path / "mixed.json").write_text(json.dumps(record))
    done = in_process("summarize", tmp_path / "mixed.json", "--model", "digest", "--format", "json")
    assert json.loads(done.stdout)[0]["skipped_posts"] == [4] and "1 post (fr 1)" in done.stderr


def test_another_model_leaves_no_stale_statements(judged):
    digested = Summarizer("digest").summarize(judged)
    assert "summary_statements" not in Summarizer("textrank").summarize(digested).extra


def test_a_digest_of_no_opinions_says_so(offline):
    result = Summarizer("digest").summarize(replace(LUNCH, quadruples=(), extra={"model": "en"}))
    assert result.summaries == (
        "ana wrote “Lunch is at noon.” No clear praise or criticism of a product was found.",
    )


def test_offline_the_default_falls_back_with_one_notice_and_tries_each_download_once(offline, judged, caplog):
    default = Summarizer()
    assert default.fingerprint
    for _ in range(2):
        lunch, chinese, digested = default.summarize_batch([LUNCH, CHINESE, judged])
        assert (lunch.extra["summary_model"], digested.extra["summary_model"]) == (
            chat_models()[-1],
            "digest",
        )
        assert "Could not download" in str(chinese)
    assert sum("in place of digest" in message for message in caplog.messages) == 1
    assert len(offline) == len(set(offline))


def test_a_chat_model_that_cannot_be_downloaded_gives_way(offline, monkeypatch, caplog, tmp_path):
    path = tmp_path / "hub" / "models--some--bart" / "snapshots" / "1" / "config.json"
    path.parent.mkdir(parents=True)
    path.write_text('{"model_type": "bart", "is_encoder_decoder": true}')
    monkeypatch.setattr(summarizer, "chat_models", lambda: ["some/bart", "textrank"])
    default, asked_first = Summarizer(), Summarizer()
    assert asked_first.fingerprint
    assert {one.summarize(LUNCH).extra["summary_model"] for one in (default, asked_first)} == {"textrank"}
    assert sum("textrank in place of digest and some/bart" in message for message in caplog.messages) == 1
    with pytest.raises(DiaasqError, match="Could not download"):
        Summarizer("some/bart").summarize(LUNCH)


def test_offline_a_named_digest_fails_with_its_cause(offline):
    with pytest.raises(DiaasqError, match="Could not download"):
        Summarizer("digest").summarize_batch([replace(LUNCH, quadruples=())])


def test_each_choice_of_models_has_its_own_fingerprint(quick_chats):
    assert len({Summarizer(model).fingerprint for model in (None, None, "digest", "longest-3")}) == 3


@pytest.mark.parametrize("first", [[], ["--model", chat_models()[-1]]], ids=["default", "former default"])
def test_the_default_resumes_a_run_as_it_began(offline, in_process, judged, tmp_path, first):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("".join(json.dumps(to_record(replace(judged, id=name))) + "\n" for name in "ab"))
    in_process("summarize", source, "-o", output, *first)
    whole = output.read_bytes()
    output.write_bytes(whole[:-40])
    resumed = in_process("summarize", source, "-o", output, "--resume")
    assert output.read_bytes() == whole
    assert ("so that model finishes it" in resumed.stderr) == bool(first)
