"""Extract, rewrite, and rerank the rewrites so that the summary repeats itself least."""

from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import torch

from diaasq_cli.summarization.architectures.abs_rl.network import ExtractAndRewrite
from diaasq_cli.summarization.architectures.abs_rl.recipe import SentenceSearch
from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.tokens import Token
from diaasq_cli.summarization.data.vocabulary import Vocabulary
from diaasq_cli.summarization.decoding.generation import Generated, batches, stop_symbols
from diaasq_cli.summarization.decoding.loaded import LoadedSummarizer
from diaasq_cli.summarization.decoding.search import beam_search
from diaasq_cli.summarization.decoding.wording import join_tokens, written_tokens

KEPT_COMBINATIONS = 100
"""Carried from one sentence to the next, so at beam 10 reranking is exact for up to three."""


class Rewrite(NamedTuple):
    """A sentence, and its score in the search."""

    tokens: list[Token]
    score: float


class _Combination(NamedTuple):
    repeats: int
    cost: float
    bigrams: frozenset[tuple[str, str]]
    rewrites: tuple[Rewrite, ...]


def rerank(beams: Sequence[Sequence[Rewrite]]) -> tuple[Rewrite, ...]:
    """One rewrite from each beam: those with the fewest repeated bigrams, and then the best scores."""
    kept = [_Combination(0, 0.0, frozenset(), ())]
    for beam in beams:
        grown = []
        for rewrite in beam:
            own = list(pairwise(token.key for token in rewrite.tokens))
            for repeats, cost, before, rewrites in kept:
                bigrams = before.union(own)
                repeats += len(before) + len(own) - len(bigrams)
                grown.append(_Combination(repeats, cost - rewrite.score, bigrams, (*rewrites, rewrite)))
        kept = sorted(grown, key=lambda combination: combination[:2])[:KEPT_COMBINATIONS]
    return kept[0].rewrites


@torch.inference_mode()
def rewrite_chosen(
    model: ExtractAndRewrite,
    vocabulary: Vocabulary,
    sources: Sequence[ModelInput],
    chosen: Sequence[Sequence[int]],
    search: SentenceSearch,
    beam: int,
) -> list[tuple[Rewrite, ...]]:
    """A sentence for each source's chosen utterances. The model must be in evaluation mode."""
    alone = [source.utterance(post) for source, posts in zip(sources, chosen, strict=True) for post in posts]
    beams, stops = {}, stop_symbols(vocabulary)
    for indices, batch in batches(model, vocabulary, alone, least_cost=5 * beam):
        spoken, (memory, _) = [alone[index].spoken for index in indices], model.encode(batch)
        found = beam_search(
            model, memory, search, beam=beam, spoken=spoken, stops=stops, diversity=search.diversity
        )
        for index, own in zip(indices, found, strict=True):
            beams[index] = [
                Rewrite(written_tokens(way, alone[index], vocabulary), score) for way, score in own
            ]
    ordered = (beams[index] for index in range(len(alone)))
    return [rerank(list(islice(ordered, len(posts)))) for posts in chosen]


@torch.inference_mode()
def summarize(
    model: ExtractAndRewrite,
    vocabulary: Vocabulary,
    sources: Sequence[ModelInput],
    search: SentenceSearch,
    beam: int,
) -> list[str]:
    """A summary of each source."""
    taken: dict[int, list[int]] = {}
    for indices, batch in batches(model, vocabulary, sources):
        taken.update(zip(indices, model.extractor.choose(model.extractor.encode(batch)), strict=True))
    chosen = [taken[index] for index in range(len(sources))]
    written = rewrite_chosen(model, vocabulary, sources, chosen, search, beam)
    return [" ".join(join_tokens(sentence.tokens) for sentence in own) for own in written]


class LoadedAbsRl(LoadedSummarizer):
    """Its search settings are for one sentence."""

    decoding = SentenceSearch

    def generate(self, sources: Sequence[ModelInput]) -> list[Generated]:
        texts = summarize(self.network, self.vocabulary, sources, self.search, self.beam)
        return [Generated(text, []) for text in texts]
