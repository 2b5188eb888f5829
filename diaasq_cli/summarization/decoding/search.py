"""Beam search over many dialogues at once. A dialogue leaves the batch when its search is over.

Shapes: B dialogues still searching, K beam, T steps so far, L source words, G generated words.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from diaasq_cli.summarization.architectures.decoders import Memory
from diaasq_cli.summarization.architectures.pointer import PointerNetwork
from diaasq_cli.summarization.data.vocabulary import END, SPECIAL_WORDS, START
from diaasq_cli.summarization.recipe import Search


class Hypothesis(NamedTuple):
    """A finished summary. Its score is its log-probability after the search's penalties."""

    symbols: list[int]
    score: float


def _next_words(
    model: PointerNetwork, last: Tensor, memory: Memory, state: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Each symbol's probability [B, K, G + L], the attention [B, K, L], and the next state."""
    vocabulary, attention, switch, state = model.decode(last.reshape(-1, 1), memory, state)
    attention, generate = attention.exp().view(*last.shape, -1), switch.sigmoid().view(*last.shape, 1)
    chances = functional.pad(vocabulary.exp().view(*last.shape, -1) * generate, (0, attention.shape[2]))
    chances.scatter_add_(
        2, memory.symbols.clamp(min=0)[:, None].expand_as(attention), attention * (1 - generate)
    )
    return chances, attention, state


def _discourage_repeats(chances: Tensor, written: Tensor, stops: Tensor, penalty: float) -> None:
    """Forbid a doubled word, and a repeated trigram with none of `stops`. Charge for a repeated bigram."""
    chances.scatter_(2, written[..., -1:], 0)
    if written.shape[2] < 3:
        return
    same = written[..., :-1] == written[..., -1:]  # [B, K, T - 1]: the last word stood here too
    stop = torch.isin(written, stops)
    factors = torch.where(same, math.exp(-penalty), 1.0)
    trigram = same[..., 1:] & (written[..., :-2] == written[..., -2:-1])
    factors[..., 1:].masked_fill_(trigram & ~(stop[..., 2:] | stop[..., -1:] | stop[..., -2:-1]), 0)
    chances.scatter_reduce_(2, written[..., 1:], chances.gather(2, written[..., 1:]) * factors, "amin")


def _hypotheses(rows: list[list[int]], scores: list[float]) -> list[Hypothesis]:
    """The summaries that ended. If none could, there is an empty one."""
    found = [Hypothesis(row[: row.index(END)], score) for row, score in zip(rows, scores, strict=True)]
    return [own for own in found if own.score > -math.inf] or found[:1]


@torch.inference_mode()
def beam_search(
    model: PointerNetwork,
    memory: Memory,
    search: Search,
    *,
    beam: int,
    spoken: Sequence[int],
    stops: Sequence[int] = (),
    diversity: float = 0.0,
) -> list[list[Hypothesis]]:
    """Up to `beam` summaries of each dialogue, best first, given how many tokens it has.

    A search is over once `beam` summaries have ended and no open one scores better so far than the best.
    In the contest for the beam, a word pays `diversity` for each likelier sibling (Li et al., 2016).
    """
    device, size = memory.states.device, len(spoken)
    shortest = torch.tensor([max(1, min(search.min_length, int(n * search.min_share))) for n in spoken])
    shortest, marks = shortest.to(device), torch.tensor(stops, dtype=torch.long, device=device)
    results = torch.full((size, beam, search.max_length), END, device=device)
    best = torch.full((size, beam), -math.inf, device=device)
    final = best.clone()
    active, ended = torch.arange(size, device=device), torch.zeros_like(shortest)
    written = torch.full((size, 1, 1), START, device=device)  # [B, K, T + 1]
    scores = torch.zeros(size, 1, device=device)  # [B, K]
    coverage = torch.zeros_like(memory.padding)  # [B, K, L]
    state = model.decoder.start(memory)

    for step in range(search.max_length):
        chances, attention, state = _next_words(model, written[..., -1], memory, state)
        scores = scores - search.coverage_penalty * (attention - (1 - coverage).clamp(min=0)).relu().sum(-1)
        coverage = coverage + attention
        _discourage_repeats(chances, written, marks, search.repeat_penalty)
        endings = scores + chances[..., END].clamp(min=1e-30).log()  # [B, K]
        chances[..., : len(SPECIAL_WORDS)] = 0
        likeliest, symbols = chances.topk(min(beam, chances.shape[2]))  # [B, K, K]
        candidates = (scores[..., None] + likeliest.log()).flatten(1)
        ranks = torch.arange(candidates.shape[1], device=device) % symbols.shape[2]
        chosen = (candidates - diversity * ranks).topk(min(beam, candidates.shape[1])).indices
        scores = candidates.gather(1, chosen)
        parents = chosen // symbols.shape[2]  # [B, K]

        scale = (step + 1) ** search.length_penalty
        if step < search.max_length - 1:
            barred = (endings < scores.amin(1, keepdim=True)) | (shortest > step)[:, None]
            endings = endings.masked_fill(barred, -math.inf)
        ended = ended + endings.isfinite().sum(1)
        best, order = torch.cat([best, endings / scale], dim=1).sort(descending=True, stable=True)
        summaries = functional.pad(written[..., 1:], (0, search.max_length - step), value=END)
        summaries = torch.cat([results[active], summaries], dim=1)
        results[active] = summaries.take_along_dim(order[:, :beam, None], dim=1)
        final[active] = best = best[:, :beam]

        rows = ((ended < beam) | (scores.amax(1) / scale > best[:, 0])).nonzero()[:, 0]
        if not len(rows):
            break
        following = symbols.flatten(1).gather(1, chosen)[rows, :, None]
        origin = rows[:, None], parents[rows]
        state = state.unflatten(1, (len(active), -1))[:, origin[0], origin[1]].flatten(1, 2).contiguous()
        written, coverage = torch.cat([written[origin], following], dim=2), coverage[origin]
        if len(rows) < len(active):
            memory = Memory(*(part[rows] for part in memory))
            active, ended, shortest, best, scores = (x[rows] for x in (active, ended, shortest, best, scores))
    return [_hypotheses(*own) for own in zip(results.tolist(), final.tolist(), strict=True)]
