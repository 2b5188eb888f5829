from itertools import product

import pytest
import torch

from diaasq_cli.dialogue import Dialogue, Utterance
from diaasq_cli.summarization.architectures.dhgn.graph_layers import HeterogeneousLayer
from diaasq_cli.summarization.architectures.dhgn.network import DialogueGraphNetwork
from diaasq_cli.summarization.architectures.dhgn.recipe import PRESETS
from diaasq_cli.summarization.data.batch import Example, collate, padded
from diaasq_cli.summarization.data.graph import KNOW_BY, SPEAK_BY, Concept, DialogueGraph
from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.vocabulary import END, SPECIAL_WORDS, Vocabulary
from diaasq_cli.summarization.decoding.search import beam_search
from diaasq_cli.summarization.recipe import Search

CPU = torch.device("cpu")
VOCABULARY = Vocabulary([*SPECIAL_WORDS, "the", "cake", "party", "bring"], 5)
PARTY = DialogueGraph(
    ("bring the cake to the party at my place", "which cake", "", "any"),
    ("Ann", "Bob"),
    (0, 1, 1, 0),
    (Concept("birthday party", (0, 1)), Concept("food", (0, 1, 3))),
)
ALONE = DialogueGraph.of(Dialogue("d", (Utterance("the tent", "Cy"),)))
SHAPES = [
    {},
    {"node_layers": 2, "graph_layers": 2},
    {"input_feeding": True, "joined_utterances": False},
    *({"graph": graph} for graph in ("gat", "gcn", "rgcn")),
    {"without": ("knowledge", "speaker")},
]


def network(seed=0, **changes):
    torch.manual_seed(seed)
    return DialogueGraphNetwork(
        PRESETS["tiny"].model_copy(update={"label_smoothing": 0, **changes}), VOCABULARY
    ).eval()


def example(model, graph):
    source = ModelInput.of(graph, model.recipe)
    summary = source.cast.read(f"{graph.speakers[0]} the {graph.texts[0]} unheard")
    return Example.of(source, VOCABULARY, model.recipe.joined_utterances, [summary])


def total_loss(model, graphs, dgl=False):
    """The negative log-likelihood, summed over words."""
    examples = [example(model, graph) for graph in graphs]
    targets = [own.targets[0] for own in examples]
    loss = model.loss(collate(examples, CPU, dgl=dgl), torch.from_numpy(padded(targets)))
    return loss * sum(map(len, targets)) / len(targets)


@pytest.mark.parametrize("changes", SHAPES, ids=str)
def test_neither_batching_nor_dgl_changes_the_loss_or_its_gradients(changes):
    model = network(**changes)
    losses = [
        total_loss(model, [PARTY]) + total_loss(model, [ALONE]),
        total_loss(model, [ALONE, PARTY]),
        total_loss(model, [ALONE, PARTY], dgl=True),
    ]
    results = [(loss, *torch.autograd.grad(loss, list(model.parameters()))) for loss in losses]
    for result in results[1:]:
        torch.testing.assert_close(result, results[0], atol=2e-4, rtol=1e-3)


def test_a_node_is_read_as_torch_s_bidirectional_lstm_reads_it():
    model = network(joined_utterances=False)
    reference = torch.nn.LSTM(32, 24, bidirectional=True)
    forwards, backwards = model.node_encoder.forwards[0], model.node_encoder.backwards[0]
    reversed_weights = {f"{name}_reverse": value for name, value in backwards.state_dict().items()}
    reference.load_state_dict({**forwards.state_dict(), **reversed_weights})
    batch = collate([example(model, PARTY)], CPU)
    vectors = model.words(batch.words)
    words, nodes = model.node_encoder(vectors, batch)
    for node, (first, last) in enumerate(batch.node_ends.T):
        states, (ends, _) = reference(vectors[first : last + 1])
        torch.testing.assert_close((words[first : last + 1], nodes[node]), (states, ends.flatten()))


@pytest.mark.parametrize("fusion", [True, False])
def test_the_graph_layer_matches_the_equations_worked_edge_by_edge(fusion):
    batch = collate([example(network(), PARTY)], CPU)
    edges, kinds = batch.edges, batch.node_kinds
    layer = HeterogeneousLayer(width=6, heads=2, fusion=fusion, dropout=0)
    torch.nn.init.normal_(layer.prior)
    states = torch.randn(len(kinds), 6)
    keys, queries, values = layer.key_query_value(states, kinds).view(-1, 3, 2, 3).unbind(1)
    received = torch.zeros(len(kinds), 2, 3)
    for target, head in product(range(len(kinds)), range(2)):
        scores, messages = [], []
        for source, kind in torch.stack([edges.source, edges.kind], 1)[edges.destination == target]:
            message = values[source, head] @ layer.message_matrix[kind, head]
            if fusion and kind == SPEAK_BY:
                received[target, head] += message
            else:
                score = keys[source, head] @ layer.attention_matrix[kind, head] @ queries[target, head]
                scores.append(score * layer.prior[kind, head] / 3**0.5)
                messages.append(message)
        if scores:
            received[target, head] += torch.stack(scores).softmax(0) @ torch.stack(messages)
    update = layer.output(torch.nn.functional.gelu(received.flatten(1)), kinds)
    result, weights = layer(states, kinds, edges)
    torch.testing.assert_close(result, (states + update) / 2)
    on_concepts = weights[(edges.kind == KNOW_BY) & (edges.destination == 0)].sum(0)
    assert torch.allclose(on_concepts, torch.ones(2)) == fusion


def test_positions_cover_a_dialogue_of_any_length():
    graph = DialogueGraph.of(Dialogue("d", (Utterance("the cake"),) * 500))
    assert total_loss(network(), [graph]).isfinite()


def search(model, graphs, beam, **settings):
    examples = [example(model, graph) for graph in graphs]
    memory, _ = model.encode(collate(examples, CPU))
    found = beam_search(model, memory, Search(**settings), beam=beam, spoken=[own.spoken for own in examples])
    return [own[0].symbols for own in found]


@pytest.mark.parametrize(("seed", "feeding"), list(product(range(3), [False, True])))
def test_a_wide_beam_finds_what_brute_force_finds(seed, feeding):
    model = network(seed, input_feeding=feeding)
    own = example(model, ALONE)
    symbols = {3, 4, *own.words[2].tolist()}
    summaries = [
        list(summary)
        for length in (1, 2, 3)
        for summary in product(symbols, repeat=length)
        if all(summary[at] != summary[at - 1] for at in range(1, length))
    ]
    batch = collate([own], CPU)
    with torch.no_grad():
        best = min(summaries, key=lambda summary: model.loss(batch, torch.tensor([[*summary, END]])))
    assert search(model, [ALONE], 100, max_length=4) == [best]


@pytest.mark.parametrize("beam", [1, 5])
def test_search_keeps_its_limits_and_gives_the_same_alone_or_in_a_batch(beam):
    model, settings = network(), {"min_length": 12, "min_share": 1, "max_length": 20, "coverage_penalty": 0.1}
    short, long = search(model, [ALONE, PARTY], beam, **settings)
    assert [short, long] == [search(model, [graph], beam, **settings)[0] for graph in (ALONE, PARTY)]
    assert 12 <= len(long) < 20
    assert min(short + long) >= len(SPECIAL_WORDS)
    trigrams = [tuple(long[at : at + 3]) for at in range(len(long) - 2)]
    assert len(set(trigrams)) == len(trigrams)
