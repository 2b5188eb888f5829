"""The trained baselines' parts, against their papers' equations."""

from collections import Counter
from itertools import pairwise, permutations, product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from diaasq_cli.architectures import code, of_recipe, preset
from diaasq_cli.nn.devices import autocast
from diaasq_cli.summarization.architectures.abs_rl.loaded import Rewrite, rerank
from diaasq_cli.summarization.architectures.abs_rl.rewards import proxy_labels, returns, rewards, sentences
from diaasq_cli.summarization.architectures.summarunner.labels import greedy_labels
from diaasq_cli.summarization.data.batch import Example, collate, padded
from diaasq_cli.summarization.data.graph import DialogueGraph
from diaasq_cli.summarization.data.overlap import rouge_l, rouge_n
from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.tokens import Token, tokenize
from diaasq_cli.summarization.data.vocabulary import END, SPECIAL_WORDS, START, Vocabulary
from diaasq_cli.summarization.decoding.search import beam_search
from diaasq_cli.summarization.recipe import Search

CPU = torch.device("cpu")
VOCABULARY = Vocabulary([*SPECIAL_WORDS, "the", "cake", "party", "bring"], 5)
PARTY = DialogueGraph(
    ("bring the cake to the party at my place", "", "which cake"), ("Ann", "Bob"), (0, 1, 1)
)
ALONE = DialogueGraph(("the tent",), ("Cy",), (0,))
WRITERS = ["pgn", "hred", "transformer"]
WORDS = st.lists(st.sampled_from("abcde"), max_size=12)


def network(name, **changes):
    """Small, with weights large enough that every term matters."""
    torch.manual_seed(0)
    stored = preset("summaries", name).model_dump() | {"word_width": 8, "width": 8, "label_smoothing": 0}
    row = of_recipe("summaries", stored)
    model = code(row.build)(row.recipe(stored, name, **changes), VOCABULARY)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    return model.eval()


def batch_of(model, *graphs):
    """The batch and its targets."""
    sources = [ModelInput.of(graph, model.recipe) for graph in graphs]
    joined = model.recipe.layout.joined
    examples = [Example.of(own, VOCABULARY, joined, [tokenize(f"cake {own.texts[0]}")]) for own in sources]
    return collate(examples, CPU), torch.from_numpy(padded([own.targets[0] for own in examples]))


@pytest.mark.parametrize("name", WRITERS)
def test_batching_does_not_change_a_writer_s_loss_and_every_weight_has_a_part_in_it(name, monkeypatch):
    model = network(name)

    def total(*graphs):
        batch, targets = batch_of(model, *graphs)
        return model.loss(batch, targets) * (targets >= 0).sum() / len(graphs)

    together = total(ALONE, PARTY)
    torch.testing.assert_close(together, total(PARTY) + total(ALONE))
    assert all(gradient.any() for gradient in torch.autograd.grad(together, list(model.parameters())))
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # it has bfloat16 on some processors only
    with autocast(CPU, True):
        rough = total(ALONE, PARTY)
    rough.backward()
    assert rough.item() == pytest.approx(together.item(), rel=0.05)


@pytest.mark.parametrize("name", WRITERS)
def test_the_search_step_by_step_scores_its_summaries_as_training_does(name):
    model, graphs = network(name), (ALONE, PARTY)
    memory, _ = model.encode(batch_of(model, *graphs)[0])
    found = beam_search(model, memory, Search(min_length=3, max_length=4), beam=4, spoken=[9, 9], diversity=1)
    for graph, own in zip(graphs, found, strict=True):
        batch, _ = batch_of(model, graph)
        losses = [model.loss(batch, torch.tensor([[*symbols, END]]), done=0).item() for symbols, _ in own]
        assert len({tuple(symbols) for symbols, _ in own}) == 4 and losses == sorted(losses)
        assert [-score for _, score in own] == pytest.approx(losses, abs=1e-4)


def test_diversity_spreads_the_beam_over_more_beginnings():
    model = network("hred")
    memory, _ = model.encode(batch_of(model, PARTY)[0])
    search = Search(min_length=5, max_length=6)
    plain, diverse = (
        beam_search(model, memory, search, beam=4, spoken=[99], diversity=x)[0] for x in (0, 99)
    )
    assert len({own.symbols[0] for own in plain}) < len({own.symbols[0] for own in diverse}) == 4


def test_coverage_enters_the_attention_and_in_the_last_stage_the_loss():
    model = network("pgn", coverage=2)
    (batch, targets), decoder = batch_of(model, PARTY), model.decoder
    memory, _ = model.encode(batch)
    outputs = []
    decoder.lstm.register_forward_hook(lambda *call: outputs.append(call[2][0]))
    previous = torch.cat([torch.tensor([[START]]), targets[:, :-1]], dim=1)
    _, attention, _, _ = model.decode(previous, memory, decoder.start(memory))
    coverage, overlap = torch.zeros(memory.states.shape[1]), 0
    for state, found in zip(outputs[0][0], attention[0], strict=True):
        inner = decoder.key(memory.states[0]) + decoder.query(state) + coverage[:, None] * decoder.covered
        weights = decoder.score(inner.tanh())[:, 0].softmax(0)
        torch.testing.assert_close(found.exp(), weights)
        coverage, overlap = coverage + weights, overlap + torch.minimum(weights, coverage).sum()
    late, early = (model.loss(batch, targets, done) for done in (0.75, 0.74))
    torch.testing.assert_close(late - early, 2 * overlap / targets.shape[1])


