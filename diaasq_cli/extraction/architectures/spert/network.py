"""Two linear classifiers over max-pooled word states: one for spans, and one for pairs of the spans kept.

Shapes: W words in one document; H the encoder's width; S spans; I and J spans of two roles.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.backbones.encoder import Encoder
from diaasq_cli.dialogue import POLARITIES, ROLES
from diaasq_cli.extraction.architectures.flat import FlatNetwork, every_span, span_classes
from diaasq_cli.extraction.architectures.links import MOST_SPANS, OPINION, likeliest, link_labels, read_links
from diaasq_cli.extraction.architectures.spert.recipe import SpertRecipe
from diaasq_cli.extraction.document import LONGEST_SPAN, PAIRS, Document, Findings, WordSpan

WIDTH_EMBEDDING = 25


class MaxPool:
    """The maximum over any stretch of words [W, H], from two overlapping stretches of a power of two."""

    def __init__(self, words: Tensor) -> None:
        levels = [words]
        while (half := 1 << len(levels) - 1) * 2 <= len(words):
            levels.append(torch.maximum(levels[-1], levels[-1].roll(-half, 0)))
        self.table, self.words = torch.cat(levels), len(words)

    def __call__(self, first: Tensor, last: Tensor) -> Tensor:
        """[..., H] for the words from `first` to `last`. An empty stretch gives zeros."""
        real = last >= first
        first, last = first * real, last * real
        level = torch.frexp((last - first + 1).float()).exponent.long() - 1
        starts = level * self.words + first, level * self.words + last + 1 - 2**level
        return torch.maximum(*(functional.embedding(start, self.table) for start in starts)) * real[..., None]


class SpertNetwork(FlatNetwork):
    """A relation's type is its two roles and, with an opinion, the polarity. Each has a sigmoid."""

    recipe: SpertRecipe

    def __init__(self, encoder: Encoder, recipe: SpertRecipe) -> None:
        super().__init__(encoder, recipe)
        span = encoder.width + WIDTH_EMBEDDING
        self.widths = nn.Embedding(LONGEST_SPAN, WIDTH_EMBEDDING)
        self.entities = nn.Linear(span + encoder.width, 1 + len(ROLES))
        self.relations = nn.ModuleList(
            nn.Linear(2 * span + encoder.width, len(POLARITIES) if OPINION in roles else 1) for roles in PAIRS
        )
        with torch.no_grad():
            self.entities.bias[0] = 4.0  # most spans are no entity

    def _spans(self, pool: MaxPool, ends: Tensor) -> Tensor:
        first, last = ends.unbind(1)
        return torch.cat([pool(first, last), self.widths(last - first)], dim=1)

    def entity_logits(self, pool: MaxPool, marker: Tensor, spans: Sequence[WordSpan]) -> Tensor:
        """[S, 4], from each span's words, its width and the text's first piece."""
        states = self._spans(pool, self.tensor(spans))
        return self.entities(torch.cat([states, marker.expand(len(spans), -1)], dim=1))

    def relation_logits(self, pool: MaxPool, spans: Sequence[Sequence[WordSpan]]) -> list[Tensor]:
        """For each of `PAIRS`, [I, J, types], from both spans and the words between them."""
        ends = [self.tensor(own) for own in spans]
        states = [self._spans(pool, own) for own in ends]
        logits = []
        for layer, (i, j) in zip(self.relations, PAIRS, strict=True):
            first = torch.minimum(ends[i][:, 1:], ends[j][:, 1]) + 1
            between = pool(first, torch.maximum(ends[i][:, :1], ends[j][:, 0]) - 1)
            left, right = torch.broadcast_tensors(states[i][:, None], states[j])
            logits.append(layer(torch.cat([left, between, right], dim=2)))
        return logits

    def cost(self, document: Document, labels: Findings, marker: Tensor, words: Tensor) -> Tensor:
        """The labelled spans and a sample of others, then every pair of labelled spans."""
        pool, gold = MaxPool(words), [sorted(own) for own in labels.spans]
        labelled = {span for own in gold for span in own}
        others = [span for span in every_span(document, self.recipe.longest_span) if span not in labelled]
        drawn = torch.randperm(len(others))[: self.recipe.negative_spans * len(document.parents)]
        spans = sorted(labelled) + [others[number] for number in drawn.tolist()]
        classes = span_classes(labels, spans).to(words.device)
        total = functional.cross_entropy(self.entity_logits(pool, marker, spans), classes, reduction="sum")
        for logits, roles in zip(self.relation_logits(pool, gold), PAIRS, strict=True):
            links = torch.from_numpy(link_labels(labels, gold, roles))[..., None]
            types = (links == torch.arange(1, 1 + logits.shape[2])).to(logits)
            total = total + functional.binary_cross_entropy_with_logits(logits, types, reduction="sum")
        return total

    def find(self, document: Document, marker: Tensor, words: Tensor) -> Findings:
        pool, spans = MaxPool(words), every_span(document, self.recipe.longest_span)
        by_role = self.entity_logits(pool, marker, spans).softmax(1).T[1:].cpu().numpy()
        chosen = [likeliest(chances, MOST_SPANS)[:, 0] for chances in by_role]
        kept = [[spans[number] for number in numbers] for numbers in chosen]
        types = [logits.sigmoid().cpu().numpy() for logits in self.relation_logits(pool, kept)]
        return read_links(
            kept,
            [chances[numbers] for chances, numbers in zip(by_role, chosen, strict=True)],
            {roles: own.max(2) for roles, own in zip(PAIRS, types, strict=True)},
            [own.argmax(2) for own in types[1:]],
        )
