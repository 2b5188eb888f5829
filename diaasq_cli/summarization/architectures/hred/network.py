"""One recurrent network reads each utterance's words, and another reads the utterances.

Shapes: B dialogues, U utterances in the longest, W words in all, D width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.summarization.architectures.decoders import StackedDecoder
from diaasq_cli.summarization.architectures.hred.recipe import HredRecipe
from diaasq_cli.summarization.architectures.node_encoder import NodeEncoder
from diaasq_cli.summarization.architectures.pointer import PointerNetwork, Reading
from diaasq_cli.summarization.data.batch import TensorBatch
from diaasq_cli.summarization.data.vocabulary import Vocabulary


class HierarchicalNetwork(PointerNetwork):
    """The last context state starts the decoder, which attends to words fused with their own context."""

    def __init__(self, recipe: HredRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        word_width, width, dropout = recipe.word_width, recipe.width, recipe.dropout
        self.word_encoder = NodeEncoder(word_width=word_width, width=width, layers=1, dropout=dropout)
        self.context = nn.LSTM(width, width, batch_first=True)
        self.bridge = nn.Linear(width, width)
        self.fuse = nn.Linear(2 * width, width)
        self.add_decoder(StackedDecoder(word_width=word_width, width=width, dropout=dropout), width)

    def read(self, vectors: Tensor, batch: TensorBatch) -> Reading:
        words, utterances = self.word_encoder(vectors, batch)
        runs, real = batch.node_runs()
        contexts, _ = self.context(functional.embedding(runs.words, self.dropout(utterances)))  # [B, U, D]
        contexts = contexts[real]
        words = torch.cat([words, contexts.index_select(0, batch.word_nodes)], dim=-1)  # [W, 2D]
        last = contexts.index_select(0, runs.words.amax(1))
        states = functional.embedding(batch.places, self.fuse(self.dropout(words)))
        return Reading(states, self.bridge(last).tanh())
