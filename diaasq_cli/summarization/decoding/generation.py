"""Run the model over sources, in batches of like size."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from diaasq_cli.nn.batching import by_length
from diaasq_cli.summarization.architectures.pointer import PointerNetwork
from diaasq_cli.summarization.architectures.word_network import WordNetwork
from diaasq_cli.summarization.data.batch import Example, TensorBatch, collate
from diaasq_cli.summarization.data.graph import KNOW_BY
from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.vocabulary import Vocabulary
from diaasq_cli.summarization.decoding.search import beam_search
from diaasq_cli.summarization.decoding.wording import write_summary
from diaasq_cli.summarization.recipe import Search

_CPU_WORDS, _GPU_WORDS = 6_000, 150_000
"""Padded source words in a batch."""
_LEAST_COST = 100
"""Searching for even the shortest dialogue's summary costs as much as this many words."""


class Generated(NamedTuple):
    """A summary, and for each of its source's concepts the attention from each utterance that it joins."""

    text: str
    attention: list[list[float]]


def batches(
    model: WordNetwork, vocabulary: Vocabulary, sources: Sequence[ModelInput], least_cost: int = _LEAST_COST
) -> Iterator[tuple[list[int], TensorBatch]]:
    """Batches on the model's device, each after the indexes of its sources."""
    examples = [Example.of(source, vocabulary, model.recipe.layout.joined) for source in sources]
    lengths = [max(len(example), least_cost) for example in examples]
    for indices in by_length(lengths, _GPU_WORDS if model.device.type == "cuda" else _CPU_WORDS):
        yield indices, collate([examples[index] for index in indices], model.device)


def stop_symbols(vocabulary: Vocabulary) -> list[int]:
    """The full stop and the comma, which a repeated trigram may hold."""
    return [vocabulary.ids[mark] for mark in ".," if vocabulary.ids.get(mark, 1e9) < vocabulary.generated]


@torch.inference_mode()
def generate(
    model: PointerNetwork,
    vocabulary: Vocabulary,
    sources: Sequence[ModelInput],
    search: Search,
    beam: int,
) -> list[Generated]:
    """Summarise each source. The model must be in evaluation mode."""
    results, stops = {}, stop_symbols(vocabulary)
    for indices, batch in batches(model, vocabulary, sources):
        memory, weights = model.encode(batch)
        spoken = [sources[index].spoken for index in indices]
        found = beam_search(model, memory, search, beam=beam, spoken=spoken, stops=stops)
        known = iter(weights[batch.edges.kind == KNOW_BY].tolist())
        for index, (best, *_) in zip(indices, found, strict=True):
            attention = [[next(known) for _ in concept.utterances] for concept in sources[index].concepts]
            results[index] = Generated(write_summary(best.symbols, sources[index], vocabulary), attention)
    return [results[index] for index in range(len(sources))]
