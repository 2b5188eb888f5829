"""What the sentence-level baselines share: they read a document as one flat text, and know no threads.

Shapes: W words in one document; H the encoder's width; S spans.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from diaasq_cli.backbones.encoder import Encoder
from diaasq_cli.extraction.architectures.encoding import encode_whole
from diaasq_cli.extraction.architectures.network import Network
from diaasq_cli.extraction.document import Document, Findings, WordSpan
from diaasq_cli.extraction.recipe import ExtractionRecipe
from diaasq_cli.nn.dropout import Dropout


class FlatNetwork(Network):
    """The encoder takes a batch, and the layers above it one document at a time, so they need no padding."""

    def __init__(self, encoder: Encoder, recipe: ExtractionRecipe) -> None:
        super().__init__(encoder, recipe)
        self.dropout = Dropout(recipe.dropout)

    def forward(self, documents: Sequence[Document]) -> Iterator[tuple[Document, Tensor, Tensor]]:
        """Each document with the state of its first piece [H] and those of its words [W, H]."""
        markers, words = map(self.dropout, encode_whole(self.encoder, documents, self.device))
        return zip(documents, markers, words.split([len(d.words) for d in documents]), strict=True)

    def loss(self, documents: Sequence[Document]) -> Tensor:
        return torch.stack([self.cost(one, one.labels, *states) for one, *states in self(documents)]).sum()

    @torch.no_grad()
    def predict(self, documents: Sequence[Document]) -> list[Findings]:
        return [self.find(*encoded) for encoded in self(documents)]

    @abstractmethod
    def cost(self, document: Document, labels: Findings, marker: Tensor, words: Tensor) -> Tensor:
        """One document's loss."""

    @abstractmethod
    def find(self, document: Document, marker: Tensor, words: Tensor) -> Findings:
        """One document's candidates."""

    def tensor(self, spans: Sequence[WordSpan]) -> Tensor:
        """Spans as first and last words [S, 2]."""
        return torch.from_numpy(np.array(spans, np.int64).reshape(-1, 2)).to(self.device)


def every_span(document: Document, longest: int) -> list[WordSpan]:
    """Those of up to `longest` words that lie within one post."""
    return [
        (first, last)
        for start, end in pairwise(document.bounds)
        for first in range(start, end)
        for last in range(first, min(first + longest, end))
    ]


def span_classes(labels: Findings, spans: Sequence[WordSpan]) -> Tensor:
    """For each span 0, or 1 plus its role. Of two roles, the later stays."""
    classes = {span: 1 + role for role, own in enumerate(labels.spans) for span in own}
    return torch.from_numpy(np.array([classes.get(span, 0) for span in spans], np.int64))
