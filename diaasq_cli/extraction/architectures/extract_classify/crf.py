"""A linear-chain CRF over BIO tags for the three roles.

Shapes: P sequences of up to L words; K tags: outside, then each role's begin and inside.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from diaasq_cli.dialogue import ROLES
from diaasq_cli.extraction.document import Findings, WordSpan

TAGS = 1 + 2 * len(ROLES)
_FORBIDDEN = -1e4


def write_tags(labels: Findings, words: int) -> list[int]:
    """A word has one tag, so of spans that overlap, the first stays."""
    tags = [0] * words
    for role, spans in enumerate(labels.spans):
        for first, last in sorted(spans):
            if not any(tags[first : last + 1]):
                tags[first : last + 1] = [2 * role + 1, *[2 * role + 2] * (last - first)]
    return tags


def read_tags(tags: Sequence[int]) -> list[list[WordSpan]]:
    """Each role's spans."""
    spans: list[list[WordSpan]] = [[] for _ in ROLES]
    for word, tag in enumerate(tags):
        if tag:
            own = spans[(tag - 1) // 2]
            own.append((word if tag % 2 else own.pop()[0], word))
    return spans


class Crf(nn.Module):
    """A sequence starts as if after an outside tag. An inside tag can only continue a span of its role."""

    def __init__(self) -> None:
        super().__init__()
        self.learnt = nn.Parameter(torch.zeros(TAGS, TAGS))
        self.ends = nn.Parameter(torch.zeros(TAGS))

    @property
    def transitions(self) -> Tensor:
        """[K, K], from the tag before to the tag after."""
        after = torch.arange(TAGS, device=self.learnt.device)
        before, inside = after[:, None], (after > 0) & (after % 2 == 0)
        return self.learnt.masked_fill(inside & (before != after) & (before != after - 1), _FORBIDDEN)

    def loss(self, emissions: Tensor, tags: Tensor, real: Tensor) -> Tensor:
        """The summed negative log-likelihood of tags [P, L], given [P, L, K] and which words are real."""
        transitions = self.transitions
        before = nn.functional.pad(tags, (1, -1))
        steps = emissions.gather(2, tags[..., None])[..., 0] + transitions[before, tags]
        right = (steps * real).sum() + self.ends[tags.gather(1, real.sum(1, keepdim=True) - 1)].sum()
        first, *rest = zip(emissions.unbind(1), real[..., None].unbind(1), strict=True)
        total = transitions[0] + first[0]
        for emission, going in rest:
            total = torch.where(going, (total[:, :, None] + transitions).logsumexp(1) + emission, total)
        return (total + self.ends).logsumexp(1).sum() - right

    def decode(self, emissions: Tensor, real: Tensor) -> Tensor:
        """The likeliest tags [P, L], by Viterbi's algorithm."""
        transitions, same = self.transitions, torch.arange(TAGS, device=real.device)
        total, pointers = transitions[0] + emissions[:, 0], []
        for word in range(1, real.shape[1]):
            best, source = (total[:, :, None] + transitions).max(1)
            total = torch.where(real[:, word, None], best + emissions[:, word], total)
            pointers.append(torch.where(real[:, word, None], source, same))
        tags = [(total + self.ends).argmax(1, keepdim=True)]
        for source in reversed(pointers):
            tags.append(source.gather(1, tags[-1]))
        return torch.cat(tags[::-1], dim=1)
