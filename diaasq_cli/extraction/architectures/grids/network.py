"""Triple GNNs, Eq. 11 to 16: the fusion, the grids' scores and the loss.

Shapes: W words in one document; H the encoder's width; T a grid's labels, the empty one first.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.backbones.encoder import Encoder
from diaasq_cli.dialogue import POLARITIES, ROLES
from diaasq_cli.extraction.architectures.encoding import encode
from diaasq_cli.extraction.architectures.graph_networks import GraphNetworks
from diaasq_cli.extraction.architectures.grids.grids import (
    Grids,
    across_threads,
    possible_spans,
    read_grids,
    write_grids,
)
from diaasq_cli.extraction.architectures.network import Network
from diaasq_cli.extraction.document import Document, Findings
from diaasq_cli.extraction.recipe import GraphRecipe
from diaasq_cli.nn.dropout import Dropout

ENTITY_WEIGHT, RELATION_WEIGHT, POLARITY_WEIGHT = 1.0, 5.0, 3.0
"""Alpha of Eq. 15: what a labelled cell weighs beside an empty one."""
RARE, RARER_ACROSS_THREADS = -6.0, -4.0
"""Starting log odds. About one cell in a thousand has a label, and about one link in 100 crosses threads."""
Product = Callable[[Tensor, Tensor], Tensor]


def dot_product(rows: Tensor, columns: Tensor) -> Tensor:
    """From vectors [T, W, D] to cells [T, W, W]."""
    return rows @ columns.mT


class GridScorer(nn.Module):
    """Eq. 13 and the product in Eq. 14. Links are directed, so a word has a row and a column vector."""

    def __init__(self, width: int, pair_width: int, labels: int, *, empty_label: bool, links: bool) -> None:
        super().__init__()
        prior = torch.tensor([0.0] * empty_label + [1.0] * labels)[:, None, None]
        self.vectors = nn.Linear(width, 2 * len(prior) * pair_width)
        self.bias = nn.Parameter(RARE * prior)
        self.bias_across_threads = nn.Parameter(RARER_ACROSS_THREADS * prior) if links else None

    def forward(self, words: Tensor, across: Tensor, product: Product) -> Tensor:
        """From H^D [W, H] and the cells that cross threads [W, W] to logits [T, W, W]."""
        rows, columns = self.vectors(words).view(len(words), 2, len(self.bias), -1).permute(1, 2, 0, 3)
        bias = (
            self.bias if self.bias_across_threads is None else self.bias + self.bias_across_threads * across
        )
        return bias + product(rows * rows.shape[2] ** -0.5, columns)


def _weighted_entropy(logits: Tensor, labels: Tensor, weight: float) -> Tensor:
    """The summand of Eq. 15 for each cell [W, W], from logits [T, W, W] and one-hot labels [T - 1, W, W]."""
    log_p = logits.log_softmax(0)
    return -(1 - labels.sum(0)) * log_p[0] - weight * (labels * log_p[1:]).sum(0)


class GridNetwork(Network):
    """A network that fills the three grids. Its `forward` gives each document's word states [W, H]."""

    def add_grids(self, pair_width: int) -> None:
        """Make the three scorers."""
        width = self.encoder.width
        self.entity = GridScorer(width, pair_width, len(ROLES), empty_label=True, links=False)
        self.relation = GridScorer(width, pair_width, 2, empty_label=False, links=True)
        self.polarity = GridScorer(width, pair_width, len(POLARITIES), empty_label=True, links=True)

    def product(self, document: Document, across: Tensor) -> Product:
        """How a document's row and column vectors meet."""
        return dot_product

    def logits(self, document: Document, words: Tensor, across: Tensor) -> list[Tensor]:
        """The entity, relation and polarity grids of one document."""
        product = self.product(document, across)
        return [grid(words, across, product) for grid in (self.entity, self.relation, self.polarity)]

    def loss(self, documents: Sequence[Document]) -> Tensor:
        """Eq. 15 and 16, summed over the documents."""
        # Copied before the encoder starts: a copy to a GPU waits for the work that is queued there.
        targets = [self._targets(document) for document in documents]
        losses = []
        for document, words, (entities, links, polarities, possible, across) in zip(
            documents, self(documents), targets, strict=True
        ):
            entity, relation, polarity = self.logits(document, words, across[0])
            bits = functional.binary_cross_entropy_with_logits(relation, links, reduction="none")
            cells = (
                _weighted_entropy(entity, entities, ENTITY_WEIGHT) * possible[0]
                + (bits * (1 + (RELATION_WEIGHT - 1) * links)).sum(0)
                + _weighted_entropy(polarity, polarities, POLARITY_WEIGHT)
            )
            losses.append(cells.mean())
        return torch.stack(losses).sum()

    def _targets(self, document: Document) -> tuple[Tensor, ...]:
        """The three gold grids, then the possible spans and the cells across threads, each [labels, W, W]."""
        assert document.labels is not None
        grids = write_grids(document.labels, len(document.words))
        layers = [*grids, possible_spans(document)[None], across_threads(document)[None]]
        joined = torch.from_numpy(np.concatenate(layers, dtype=np.uint8, casting="unsafe"))
        return joined.to(self.device).float().split([len(layer) for layer in layers])

    @torch.no_grad()
    def predict(self, documents: Sequence[Document]) -> list[Findings]:
        """Eq. 14, then the decoding rules."""
        findings = []
        for document, words in zip(documents, self(documents), strict=True):
            across = torch.from_numpy(across_threads(document)).to(words.device)
            entity, relation, polarity = self.logits(document, words, across)
            grids = entity.softmax(0)[1:], relation.sigmoid(), polarity.softmax(0)[1:]
            findings.append(read_grids(Grids(*(grid.cpu().numpy() for grid in grids)), document))
        return findings


class PaperNetwork(GridNetwork):
    """The paper's model. docs/paper.md lists where it departs from the text, and why."""

    def __init__(self, encoder: Encoder, recipe: GraphRecipe) -> None:
        super().__init__(encoder, recipe)
        width = encoder.width
        self.graphs = GraphNetworks(width, recipe)
        self.fusion = nn.Linear(width + self.graphs.width, width)
        self.dropout = Dropout(recipe.dropout)
        self.add_grids(recipe.pair_width)

    def forward(self, documents: Sequence[Document]) -> tuple[Tensor, ...]:
        """Each document's H^D, [W, H]."""
        encoded = encode(self.encoder, documents, self.device)  # Eq. 1 to 3
        features = [encoded.in_utterance]
        if self.graphs.width:
            features.append(self.graphs(encoded.posts, documents))  # Eq. 4 to 10
        fused = self.fusion(self.dropout(torch.cat(features, dim=1)))  # Eq. 11
        words = fused + encoded.in_thread  # Eq. 12
        return words.split([len(document.words) for document in documents])
