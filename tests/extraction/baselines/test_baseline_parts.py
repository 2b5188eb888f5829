"""What makes each quadruple baseline the method that its paper describes."""

from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from diaasq_cli.architectures import ARCHITECTURES, code
from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.tunable_encoder import TunableEncoder
from diaasq_cli.extraction.architectures.extract_classify.crf import TAGS, Crf, read_tags, write_tags
from diaasq_cli.extraction.architectures.grids.grids import across_threads
from diaasq_cli.extraction.architectures.mvqpn.network import view_masks
from diaasq_cli.extraction.architectures.mvqpn.rotary import TreeRotation
from diaasq_cli.extraction.architectures.paraphrase.network import LONGEST_SENTENCE, Draft
from diaasq_cli.extraction.architectures.paraphrase.sentences import align, target_text
from diaasq_cli.extraction.architectures.spert.network import MaxPool

ON_AN_ENCODER = ("mvqpn", "span-aste", "spert", "extract-classify")


@pytest.fixture(scope="module")
def network(small_encoder):
    encoder = TunableEncoder(EncoderFiles.find(str(small_encoder)), adapter_rank=2)

    def build(name, **changes):
        torch.manual_seed(0)
        row = ARCHITECTURES[name]
        return code(row.build)(encoder, row.preset(name).model_copy(update=changes)).eval()

    return build


@pytest.mark.parametrize("name", ON_AN_ENCODER)
def test_every_layer_learns_and_a_batch_costs_what_its_documents_do(network, document, branching, name):
    model, documents = network(name), [branching, document(["hello"], [None])]
    total = model.loss(documents)
    torch.testing.assert_close(total, sum(model.loss([one]) for one in documents), rtol=1e-4, atol=1e-4)
    total.backward()
    own = {key: p for key, p in model.named_parameters() if not key.startswith("encoder.")}
    assert [key for key, p in own.items() if p.grad is None or not p.grad.any()] == []


def test_the_three_views_see_the_thread_the_speaker_and_the_reply(document):
    masks = view_masks(document(list("abcd"), [None, 0, 1, 0], speakers=[0, 1, 0, 1]))
    seen = {
        name: ["".join("abcd"[i] for i in row.nonzero()[0]) for row in own] for name, own in masks.items()
    }
    assert seen == {
        "thread": ["abcd", "abc", "abc", "ad"],
        "speaker": ["ac", "bd", "ac", "bd"],
        "reply": ["abd", "abc", "bc", "ad"],
    }


@pytest.mark.parametrize("part", ["thread", "speaker", "reply", "rotary"])
def test_each_of_mvqpn_s_parts_can_be_left_out(network, branching, part):
    whole, less = network("mvqpn"), network("mvqpn", without=(part,))
    less.load_state_dict(whole.state_dict(), strict=False)
    assert whole.loss([branching]) != less.loss([branching])


def test_rotary_products_depend_on_the_distance_along_the_tree(document):
    one = document(["a b", "c d e", "f g"], [None, 0, 0])
    rotation = TreeRotation(one, torch.from_numpy(across_threads(one)), 4)
    by_words = torch.tensor([1.0, 0, 0, 0]).expand(1, 7, 4)  # its first pair turns one radian a word
    place = torch.tensor([0, 1, 2, 3, 4, 2, 3])
    distance = (place[:, None] - place).abs()
    distance[2:5, 5:] = place[2:5, None] + place[5:]
    distance[5:, 2:5] = distance[2:5, 5:].T
    torch.testing.assert_close(rotation(by_words, by_words)[0], distance.cos())
    signed = rotation(by_words, by_words.roll(2, 2))[0]
    torch.testing.assert_close(signed, (distance.tril() - distance.triu()).sin())


def test_span_aste_keeps_the_best_spans_of_each_channel(network, document):
    model, one = network("span-aste", kept_spans=0.5), document(["good screen " * 10] * 2, [None, 0])
    [(_, _, words)] = model([one])
    scores = model.scores(one, words)
    assert len(scores.spans) == 2 * sum(range(13, 21))
    for role, kept in enumerate(scores.kept):
        chances = dict(zip(scores.spans, scores.mentions[:, 1 + role].tolist(), strict=True))
        assert [chances[span] for span in kept] == sorted(chances.values(), reverse=True)[:20]


@given(st.integers(1, 20))
def test_max_pooling_equals_the_maximum_of_each_stretch(count):
    words = torch.randn(count, 3, generator=torch.Generator().manual_seed(count))
    stretches = list(product(range(count + 1), range(-1, count)))
    plain = [
        words[first : last + 1].amax(0) if last >= first else torch.zeros(3) for first, last in stretches
    ]
    assert torch.equal(MaxPool(words)(*torch.tensor(stretches).T), torch.stack(plain))


@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_the_crf_agrees_with_trying_every_sequence(seed):
    torch.manual_seed(seed)
    crf, emissions, lengths = Crf(), 2 * torch.randn(2, 3, TAGS), [3, 2]
    crf.learnt.normal_(), crf.ends.normal_()
    real = torch.arange(3) < torch.tensor(lengths)[:, None]
    decoded, expected, moves = crf.decode(emissions, real), 0, crf.transitions
    for own, found, length in zip(emissions, decoded.tolist(), lengths, strict=True):
        paths = list(product(range(TAGS), repeat=length))
        scores = torch.stack(
            [own[range(length), p].sum() + moves[(0, *p[:-1]), p].sum() + crf.ends[p[-1]] for p in paths]
        )
        assert tuple(found[:length]) == paths[scores.argmax()]
        expected += scores.logsumexp(0) - scores.max()
    torch.testing.assert_close(crf.loss(emissions, decoded, real), expected)


def test_tags_give_back_their_spans(branching):
    labels = branching.labels
    assert read_tags(write_tags(labels, len(branching.words))) == [sorted(own) for own in labels.spans]


def test_sentences_give_back_their_rows(branching):
    text = target_text(branching, branching.labels)
    assert text.split(" | ") == [
        "pixel pro is bad because battery life is poor",
        "pixel pro is great because camera is great",
        "galaxy is bad because it is lags",
    ]
    assert align(branching, ((sentence, 1.0) for sentence in text.split("|"))) == branching.labels


def test_alignment_takes_near_mentions_and_then_the_next_opinion(document):
    posts = ["Pixel screen ?", "pixel is here", "screen dim , I said its screen is very dim"]
    sentences = ["PIXEL is bad because screen is dim"] * 3 + ["Pixel is bad because lens is dim", "dim"]
    found = align(document(posts, [None, 0, 0]), ((sentence, 0.5) for sentence in sentences))
    assert [row.spans for row in found.rows] == [((0, 0), (6, 6), (7, 7)), ((0, 0), (12, 12), (15, 15))]


@pytest.mark.parametrize(
    ("pieces", "sentences"),
    [([4, 5, 9, 4, 5, 1], 2), ([4, 5, 9] * 3, 3), ([4, 5, 9, *[4] * LONGEST_SENTENCE], 1)],
    ids=["the end", "a repeated sentence", "an endless sentence"],
)
def test_a_draft_scores_each_sentence_and_knows_when_to_stop(pieces, sentences):
    draft = Draft(room=50, separator=9, end=1)
    for piece in pieces:
        assert draft.going
        draft.add(piece, -1.0)
    assert not draft.going
    assert draft.sentences == [((4, 5), pytest.approx(0.1353, abs=1e-4))] * sentences
