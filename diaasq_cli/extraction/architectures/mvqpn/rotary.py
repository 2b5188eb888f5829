"""Rotary positions that measure distance along the reply tree.

Shapes: T labels, W words, D a vector's width.
"""

import numpy as np
import torch
from torch import Tensor

from diaasq_cli.extraction.architectures.grids.grids import word_posts
from diaasq_cli.extraction.document import Document

WORD_BASE, POST_BASE = 10_000.0, 15.0


def places(document: Document) -> Tensor:
    """How many words and how many posts stand above each word in its thread. [W, 2]."""
    posts, tree, lengths = word_posts(document), document.tree, np.diff(document.bounds)
    above = np.array([sum(lengths[other] for other in tree.ancestors(post)) for post in range(len(lengths))])
    within = np.arange(len(posts)) - np.take(document.bounds, posts)
    return torch.from_numpy(np.stack([above[posts] + within, np.take(tree.depths, posts)], axis=1))


class TreeRotation:
    """A product that turns half of each vector by its word's place, and half by its post's.

    Two words of one thread then meet at the difference of their places. For words of two threads the earlier
    one turns backwards, so that they meet at the sum: the way up to the root and down again.
    """

    def __init__(self, document: Document, across: Tensor, width: int) -> None:
        steps = torch.arange(width // 4) / (width // 4)
        rates = torch.stack([WORD_BASE**-steps, POST_BASE**-steps])
        angles = (places(document)[:, :, None] * rates).flatten(1).to(across.device)  # [W, D / 2]
        self.cos, self.sin, self.across = angles.cos(), angles.sin(), across.bool()
        self.later = torch.ones_like(self.across).triu()

    def _turned(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """Forwards and backwards."""
        x, y = vectors.chunk(2, dim=2)
        even, odd = torch.cat([x * self.cos, y * self.cos], 2), torch.cat([-y * self.sin, x * self.sin], 2)
        return even + odd, even - odd

    def __call__(self, rows: Tensor, columns: Tensor) -> Tensor:
        """From vectors [T, W, D] to cells [T, W, W]."""
        (rows, rows_back), (columns, columns_back) = self._turned(rows), self._turned(columns)
        apart = torch.where(self.later, rows_back @ columns.mT, rows @ columns_back.mT)
        return torch.where(self.across, apart, rows @ columns.mT)
