"""Beam search over T5, and the choice among the summaries that it finishes."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor

from diaasq_cli.backbones.t5 import T5, Memory
from diaasq_cli.summarization.architectures.dhgn_t5.recipe import Search


class Candidate(NamedTuple):
    """A summary, with the end mark unless it was cut off."""

    pieces: list[int]
    log_probability: float

    def score(self, length_penalty: float) -> float:
        """Longer ones are forgiven some of their improbability."""
        return float(self.log_probability / len(self.pieces) ** length_penalty)


def beam_search(t5: T5, memory: Memory, search: Search, banned: Tensor) -> list[list[Candidate]]:
    """Each text's candidates. It is done when it has a beam's worth, and none that grows is better."""
    beam, penalty = search.beam, search.length_penalty
    texts = list(range(len(memory.padding)))
    finished: list[list[Candidate]] = [[] for _ in texts]
    pieces = torch.full((len(texts), 1, 1), t5.start, device=t5.device)  # [B, K, T]
    totals = torch.zeros(len(texts), 1, device=t5.device)
    for length in range(1, search.max_length + 1):
        following = t5.step(memory, pieces[..., -1]).log_softmax(-1).index_fill_(1, banned, -torch.inf)
        if length == 1:
            following[:, t5.end] = -torch.inf
        (count, width), words = totals.shape, following.shape[1]
        following = following.view(count, width, words).add_(totals[..., None]).flatten(1)
        totals, best = following.topk(min(2 * beam, words))
        parents, ends = best // words, best % words == t5.end
        rows = torch.arange(count, device=t5.device)[:, None]
        pieces = torch.cat([pieces[rows, parents], best[..., None] % words], dim=2)
        for row, rank in (ends[:, :beam]).nonzero().tolist():
            finished[texts[row]].append(Candidate(pieces[row, rank, 1:].tolist(), totals[row, rank].item()))
        totals, growing = totals.masked_fill(ends, -torch.inf).topk(min(beam, words))
        pieces, parents = pieces[rows, growing], parents[rows, growing] + rows * width
        going = []
        for row, (text, total) in enumerate(zip(texts, totals[:, 0].tolist(), strict=True)):
            scores = [candidate.score(penalty) for candidate in finished[text]]
            if len(scores) < beam or total / length**penalty > max(scores):
                going.append(row)
            if length == search.max_length and not scores:
                finished[text].append(Candidate(pieces[row, 0, 1:].tolist(), total))
        if not going:
            break
        kept = torch.tensor(going, device=t5.device)
        memory.keep(kept, parents[kept].flatten())
        texts, pieces, totals = [texts[row] for row in going], pieces[kept], totals[kept]
    return finished


def choose(candidates: Sequence[Candidate], search: Search) -> Candidate:
    """The likeliest, with credit for the pieces and pairs of pieces that it shares with its rivals."""
    bags = [Counter([*own.pieces, *pairwise(own.pieces)]) for own in candidates]
    shared = [
        fmean(2 * (bag & other).total() / (bag.total() + other.total()) for other in bags) for bag in bags
    ]
    scored = zip(candidates, shared, strict=True)
    return max(scored, key=lambda pair: pair[0].score(search.length_penalty) + search.agreement * pair[1])[0]
