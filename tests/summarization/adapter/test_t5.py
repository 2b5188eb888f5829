from itertools import product

import pytest
import torch
from transformers import T5ForConditionalGeneration

from diaasq_cli import DiaasqError
from diaasq_cli.backbones.precision import training_precision
from diaasq_cli.backbones.projection import Projection
from diaasq_cli.backbones.t5 import T5, find_t5
from diaasq_cli.summarization.architectures.dhgn_t5.recipe import Search
from diaasq_cli.summarization.architectures.dhgn_t5.search import Candidate, beam_search, choose

CPU = torch.device("cpu")
PLAIN = Search(length_penalty=1, agreement=0)
TEXTS = [[5, 9, 200, 1], [*range(3, 300), 1]]
TARGETS = [[*range(40, 190), 1], [7, 8, 1]]


def load(folder, precision="float32"):
    return T5(find_t5(str(folder)), rank=2, frozen_layers=1, precision=precision, device=CPU).eval()


def taught(t5, texts, targets):
    return t5.teach(t5.encode(texts), list(map(len, texts)), targets).log_softmax(-1)


@pytest.mark.parametrize("kind", ["relu", "gated-gelu", "google/flan-t5-small"])
@torch.no_grad()
def test_it_equals_transformers(make_t5, kind):
    folder = find_t5(kind).folder if "/" in kind else make_t5(kind)
    theirs = T5ForConditionalGeneration.from_pretrained(folder).eval()
    expected = [
        theirs(torch.tensor([text]), labels=torch.tensor([target])).logits[0].log_softmax(-1)
        for text, target in zip(TEXTS, TARGETS, strict=True)
    ]
    torch.testing.assert_close(
        taught(load(folder), TEXTS, TARGETS), torch.cat(expected), atol=2e-3, rtol=1e-4
    )


def test_another_kind_of_model_is_refused(small_encoder):
    with pytest.raises(DiaasqError, match="Use one of: t5"):
        find_t5(str(small_encoder))


@pytest.mark.parametrize("precision", ["float32", training_precision(CPU)])
def test_a_merged_adapter_gives_what_it_gave_apart_and_follows_further_training(precision):
    torch.manual_seed(0)
    layer, inputs = Projection(torch.randn(48, 32) * torch.rand(48, 1), 2, precision), torch.randn(5, 32)
    for _ in range(2):
        torch.nn.init.normal_(layer.up, std=0.2)
        apart = layer.train()(inputs)
        assert (layer.eval()(inputs) - apart).norm() < (
            1e-5 if precision == "float32" else 0.03
        ) * apart.norm()


@torch.no_grad()
def test_a_wide_beam_finds_what_brute_force_finds(small_t5):
    t5, words = load(small_t5), [11, 12, 13]
    banned = torch.tensor([piece for piece in range(320) if piece not in (1, *words)])
    memory = t5.remember(t5.encode(TEXTS), list(map(len, TEXTS)))
    found = beam_search(t5, memory, PLAIN.model_copy(update={"beam": 40, "max_length": 4}), banned)
    every = [[*start, 1] for length in (1, 2, 3) for start in product(words, repeat=length)]
    for text, candidates in zip(TEXTS, found, strict=True):
        expected = {tuple(own): taught(t5, [text], [own])[range(len(own)), own].sum().item() for own in every}
        scores = {tuple(own.pieces): own.log_probability for own in candidates}
        assert scores == pytest.approx({pieces: expected[pieces] for pieces in scores}, abs=1e-3)
        assert max(expected, key=lambda own: expected[own] / len(own)) == tuple(
            choose(candidates, PLAIN).pieces
        )


def test_agreement_prefers_what_the_rivals_say_too():
    lone, shared = Candidate([5, 6, 1], -1.0), Candidate([7, 8, 1], -1.2)
    candidates = [lone, shared, Candidate([7, 8, 9, 1], -3.0)]
    assert (choose(candidates, PLAIN), choose(candidates, Search(agreement=1))) == (lone, shared)