def test_hred_passes_context_forwards_only():
    model = network("hred")
    texts = [("the cake", "the party"), ("the cake", "bring cake"), ("bring cake", "the party")]
    graphs = [DialogueGraph(own, ("Ann", "Bob"), (0, 1)) for own in texts]
    (first, late, early) = model.encode(batch_of(model, *graphs)[0])[0].states
    torch.testing.assert_close(first[:3], late[:3])
    assert not torch.allclose(first[3:], early[3:], atol=1e-3)


def test_summarunner_adds_content_salience_novelty_and_positions():
    model, seen = network("summarunner"), {}
    together = model(batch_of(model, ALONE, PARTY)[0])
    for name in ("utterance", "document"):
        getattr(model, name).register_forward_hook(lambda *call, n=name: seen.update({n: call[2][0].tanh()}))
    model(batch_of(model, PARTY)[0])
    summary = torch.zeros(8)
    for post, (state, segment) in enumerate(zip(seen["utterance"], (0, 3, 6), strict=True)):
        logit = model.content(state)[0] + state @ model.salience.weight @ seen["document"]
        logit += model.absolute[post + 1] + model.relative[segment] - model.novelty(state) @ summary.tanh()
        torch.testing.assert_close(together[1 + post], logit)
        summary = summary + state * logit.sigmoid()


@given(WORDS, WORDS)
def test_the_quick_rouge_is_the_package_s(words, reference):
    scores = RougeScorer(["rouge1", "rouge2", "rougeL"]).score(" ".join(reference), " ".join(words))
    found = [rouge_n(words, reference, 1), rouge_n(words, reference, 2), rouge_l(words, reference)]
    assert found == pytest.approx([score.fmeasure for score in scores.values()])


def test_greedy_labels_pass_over_what_is_already_said_and_what_is_beside_the_point():
    texts = ["hello", "the cake is ready", "the cake is", "a b c d e f g h i j k l m at", "come home"]
    *utterances, summary = map(str.split, [*texts, "the cake is ready come home at"])
    assert greedy_labels(utterances, summary) == [0, 1, 0, 0, 1]
    assert greedy_labels([["hello"], []], ["bye"]) == [0, 0]


def test_each_sentence_gets_an_utterance_of_its_own_and_none_is_lost():
    summary = tokenize("Mr. Lee comes at 5 p.m. with cake. He likes cake! Nobody else does.")
    assert [own[0].text for own in sentences(summary, 9)] == ["Mr", "He", "Nobody"]
    first, rest = sentences(summary, 2)
    assert first + rest == summary and rest[0].text == "He"
    assert proxy_labels([["hi"], ["cake"], ["comes", "likes", "cake"]], [first, rest]) == [2, 1]


def test_a_surplus_sentence_earns_nothing_and_lowers_the_reward_for_stopping():
    summary = [["a", "b"], ["c", "d"]]
    assert rewards(summary, summary) == [1, 1, 1]
    assert rewards([["b", "a"]], summary) == pytest.approx([1 / 2, 2 / 3])
    assert rewards([*summary, ["a"]], summary) == pytest.approx([1, 1, 0, 8 / 9])
    assert returns([1, 0, 4], 0.5) == [2, 2, 4]


def test_the_extractor_draws_each_episode_as_often_as_its_probability_says():
    extractor = network("abs-rl").extractor
    episodes = [own for size in (1, 2, 3) for own in permutations(range(3), size)]
    alone = extractor.encode(batch_of(extractor, PARTY)[0])
    chances = [extractor.log_chances(alone, extractor.actions([own])).sum().exp().item() for own in episodes]
    assert sum(chances) == pytest.approx(1)
    choices = extractor.encode(batch_of(extractor, ALONE, PARTY)[0])
    torch.testing.assert_close(choices.states[1:], alone.states)
    drawn = extractor.choose(choices._make(part.repeat(3000, 1, 1) for part in choices), sample=True)
    counts = Counter(map(tuple, drawn[1::2]))
    assert [counts[own] / 3000 for own in episodes] == pytest.approx(chances, abs=0.03)
    assert drawn[::2] == [[0]] * 3000


def test_the_critic_learns_the_returns():
    extractor = network("abs-rl").extractor
    choices = extractor.encode(batch_of(extractor, ALONE, PARTY)[0])
    choices, actions = choices._replace(states=choices.states.detach()), extractor.actions([[0], [2, 1]])
    adam = torch.optim.Adam([*extractor.critic.parameters(), *extractor.value.parameters()], 0.03)
    losses = []
    for _ in range(150):
        losses.append(extractor.policy_loss(choices, actions, torch.tensor([1.0, 0.5, 2.0, 1.5, 0.7])))
        adam.zero_grad()
        losses[-1].backward()
        adam.step()
    assert abs(losses[-1]) < 0.02 < abs(losses[0])


@given(
    st.lists(st.lists(st.tuples(WORDS, st.integers(-9, 0)), min_size=1, max_size=4), min_size=1, max_size=3)
)
def test_reranking_finds_what_brute_force_finds(drawn):
    beams = [[Rewrite([Token(word, word) for word in words], score) for words, score in own] for own in drawn]

    def cost(rewrites):
        bigrams = [pair for own in rewrites for pair in pairwise(own.tokens)]
        return len(bigrams) - len(set(bigrams)), -sum(own.score for own in rewrites)

    assert cost(rerank(beams)) == min(map(cost, product(*beams)))
