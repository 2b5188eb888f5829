"""Teach the extractor and the rewriter from proxy labels, then train the extractor by policy gradient."""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import torch
from torch import Tensor

from diaasq_cli.nn.batching import by_length
from diaasq_cli.summarization.architectures.abs_rl.loaded import rewrite_chosen, summarize
from diaasq_cli.summarization.architectures.abs_rl.network import ExtractAndRewrite
from diaasq_cli.summarization.architectures.abs_rl.recipe import AbsRlRecipe, SentenceSearch
from diaasq_cli.summarization.architectures.abs_rl.rewards import proxy_labels, returns, rewards, sentences
from diaasq_cli.summarization.data.batch import Example, collate
from diaasq_cli.summarization.data.overlap import words_of
from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.tokens import Token
from diaasq_cli.summarization.training.job import VALIDATION_BEAM, Labelled, SummaryJob, search_for
from diaasq_cli.training.job import Validation

_TARGET_WORDS = 640
"""On a CPU, a step's sentences are written in groups of like length with this many padded words."""


class Lesson(NamedTuple):
    """A reference summary, sentence by sentence."""

    source: ModelInput
    words: list[list[str]]
    posts: list[int]
    """Each sentence's proxy label."""
    pairs: list[Example]
    """That utterance, with the sentence as its target."""


class AbsRlJob(SummaryJob):
    """The stage follows from the share of training that is done."""

    model: ExtractAndRewrite
    recipe: AbsRlRecipe

    def _lesson(self, source: ModelInput, summary: list[Token]) -> Lesson:
        alone = [source.utterance(post) for post in range(source.utterances)]
        wanted = sentences(summary, len(alone))
        posts = proxy_labels([words_of(own.tokens) for own in alone], wanted)
        pairs = [
            Example.of(alone[post], self.vocabulary, False, [sentence])
            for post, sentence in zip(posts, wanted, strict=True)
        ]
        return Lesson(source, list(map(words_of, wanted)), posts, pairs)

    def prepare(self, labelled: Labelled) -> dict[str, Any]:
        self._examples = [Example.of(source, self.vocabulary, joined=False) for source, _ in labelled]
        self.lessons = [[self._lesson(source, summary) for summary in own] for source, own in labelled]
        lengths = [len(pair.targets[0]) for own in self.lessons for lesson in own for pair in lesson.pairs]
        self._search: SentenceSearch = SentenceSearch(max_length=search_for(lengths).max_length)
        return self._search.model_dump()

    def _rewriting_loss(self, pairs: Sequence[Example]) -> Tensor:
        """The mean over all their words."""
        lengths = [len(pair.targets[0]) for pair in pairs]
        budget = _TARGET_WORDS if self.device.type == "cpu" else len(pairs) * max(lengths)
        losses = []
        for group in by_length(lengths, budget):
            loss = self.writing_loss([pairs[at] for at in group], [pairs[at].targets[0] for at in group])
            losses.append(loss / len(group) * sum(lengths[at] for at in group))
        return torch.stack(losses).sum() / sum(lengths)

    def earned(self, lessons: Sequence[Lesson], chosen: Sequence[Sequence[int]]) -> list[list[float]]:
        """The reward for taking each of these utterances, which are rewritten greedily, and for stopping."""
        training, sources = self.model.training, [lesson.source for lesson in lessons]
        written = rewrite_chosen(self.model.eval(), self.vocabulary, sources, chosen, self._search, beam=1)
        self.model.train(training)
        return [
            rewards([words_of(sentence.tokens) for sentence in own], lesson.words)
            for own, lesson in zip(written, lessons, strict=True)
        ]

    def loss(self, examples: Sequence[int], randoms: Sequence[Random]) -> Tensor:
        lessons = [random.choice(self.lessons[at]) for at, random in zip(examples, randoms, strict=True)]
        extractor = self.model.extractor
        choices = extractor.encode(collate([self._examples[at] for at in examples], self.device))
        if self.done < 1 - self.recipe.policy_share:
            taught = extractor.log_chances(choices, extractor.actions([lesson.posts for lesson in lessons]))
            loss = self._rewriting_loss([pair for lesson in lessons for pair in lesson.pairs]) - taught.mean()
        else:
            chosen = extractor.choose(choices, sample=True)
            earned, discount = self.earned(lessons, chosen), self.recipe.discount
            totals = choices.states.new_tensor([total for own in earned for total in returns(own, discount)])
            loss = extractor.policy_loss(choices, extractor.actions(chosen), totals)
        return loss * len(examples)

    def validate(self) -> Validation:
        texts = summarize(self.model, self.vocabulary, self.valid_sources, self._search, VALIDATION_BEAM)
        return Validation(self.scores(texts))
