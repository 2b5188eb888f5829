"""Decide on each utterance in turn, knowing what the summary holds so far.

Shapes: B dialogues, U utterances in the longest, N utterances in all, D width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.summarization.architectures.node_encoder import NodeEncoder
from diaasq_cli.summarization.architectures.summarunner.recipe import SummaRunnerRecipe
from diaasq_cli.summarization.architectures.word_network import WordNetwork
from diaasq_cli.summarization.data.batch import POSITIONS, TensorBatch
from diaasq_cli.summarization.data.vocabulary import Vocabulary


class SummaRunner(WordNetwork):
    """A position's embedding only ever meets one weight vector, so each is stored as that product."""

    def __init__(self, recipe: SummaRunnerRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        width, dropout = recipe.width, recipe.dropout
        self.word_encoder = NodeEncoder(word_width=recipe.word_width, width=width, layers=1, dropout=dropout)
        self.utterance_encoder = NodeEncoder(word_width=width, width=width, layers=1, dropout=dropout)
        self.utterance, self.document = nn.Linear(width, width), nn.Linear(width, width)
        self.content = nn.Linear(width, 1)
        self.salience = nn.Linear(width, width, bias=False)
        self.novelty = nn.Linear(width, width, bias=False)
        self.absolute = nn.Parameter(torch.zeros(POSITIONS))
        self.relative = nn.Parameter(torch.zeros(recipe.segments))
        self.draw_vectors()

    def forward(self, batch: TensorBatch) -> Tensor:
        """The logit [N] that each utterance belongs in the summary."""
        words, _ = self.word_encoder(self.embed(batch), batch)
        first, last = batch.node_ends
        sums = words.new_zeros(len(first), words.shape[1]).index_add(0, batch.word_nodes, words)
        runs, real = batch.node_runs()
        states = self.utterance_encoder.read(sums / (last + 1 - first)[:, None], runs).view(*real.shape, -1)
        counts = real.sum(1, keepdim=True)
        document = self.document((states * real[..., None]).sum(1) / counts).tanh()  # [B, D]
        states = self.utterance(self.dropout(states)).tanh()  # [B, U, D]
        segments = (real.cumsum(1) - 1) * len(self.relative) // counts
        alone = (
            self.content(states).squeeze(-1)
            + (states * self.salience(document)[:, None]).sum(-1)
            + self.absolute[batch.node_positions[runs.words]]
            + self.relative[segments]
        )
        summary, logits = torch.zeros_like(document), []
        for own, state, key in zip(alone.T, states.unbind(1), self.novelty(states).unbind(1), strict=True):
            logits.append(own - (key * summary.tanh()).sum(-1))
            summary = summary + state * logits[-1].sigmoid()[:, None]
        return torch.stack(logits, dim=1)[real]

    def loss(self, batch: TensorBatch, labels: Tensor) -> Tensor:
        """The cross-entropy with labels [N]: an utterance's mean, times the number of dialogues."""
        return functional.binary_cross_entropy_with_logits(self(batch), labels) * len(batch.places)
