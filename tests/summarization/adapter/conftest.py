import json

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

from diaasq_cli.formats import read_dialogues, to_record
from diaasq_cli.preprocessing import Corpus
from diaasq_cli.training.setup import Request
from diaasq_cli.training.start import start_run
from diaasq_cli.training.team import Team


@pytest.fixture(scope="session")
def make_t5(sample_data, tmp_path_factory):
    """A folder with a small T5 of random weights, and a tokenizer of T5's kind with few pieces."""
    chats = list(read_dialogues(sample_data / "summaries" / "train.jsonl"))
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    texts = [f"{post.speaker}: {post.text}" for chat in chats for post in chat.utterances]
    alphabet = list(map(chr, range(33, 127)))
    trainer = trainers.BpeTrainer(
        vocab_size=320, special_tokens=["<pad>", "</s>", "<unk>"], initial_alphabet=alphabet
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])

    def make(kind="gated-gelu"):
        folder = tmp_path_factory.mktemp("t5")
        torch.manual_seed(0)
        shape = {"d_model": 64, "d_kv": 16, "d_ff": 96, "num_heads": 3, "num_layers": 2}
        config = T5Config(vocab_size=320, feed_forward_proj=kind, decoder_start_token_id=0, **shape)
        T5ForConditionalGeneration(config).save_pretrained(folder)
        PreTrainedTokenizerFast(
            tokenizer_object=tokenizer, pad_token="<pad>", eos_token="</s>"
        ).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def small_t5(make_t5):
    return make_t5()


@pytest.fixture(scope="session")
def errands(errand):
    return [errand("Ann", "Bob", "cake"), errand("Bob", "Ann", "cake"), errand("Eve", "Dan", "map")]


@pytest.fixture(scope="session")
def adapt(small_t5, errands, tmp_path_factory):
    """Train an adapter on the errands through the real loop, and return its folder."""
    data = tmp_path_factory.mktemp("few")
    for name, copies in (("train", 30), ("valid", 1)):
        (data / f"{name}.json").write_text(json.dumps([to_record(dialogue) for dialogue in errands] * copies))
    cache = Corpus.read(data).build(tmp_path_factory.mktemp("cache"))

    def run(init=None, **changes):
        folder = tmp_path_factory.mktemp("adapter")
        settings = {"encoder": str(small_t5), "frozen_layers": 1, "graph_width": 16, "swap_names": 0}
        settings |= {"learning_rate": 0.01, "averaging": 0, "batch_size": 3, **changes}
        request = Request("d-hgn-t5", settings, init and str(init))
        list(start_run(cache, request, folder, Team(torch.device("cpu"))).train())
        return folder

    return run


@pytest.fixture(scope="session")
def adapter(adapt):
    return adapt(epochs=7)
