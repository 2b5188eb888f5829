"""The trained baselines through the commands: each learns six chats by heart."""

import json
import shutil
from functools import cache
from statistics import fmean

import pytest
import torch

from benchmarks import summaries_search
from diaasq_cli import DiaasqError, Dialogue, Summarizer
from diaasq_cli.architectures import preset
from diaasq_cli.dialogue import Utterance
from diaasq_cli.model_folder import ModelFolder
from diaasq_cli.preprocessing import Corpus
from diaasq_cli.summarization.architectures.abs_rl.extractor import Extractor
from diaasq_cli.summarization.architectures.abs_rl.rewards import returns
from diaasq_cli.summarization.data.batch import Example, collate
from diaasq_cli.training.setup import Request, Setup
from diaasq_cli.training.start import start_run
from diaasq_cli.training.team import Team

CPU = torch.device("cpu")
CHATS = {
    "Ann: Any news?|Bob: I sold my bike.|Ann: Wow|Bob: Yes": "Bob has sold his bike.",
    "Cleo: I am baking bread.|Dan: Nice|Cleo: Bye": "Cleo will bake some bread.",
    "Eve: Hello|Finn: Hi|Eve: So?|Finn: My train is late.": "Finn's train got delayed.",
    "Gus: I lost my keys.|Hana: Oh no|Gus: Yes|Hana: I have a spare.": "Gus lost his keys. Hana has a spare.",
    "Ivo: Hey|Jo: I need a ladder.|Ivo: I can lend one.|Jo: Great": "Jo needs a ladder. Ivo will lend one.",
    "Kai: Hi|Lena: I paint the door.|Kai: I fix the roof.": "Kai fixes the roof. Lena paints the door.",
}
SIZES = {
    "pgn": {"width": 32, "attention_width": 16, "epochs": 3},
    "hred": {"width": 32},
    "transformer": {"feed_forward_width": 32},
    "summarunner": {"width": 16},
    "abs-rl": {"width": 32, "filters": 8},
    "abs-rl-enhance": {"width": 32, "filters": 8},
}
WRITERS = [name for name in SIZES if name != "summarunner"]


def settings(name):
    plain = dict.fromkeys(("dropout", "word_dropout", "name_dropout", "averaging"), 0)
    small = {"encoder": "none", "word_width": 32, "batch_size": 6, "epochs": 2, "learning_rate": 0.02}
    return plain | small | SIZES[name]


@pytest.fixture(scope="module")
def data(write_splits, tmp_path_factory):
    turns = (
        [dict(zip(("speaker", "text"), line.split(": "), strict=True)) for line in own.split("|")]
        for own in CHATS
    )
    records = [{"utterances": own, "summary": text} for own, text in zip(turns, CHATS.values(), strict=True)]
    return write_splits(tmp_path_factory.mktemp("chats"), train=records * 40, valid=records, test=records)


