"""What every summariser with a vocabulary starts from: a vector for each word."""

import torch
from torch import Tensor, nn

from diaasq_cli.nn.dropout import Dropout
from diaasq_cli.summarization.data.batch import MARKS, NO_SYMBOL, SHAPES, TensorBatch
from diaasq_cli.summarization.data.vocabulary import UNKNOWN, Vocabulary
from diaasq_cli.summarization.recipe import WordRecipe

VECTOR_SCALE = 0.4
"""The standard deviation of the word vectors at the start."""


class WordNetwork(nn.Module):
    """A subclass adds its layers, and then calls `draw_vectors`."""

    def __init__(self, recipe: WordRecipe, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.recipe, self.generated = recipe, vocabulary.generated
        self.words = nn.Embedding(len(vocabulary.words), recipe.word_width)
        self.marks = nn.Embedding(MARKS, recipe.word_width)
        self.dropout = Dropout(recipe.dropout)

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return self.words.weight.device

    def draw_vectors(self) -> None:
        """Start the word vectors at random."""
        nn.init.normal_(self.words.weight, std=VECTOR_SCALE)
        nn.init.normal_(self.marks.weight, std=VECTOR_SCALE / 2)

    def _forget_words(self, batch: TensorBatch) -> Tensor:
        """Hide some words and names, each throughout its dialogue, so that unknown ones are handled well."""
        dialogues, length = batch.symbols.shape
        draws = torch.rand(dialogues, self.generated + length, device=batch.words.device)
        draws = draws.gather(1, batch.symbols.clamp(min=0)).masked_fill(batch.symbols == NO_SYMBOL, 0)
        draws = draws.new_zeros(len(batch.words)).index_add(0, batch.places.flatten(), draws.flatten())
        rates = torch.where(batch.marks >= SHAPES, self.recipe.name_dropout, self.recipe.word_dropout)
        return batch.words.masked_fill(draws < rates, UNKNOWN)

    def embed(self, batch: TensorBatch) -> Tensor:
        """The vector of each of the batch's words, with its mark."""
        vectors = self.words(self._forget_words(batch) if self.training else batch.words)
        return vectors + self.marks(batch.marks)
