"""Train SummaRuNNer on greedy labels, and choose how many utterances it quotes."""

from collections.abc import Sequence
from random import Random
from typing import Any

import torch
from torch import Tensor

from diaasq_cli.summarization.architectures.summarunner.labels import greedy_labels
from diaasq_cli.summarization.architectures.summarunner.loaded import quotation, rate
from diaasq_cli.summarization.architectures.summarunner.network import SummaRunner
from diaasq_cli.summarization.architectures.summarunner.recipe import Selection
from diaasq_cli.summarization.data.batch import Example, collate
from diaasq_cli.summarization.data.overlap import words_of
from diaasq_cli.summarization.training.job import Labelled, WordJob
from diaasq_cli.training.job import Validation

MOST_UTTERANCES = 10


class SummaRunnerJob(WordJob):
    """Each reference gives its own labels."""

    model: SummaRunner

    def prepare(self, labelled: Labelled) -> dict[str, Any]:
        self._examples = [Example.of(source, self.vocabulary, joined=False) for source, _ in labelled]
        self._labels = []
        for source, summaries in labelled:
            utterances = [words_of(source.utterance(post).tokens) for post in range(source.utterances)]
            self._labels.append([greedy_labels(utterances, words_of(summary)) for summary in summaries])
        return Selection().model_dump()

    def loss(self, examples: Sequence[int], randoms: Sequence[Random]) -> Tensor:
        drawn = (random.choice(self._labels[index]) for index, random in zip(examples, randoms, strict=True))
        labels = torch.tensor([label for own in drawn for label in own], device=self.device).float()
        return self.model.loss(collate([self._examples[index] for index in examples], self.device), labels)

    def validate(self) -> Validation:
        """Quote one utterance more for as long as that raises the score."""
        rated = list(
            zip(self.valid_sources, rate(self.model, self.vocabulary, self.valid_sources), strict=True)
        )
        best = Validation({})
        for count in range(1, MOST_UTTERANCES + 1):
            scores = self.scores([quotation(source, logits, count) for source, logits in rated])
            if best.scores and scores["rouge_mean"] <= best.scores["rouge_mean"]:
                break
            best = Validation(scores, {"decoding": Selection(utterances=count).model_dump()})
        return best
