"""The multi-view network. It shares its grids, loss and decoding with Triple GNNs, which built on it.

Shapes: W words in one document; H the encoder's width.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from diaasq_cli.backbones.encoder import Encoder
from diaasq_cli.extraction.architectures.encoding import encode_utterances
from diaasq_cli.extraction.architectures.grids.grids import across_threads, word_posts
from diaasq_cli.extraction.architectures.grids.network import GridNetwork, Product, dot_product
from diaasq_cli.extraction.architectures.mvqpn.recipe import MultiViewRecipe
from diaasq_cli.extraction.architectures.mvqpn.rotary import TreeRotation
from diaasq_cli.extraction.document import Document
from diaasq_cli.nn.attention import attend, attention_bias
from diaasq_cli.nn.dropout import Dropout

VIEWS = ("thread", "speaker", "reply")
HEAD_WIDTH = 64


def view_masks(document: Document) -> dict[str, NDArray[np.bool_]]:
    """Who sees whom [W, W]: words of one thread, of one speaker, or of a post and its direct reply."""
    posts = word_posts(document)
    speakers = np.take(document.speakers, posts)
    answers = (
        np.array([-1 if parent is None else parent for parent in document.parents])[posts, None] == posts
    )
    return {
        "thread": ~across_threads(document),
        "speaker": speakers[:, None] == speakers,
        "reply": answers | answers.T | (posts[:, None] == posts),
    }


class View(nn.Module):
    """Masked multi-head self-attention, added to its input."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.head_width = math.gcd(width, HEAD_WIDTH)
        self.project, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.dropout, self.norm = Dropout(dropout), nn.LayerNorm(width)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        """From [W, H] and [W, W] to [W, H]."""
        heads = self.project(words).view(1, len(words), 3, -1, self.head_width)
        queries, keys, values = heads.permute(2, 0, 3, 1, 4)
        read = attend(queries, keys, values, attention_bias(mask[None], words.dtype))[0].flatten(1)
        return self.norm(words + self.dropout(self.mix(read)))


class MultiViewNetwork(GridNetwork):
    """Utterances are encoded alone, and meet only in the views, whose results are max-pooled."""

    recipe: MultiViewRecipe

    def __init__(self, encoder: Encoder, recipe: MultiViewRecipe) -> None:
        super().__init__(encoder, recipe)
        self.dropout = Dropout(recipe.dropout)
        self.views = nn.ModuleDict(
            {name: View(encoder.width, recipe.dropout) for name in VIEWS if name not in recipe.without}
        )
        self.add_grids(recipe.pair_width)

    def forward(self, documents: Sequence[Document]) -> list[Tensor]:
        """Each document's word states [W, H]."""
        encoded = self.dropout(encode_utterances(self.encoder, documents, self.device))
        states = []
        for document, words in zip(documents, encoded.split([len(d.words) for d in documents]), strict=True):
            masks = view_masks(document)
            seen = [
                view(words, torch.from_numpy(masks[name]).to(words.device))
                for name, view in self.views.items()
            ]
            states.append(torch.stack(seen).amax(0) if seen else words)
        return states

    def product(self, document: Document, across: Tensor) -> Product:
        if "rotary" in self.recipe.without:
            return dot_product
        return TreeRotation(document, across, self.recipe.pair_width)
