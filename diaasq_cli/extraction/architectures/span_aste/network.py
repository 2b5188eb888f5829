"""Enumerate spans, prune them in a channel for each role, and classify every pair that is left.

Shapes: W words in one document; H the encoder's width; S spans; I and J candidates of two roles; D the hidden
width.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.backbones.encoder import Encoder
from diaasq_cli.dialogue import POLARITIES, ROLES
from diaasq_cli.extraction.architectures.flat import FlatNetwork, every_span, span_classes
from diaasq_cli.extraction.architectures.links import MOST_SPANS, OPINION, link_labels, read_links
from diaasq_cli.extraction.architectures.span_aste.recipe import SpanAsteRecipe
from diaasq_cli.extraction.document import PAIRS, Document, Findings, WordSpan
from diaasq_cli.nn.dropout import Dropout

BUCKETS = (1, 2, 3, 4, 5, 8, 16, 32, 64)
"""Widths and distances share an embedding from one of these up to the next."""
FEWEST_SPANS = 8
"""Of one role. A short post can be nothing but opinions."""


def _bucket(lengths: Tensor) -> Tensor:
    return torch.bucketize(lengths, lengths.new_tensor(BUCKETS), right=True)


class SpanInput(nn.Module):
    """A linear layer over a span's first word, its last word and its width's embedding.

    It is the sum of three terms, so each word is multiplied once and not once for each of its spans.
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(width, hidden), nn.Linear(width, hidden, bias=False)
        self.widths = nn.Embedding(len(BUCKETS) + 1, hidden)
        nn.init.normal_(self.widths.weight, std=0.3)

    def forward(self, words: Tensor, spans: Tensor) -> Tensor:
        """From [W, H] and [S, 2] to [S, D]."""
        first, last = spans.unbind(1)
        ends = self.first(words).index_select(0, first) + self.last(words).index_select(0, last)
        return ends + self.widths(_bucket(last - first + 1))


def _classifier(hidden: int, classes: int, dropout: float) -> nn.Module:
    """The rest of a network with two hidden layers. Class 0 is "invalid", as nearly everything is."""
    last = nn.Linear(hidden, classes)
    with torch.no_grad():
        last.bias[0] = 4.0
    return nn.Sequential(nn.ReLU(), Dropout(dropout), nn.Linear(hidden, hidden), nn.ReLU(), last)


class PairClassifier(nn.Module):
    """The paper's triplet module, for one pair of roles: two spans and the distance between them."""

    def __init__(self, width: int, classes: int, recipe: SpanAsteRecipe) -> None:
        super().__init__()
        self.left, self.right = (SpanInput(width, recipe.pair_width) for _ in range(2))
        self.distances = nn.Embedding(len(BUCKETS) + 1, recipe.pair_width)
        self.classes = _classifier(recipe.pair_width, classes, recipe.dropout)

    def forward(self, words: Tensor, left: Tensor, right: Tensor) -> Tensor:
        """From [W, H] and spans [I, 2] and [J, 2] to logits [I, J, classes]."""
        gaps = torch.minimum((left[:, 1:] - right[:, 0]).abs(), (left[:, :1] - right[:, 1]).abs())
        both = self.left(words, left)[:, None] + self.right(words, right)
        return self.classes(both + self.distances(_bucket(gaps)))


class Scores(NamedTuple):
    """What the network makes of a document."""

    spans: list[WordSpan]
    mentions: Tensor  # [S, 4], log-probabilities of "invalid" and the roles
    kept: list[list[WordSpan]]
    chances: Tensor  # [3, I], of each role's kept spans
    pairs: list[Tensor]  # for each of `PAIRS`, logits [I, J, classes]


class SpanAsteNetwork(FlatNetwork):
    """Training prunes as prediction does: a labelled span that loses its channel teaches no pair."""

    recipe: SpanAsteRecipe

    def __init__(self, encoder: Encoder, recipe: SpanAsteRecipe) -> None:
        super().__init__(encoder, recipe)
        self.spans = SpanInput(encoder.width, recipe.pair_width)
        self.mentions = _classifier(recipe.pair_width, 1 + len(ROLES), recipe.dropout)
        self.pairs = nn.ModuleList(
            PairClassifier(encoder.width, 1 + (len(POLARITIES) if OPINION in roles else 1), recipe)
            for roles in PAIRS
        )

    def scores(self, document: Document, words: Tensor) -> Scores:
        """The mention module, the pruning and the pairs."""
        spans = every_span(document, self.recipe.longest_span)
        ends = self.tensor(spans)
        mentions = self.mentions(self.spans(words, ends)).log_softmax(1)
        count = max(math.ceil(self.recipe.kept_spans * len(words)), FEWEST_SPANS)
        best, chosen = mentions.detach()[:, 1:].T.topk(min(count, MOST_SPANS, len(spans)))
        pairs = [
            layer(words, ends[chosen[i]], ends[chosen[j]])
            for layer, (i, j) in zip(self.pairs, PAIRS, strict=True)
        ]
        kept = [[spans[number] for number in numbers] for numbers in chosen.tolist()]
        return Scores(spans, mentions, kept, best.exp(), pairs)

    def cost(self, document: Document, labels: Findings, marker: Tensor, words: Tensor) -> Tensor:
        scores = self.scores(document, words)
        classes = span_classes(labels, scores.spans).to(words.device)
        total = functional.nll_loss(scores.mentions, classes, reduction="sum")
        for logits, roles in zip(scores.pairs, PAIRS, strict=True):
            links = torch.from_numpy(link_labels(labels, scores.kept, roles)).to(words.device)
            total = total + functional.cross_entropy(logits.flatten(0, 1), links.flatten(), reduction="sum")
        return total

    def find(self, document: Document, marker: Tensor, words: Tensor) -> Findings:
        scores = self.scores(document, words)
        pairs = [logits.softmax(2).cpu().numpy() for logits in scores.pairs]
        links = {roles: 1 - classes[..., 0] for roles, classes in zip(PAIRS, pairs, strict=True)}
        polarities = [classes[..., 1:].argmax(2) for classes in pairs[1:]]
        return read_links(scores.kept, list(scores.chances.cpu().numpy()), links, polarities)
