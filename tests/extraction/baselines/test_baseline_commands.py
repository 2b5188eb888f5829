"""Each quadruple baseline through `train`, `eval`, `extract` and `compare`."""

import json

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

from diaasq_cli import DiaasqError, Dialogue, Extractor, Utterance
from diaasq_cli.training.setup import Request, Setup
from diaasq_cli.words import split_words

FITTING = {
    "mvqpn": ("epochs=3", "learning_rate=5e-3", "pair_width=32"),
    "span-aste": ("epochs=3", "learning_rate=5e-3", "pair_width=64"),
    "spert": ("epochs=3", "learning_rate=2e-2", "encoder_learning_rate=5e-3"),
    "extract-classify": ("epochs=3", "learning_rate=1e-2", "pair_width=64"),
    "paraphrase": ("epochs=10", "learning_rate=7e-3", "batch_size=6"),
}
"""What each needs to learn six dialogues by heart."""


@pytest.fixture(scope="module")
def small_t5(labelled, tmp_path_factory):
    """A narrow T5 with random weights, and a piece for each word of the six dialogues."""
    folder = tmp_path_factory.mktemp("t5")
    texts = [post["text"] for record in labelled["en"] for post in record["utterances"]]
    words = {
        word.text for text in (*texts, "| it is ok great bad because") for word in split_words(text, "en")
    }
    pieces = ["<pad>", "</s>", "<unk>", *(f"▁{word}" for word in sorted(words))]
    core = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 2))
    core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<pad>", eos_token="</s>").save_pretrained(
        folder
    )
    sizes = {"d_model": 64, "d_kv": 16, "d_ff": 128, "num_layers": 2, "num_heads": 4}
    torch.manual_seed(0)
    config = T5Config(vocab_size=len(pieces), decoder_start_token_id=0, **sizes)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def drill(in_process, write_splits, labelled, tmp_path_factory):
    """A cache whose train split has the six dialogues a dozen times, so that few validations are needed."""
    root, records = tmp_path_factory.mktemp("drill"), labelled["en"]
    copies = [{**record, "id": str(number)} for number, record in enumerate(records * 12)]
    in_process(
        "preprocess", write_splits(root / "data", train=copies, valid=records), "--out", root / "cache"
    )
    return root / "cache"


@pytest.fixture(scope="module")
def train(in_process, small_cache, small_encoder, small_t5):
    def run(name, folder, *settings, cache=small_cache, flags=(), status=0):
        own = [] if name == "paraphrase" else ["adapter_rank=4", "encoder_dropout=0"]
        encoder = small_t5 if name == "paraphrase" else small_encoder
        flags = ["--preset", name, "--encoder", encoder, "--device=cpu", "--full-precision", *flags]
        flags += (f"--set={setting}" for setting in (*own, "dropout=0", "batch_size=3", *settings))
        return in_process("train", cache, "--out", folder, *flags, status=status)

    return run


@pytest.mark.parametrize("name", FITTING)
def test_it_learns_six_dialogues_by_heart(train, in_process, drill, small_data, tmp_path, monkeypatch, name):
    monkeypatch.setattr("diaasq_cli.training.batches._SORTED_BATCHES", 1)  # or copies would share a batch
    train(name, tmp_path, *FITTING[name], cache=drill)
    flags = ("--full-precision", "--format=json")
    scores = json.loads(in_process("eval", small_data, "--model", tmp_path, *flags).stdout)["metrics"]
    assert scores["micro"]["f1"] >= 90 and scores["inter"]["f1"] >= 90
    done = in_process("extract", small_data / "test.jsonl", "--model", tmp_path, "--format=jsonl")
    [row] = json.loads(done.stdout.splitlines()[0])["quadruples"]
    assert [row[role]["text"] for role in ("target", "aspect", "opinion")] == ["Pixel 9", "camera", "great"]
    assert (row["aspect"]["utterance"], row["polarity"]) == (2, "pos")


@pytest.mark.parametrize("name", FITTING)
def test_after_two_steps_it_loads_reads_any_thread_and_trains_on(
    train, in_process, small_data, small_cache, tmp_path, name
):
    first, second = tmp_path / "first", tmp_path / "second"
    train(name, first, "epochs=1")
    in_process("train", small_cache, "--init", first, "--out", second, "--full-precision")
    compared = json.loads(in_process("compare", small_data, first, second, "--format=json").stdout)
    assert "micro" in compared
    posts = [Utterance("good", "a"), Utterance("", "b", 0), Utterance("The screen is dim. " * 30, "a", 1)]
    dialogues = [Dialogue(str(count), tuple(posts[:count])) for count in range(4)]
    results = Extractor(second, language="en", window=48).extract_batch(dialogues)
    assert [result.id for result in results] == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        *((name, {"graph_width": 8}, "no setting 'graph_width'") for name in FITTING),
        *((name, {"without": "syntax"}, "without") for name in FITTING),
        ("spert", {"pair_width": 8}, "no setting 'pair_width'"),
        ("mvqpn", {"drop_syntax": 0.1}, "no setting 'drop_syntax'"),
        ("paraphrase", {"adapter_rank": 8}, "no setting 'adapter_rank'"),
    ],
)
def test_a_setting_that_does_not_apply_is_refused(name, changes, message):
    with pytest.raises(DiaasqError, match=message):
        Setup.of("quadruples", Request(name, changes))


def test_paraphrase_refuses_an_encoder_and_a_start_of_another_kind(train, small_encoder, tmp_path):
    done = train("paraphrase", tmp_path, flags=["--encoder", small_encoder], status=2)
    assert "not a sequence-to-sequence model" in done.stderr
    assert "Leave out --init" in train("paraphrase", tmp_path, flags=["--init=en-fast"], status=2).stderr
