import math
from itertools import combinations

import pytest
import torch
from tokenizers.implementations import BertWordPieceTokenizer
from transformers import BertConfig

from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.tunable_encoder import TunableEncoder
from diaasq_cli.extraction.architectures.encoding import encode, texts_of
from diaasq_cli.extraction.architectures.grids.network import PaperNetwork
from diaasq_cli.extraction.architectures.grids.recipe import PRESETS

PARTS = ("speaker", "structure", "syntax")
ABLATIONS = [parts for size in range(4) for parts in combinations(PARTS, size)]
VOCABULARY = (
    "[PAD] [UNK] [CLS] [SEP] [MASK] is the pix ##el pro good battery life poor great camera but galaxy "
    "lag ##s so dim my its screen fine"
)
CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    """Build the paper preset, narrowed, over a one-layer BERT with random weights."""
    folder = tmp_path_factory.mktemp("encoder")
    vocabulary = {piece: index for index, piece in enumerate(VOCABULARY.split())}
    BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertConfig(vocab_size=len(vocabulary), **sizes).save_pretrained(folder)

    def build(without=()):
        torch.manual_seed(0)
        widths = {"tag_width": 4, "lstm_width": 4, "graph_width": 16, "pair_width": 16}
        steady = {"dropout": 0.0, "encoder_dropout": 0.0}
        recipe = PRESETS["paper"].model_copy(update={**widths, **steady, "without": without})
        return PaperNetwork(
            TunableEncoder(EncoderFiles.find(str(folder), weights=False), pretrained=False), recipe
        )

    return build


def test_packed_rows_equal_a_pass_for_each_utterance_and_thread(network, branching):
    encoder = network().eval().encoder

    def alone(text):
        ids = torch.tensor([text.ids])
        states = encoder.model(input_ids=ids).last_hidden_state[0]
        return states[0], {word: (states[first] + states[last]) / 2 for word, first, last in text.words}

    utterances, threads = texts_of([branching], encoder.pieces)
    pieces = " ".join(VOCABULARY.split()[index] for index in threads[0].ids)
    assert pieces == "[CLS] is the pix ##el pro good [SEP] battery life is poor [SEP] [SEP]"
    posts, in_utterance = zip(*map(alone, utterances), strict=True)
    in_threads = [alone(thread)[1] for thread in threads]
    encoded = encode(encoder, [branching], CPU)
    torch.testing.assert_close(encoded.posts, torch.stack(posts))
    torch.testing.assert_close(
        encoded.in_utterance, torch.stack([s for u in in_utterance for s in u.values()])
    )
    for word, state in enumerate(encoded.in_thread):
        torch.testing.assert_close(state, torch.stack([t[word] for t in in_threads if word in t]).mean(0))


@pytest.mark.parametrize("without", ABLATIONS, ids="+".join)
def test_every_trainable_parameter_gets_a_gradient(network, branching, one_thread, without):
    model = network(without)
    model.loss([branching, one_thread]).backward()
    trainable = {name: p for name, p in model.named_parameters() if p.requires_grad}
    assert [name for name, p in trainable.items() if p.grad is None or not p.grad.any()] == []
    assert {part for part in PARTS if not any(part in name for name in trainable)} == set(without)


@pytest.mark.parametrize("without", [(), ("speaker",), ("syntax",)], ids="+".join)
def test_speakers_and_dependencies_matter_unless_left_out(network, document, without):
    model = network(without).eval()
    posts, parents = ["my pixel", "battery is poor", "so dim"], [None, 0, 1]
    (usual,) = model([document(posts, parents)])
    for part, change in (("speaker", {"speakers": [0, 0, 1]}), ("syntax", {"chained": False})):
        assert torch.equal(usual, model([document(posts, parents, **change)])[0]) == (part in without)
    assert not torch.allclose(usual, model([document(posts, [None, 0, 0])])[0])


def test_a_batch_changes_nothing_even_beside_a_thread_past_512_pieces(
    network, document, branching, one_thread, one_post
):
    model = network().eval()
    long = document(["pixel " * 200, "lags " * 100], [None, 0])
    documents = [one_post, branching, long, one_thread, document(["good", "poor"], [None, None])]
    with torch.no_grad():
        for together, one in zip(model(documents), documents, strict=True):
            torch.testing.assert_close(together, model([one])[0], atol=1e-4, rtol=0)
        torch.testing.assert_close(model.loss(documents), sum(model.loss([one]) for one in documents))


def test_the_loss_of_even_odds_worked_by_hand(network, one_post):
    model = network()
    for scorer in (model.entity, model.relation, model.polarity):
        for parameter in scorer.parameters():
            parameter.data.zero_()
    entity = 6 * math.log(4)  # the cells on and above the diagonal, all of weight 1
    relation = (12 + 6 * 5) * math.log(2)  # three links of two bits each, in 18
    polarity = (8 + 1 * 3) * math.log(4)
    assert model.loss([one_post]).item() == pytest.approx((entity + relation + polarity) / 9)


@pytest.mark.parametrize("without", [(), PARTS], ids="+".join)
def test_it_overfits(network, branching, one_thread, one_post, without):
    model, documents = network(without), [branching, one_thread, one_post]
    assert all(not found.rows for found in model.predict(documents))
    optimiser = torch.optim.Adam(model.parameters(), lr=1e-2)
    for _ in range(120):
        optimiser.zero_grad()
        model.loss(documents).backward()
        optimiser.step()
    for one, found in zip(documents, model.eval().predict(documents), strict=True):
        rows = {row[:2] for row in found.rows if row.score >= 0.5}
        gold = {row[:2] for row in one.labels.rows}
        assert gold <= rows
        assert all(row in gold for row in rows if None not in row[0])