@pytest.fixture(scope="module")
def graphs(data, tmp_path_factory):
    return Corpus.read(data).build(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def fitted(in_process, graphs, tmp_path_factory):
    @cache
    def fit(name):
        folder = tmp_path_factory.mktemp(name)
        changes = (f"--set={key}={value}" for key, value in settings(name).items())
        in_process("train", graphs.folder, "--out", folder, "--preset", name, "--device", "cpu", *changes)
        return folder

    return fit


def summaries(in_process, data, model):
    done = in_process("summarize", data / "test.jsonl", "--model", model, "--format", "jsonl")
    return [json.loads(line)["summary"] for line in done.stdout.splitlines()]


@pytest.mark.parametrize("name", WRITERS)
def test_a_writer_learns_every_summary(in_process, data, fitted, name):
    assert summaries(in_process, data, fitted(name)) == list(CHATS.values())
    done = in_process("eval", data, "--model", fitted(name), "--format", "json")
    assert json.loads(done.stdout)["metrics"]["rouge2"]["f1"] == 100


def test_summarunner_learns_what_to_quote_and_scores_as_it_did_in_training(in_process, data, fitted):
    model = fitted("summarunner")
    config = ModelFolder.open(model).config
    assert config.decoding == {"utterances": 2}
    quoted = summaries(in_process, data, model)
    assert quoted[3:] == [
        "Gus: I lost my keys. Hana: I have a spare.",
        "Jo: I need a ladder. Ivo: I can lend one.",
        "Lena: I paint the door. Kai: I fix the roof.",
    ]
    assert all(word in text for word, text in zip(("bike", "bread", "train"), quoted, strict=False))
    done = in_process("eval", data, "--model", model, "--format", "json")
    score = json.loads(done.stdout)["metrics"]["rouge1"]["f1"]
    assert score == pytest.approx(config.scores["valid"]["rouge1"], abs=0.01)
    done = in_process("summarize", data / "test.jsonl", "--model", model, "--beam", 3)
    assert "--beam has no effect" in done.stderr


@pytest.mark.parametrize("name", SIZES)
def test_a_single_word_and_a_chat_of_several_parts_are_summarised(fitted, name):
    long = Dialogue("long", tuple(Utterance("I sold my kayak.", f"Guest {at % 9}") for at in range(50)))
    short = Dialogue("short", (Utterance(""), Utterance("Hello")))
    results = Summarizer(fitted(name), beam=2).summarize_batch([long, short], explain=True)
    assert all(own.summaries[0] and own.extra["concepts"] == [] for own in results)
    assert results[0].extra["summary_parts"] == 2


def test_the_policy_gradient_alone_raises_the_reward_and_leaves_the_rewriter_be(fitted, graphs, tmp_path):
    changes = {"policy_share": 1, "epochs": 4, "batch_size": 16, "learning_rate": 0.01}
    run = start_run(graphs, Request(None, changes, str(fitted("abs-rl"))), tmp_path, Team(CPU))
    job, extractor = run.job, run.job.model.extractor
    extractor.load_state_dict(Extractor(job.recipe, job.vocabulary).state_dict())
    lessons = [own[0] for own in job.lessons[:60]]
    batch = collate([Example.of(lesson.source, job.vocabulary, False) for lesson in lessons], CPU)

    def reward_and_length():
        chosen = extractor.choose(extractor.encode(batch), sample=True)
        return fmean(returns(own, 1)[0] for own in job.earned(lessons, chosen)), fmean(map(len, chosen))

    (before, _), rewriter = reward_and_length(), job.model.output.weight.clone()
    list(run.train())
    after, length = reward_and_length()
    assert before < 1.3 and after > 2  # the most is 2.5
    assert length == pytest.approx(1.5, abs=0.3)
    assert torch.equal(job.model.output.weight, rewriter)


@pytest.mark.parametrize("name", ["pgn", "abs-rl"])
def test_a_run_that_is_resumed_in_its_last_stage_gives_the_same_model(graphs, tmp_path, name):
    request = Request(name, settings(name) | {"epochs": 1, "batch_size": 30, "dropout": 0.1})
    whole, halted = tmp_path / "whole", tmp_path / "halted"
    for folder, last in ((whole, 8), (halted, 6), (halted, 8)):
        folder.mkdir(exist_ok=True)
        run = start_run(graphs, request, folder, Team(CPU), resume=True)
        list(run.train(lambda run=run, last=last: run.progress.step == last))
        assert run.finished == (last == 8) and run.job.done >= 0.75
    assert ModelFolder.open(whole).digest() == ModelFolder.open(halted).digest()


@pytest.mark.parametrize(("name", "named"), [("abs-rl", 1), ("abs-rl-enhance", 2)])
def test_only_the_enhanced_rewriter_can_name_both_speaker_and_listener(train, errand, name, named):
    model = train(
        architecture="abs-rl", epochs=1, listeners=preset("summaries", name).listeners, **SIZES[name]
    )
    (summary,) = Summarizer(model).summarize(errand("Ngozi", "Thibault", "tent")).summaries
    assert ("Ngozi" in summary) + ("Thibault" in summary) == named


@pytest.mark.parametrize("name", SIZES)
@pytest.mark.parametrize("change", [{"graph": "gat"}, {"without": "knowledge"}], ids=str)
def test_a_setting_of_another_architecture_is_refused(name, change):
    with pytest.raises(DiaasqError, match=r"no setting 'graph'|no part 'knowledge'"):
        Setup.of("summaries", Request(name, change))


def test_both_of_abs_rl_s_tables_start_from_the_encoder_s(graphs, tmp_path):
    model = start_run(graphs, Request("abs-rl", {"word_width": 16}), tmp_path, Team(CPU)).job.model
    assert torch.equal(model.words.weight, model.extractor.words.weight)


@pytest.mark.parametrize(("name", "setting"), [("summarunner", "utterances"), ("abs-rl", "max_length")])
def test_tuning_uses_the_model_s_own_settings(fitted, data, tmp_path, name, setting):
    model = shutil.copytree(fitted(name), tmp_path / "model")
    config = json.loads((model / "config.json").read_text())
    best, config["decoding"][setting] = config["decoding"][setting], 4
    (model / "config.json").write_text(json.dumps(config))
    summaries_search.main([str(model), str(data / "valid.jsonl"), "--try", f"{setting}={best}", "--write"])
    assert ModelFolder.open(model).config.decoding[setting] == best
