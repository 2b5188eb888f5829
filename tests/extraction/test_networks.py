from dataclasses import replace
from itertools import combinations

import pytest
import torch

from diaasq_cli.architectures import ARCHITECTURES, code
from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.precision import training_precision
from diaasq_cli.backbones.tunable_encoder import TunableEncoder
from diaasq_cli.extraction.architectures import graph_networks
from diaasq_cli.extraction.architectures.graph_networks import GraphNetworks
from diaasq_cli.extraction.data.graphs import structure_graph
from diaasq_cli.extraction.recipe import GraphRecipe

PARTS = ("speaker", "structure", "syntax")
ABLATIONS = [parts for size in range(4) for parts in combinations(PARTS, size)]
NARROW = {"adapter_rank": 4, "tag_width": 8, "lstm_width": 8, "graph_width": 16, "pair_width": 32}
POSTS, CHAIN = ["my pixel", "battery is poor", "so dim"], [None, 0, 1]


@pytest.fixture(scope="module", params=["opinions", "spans"])
def network(request, small_encoder):
    architecture = ARCHITECTURES[request.param]

    def build(precision="float32", **changes):
        torch.manual_seed(0)
        recipe = architecture.recipe(NARROW, "a test", dropout=0, **changes)
        encoder = TunableEncoder(
            EncoderFiles.find(str(small_encoder)), adapter_rank=recipe.adapter_rank, precision=precision
        )
        return code(architecture.build)(encoder, recipe).train()

    return build


def trainable(model):
    return {name: p for name, p in model.named_parameters() if p.requires_grad}


def fit(model, documents, steps, rate=1e-2):
    """The losses. The last step's gradients stay."""
    optimiser, losses = torch.optim.Adam(trainable(model).values(), lr=rate), []
    for _ in range(steps):
        optimiser.zero_grad()
        (loss := model.loss(documents)).backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def states(model, document):
    """The words' states that links are made from."""
    return model([document])[1 if model.anchored else 0]


def scores(findings):
    spans = {(role, span): p for role, found in enumerate(findings.spans) for span, p in found.items()}
    return spans | {row[:2]: row.score for row in findings.rows}


@pytest.mark.parametrize(
    "changes",
    [
        *({"without": parts} for parts in ABLATIONS),
        {"adapter_rank": 0},
        {"precision": "bfloat16"},
        {"precision": training_precision(torch.device("cpu"))},
    ],
    ids=str,
)
def test_every_trainable_parameter_gets_a_gradient(network, branching, one_thread, changes):
    """An adapter's second matrix starts at zero, so its first has a gradient from the second step on."""
    model = network(**changes)
    fit(model, [branching, one_thread], 2, rate=1e-4)
    assert [name for name, p in trainable(model).items() if p.grad is None or not p.grad.any()] == []
    absent = {part for part in PARTS if not any(part in name for name in trainable(model))}
    assert absent == set(changes.get("without", ()))


@pytest.mark.parametrize("without", [(), *((part,) for part in PARTS)], ids="+".join)
def test_each_graph_changes_the_output_unless_it_is_left_out(network, document, without):
    model, usual = network(without=without).eval(), document(POSTS, CHAIN)
    changed = {
        "speaker": document(POSTS, CHAIN, speakers=[0, 0, 1]),
        "structure": replace(usual, structure_graph=structure_graph(document(POSTS, [None, 0, 0]).tree)),
        "syntax": document(POSTS, CHAIN, chained=False),
    }
    for part, other in changed.items():
        assert torch.equal(states(model, usual), states(model, other)) == (part in without), part


def test_a_reply_link_changes_what_the_encoder_reads(network, document):
    model = network(without=PARTS).eval()
    assert not torch.allclose(*(states(model, document(POSTS, parents)) for parents in (CHAIN, [None, 0, 0])))


def test_training_runs_in_dgl_and_equals_the_twin_forward_and_backward(branching, one_thread, monkeypatch):
    torch.manual_seed(0)
    model, documents = (
        GraphNetworks(8, GraphRecipe(architecture="spans", **NARROW, dropout=0)),
        [branching, one_thread],
    )
    posts, in_dgl, results = torch.randn(7, 8), {True: set(), False: set()}, []
    weighted_sum = graph_networks.weighted_sum

    def watched(edges, *rest):
        in_dgl[model.training].add(edges.graph is not None)
        return weighted_sum(edges, *rest)

    monkeypatch.setattr(graph_networks, "weighted_sum", watched)
    for training in (True, False):
        states = model.train(training)(posts, documents)
        results.append((states, torch.autograd.grad(states.sin().mean(), list(model.parameters()))))
    assert in_dgl == {True: {True}, False: {False}}
    torch.testing.assert_close(*results)


def test_scores_and_losses_are_the_same_alone_and_in_a_batch(
    network, document, branching, one_thread, one_post
):
    model = network()
    fit(model, [branching, one_thread, one_post], 25)
    long = document(["pixel " + "zxqv " * 200, "camera good"], [None, 0], [("pixel", "camera", "good", 0)])
    no_labels = document(["thanks", ""], [None, None])
    documents = [one_post, branching, long, no_labels, replace(one_thread, tags=None)]
    with torch.no_grad():
        together = model.eval().predict(documents)
        assert sum(len(findings.rows) for findings in together) >= 5
        for findings, one in zip(together, documents, strict=True):
            assert scores(findings) == pytest.approx(scores(model.predict([one])[0]), abs=1e-4)
        alone = sum(model.loss([one]).item() for one in documents)
        assert model.loss(documents).item() == pytest.approx(alone, rel=1e-4)
