"""A small sentence encoder, with which the report finds phrases of like meaning."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from diaasq_cli import collector
from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.loading import load_encoder
from diaasq_cli.backbones.pieces import Pieces
from diaasq_cli.backbones.precision import fastest_precision
from diaasq_cli.nn.lanes import in_lanes

PIECES_AT_ONCE = 512
LONGEST = 32
"""A phrase is placed by this many of its pieces."""


def _batches(pieces: Pieces, phrases: Sequence[str]) -> Iterator[tuple[Tensor, Tensor]]:
    """Phrases of one length: their places among all, and their ids."""
    by_length: dict[int, dict[int, list[int]]] = defaultdict(dict)
    for index, phrase in enumerate(phrases):
        words = phrase.encode("utf-8", "ignore").decode().split()  # the tokenizer refuses half an emoji
        ids = [pieces.first, *islice(chain.from_iterable(map(pieces.of, words)), LONGEST), pieces.separator]
        by_length[len(ids)][index] = ids
    for length, alike in by_length.items():
        size = PIECES_AT_ONCE // length
        places, rows = torch.tensor(list(alike)), torch.tensor(list(alike.values()))
        yield from zip(places.split(size), rows.split(size), strict=True)


@torch.inference_mode()
def encode_phrases(name: str, phrases: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector for each phrase: the mean of its states."""
    cpu, files = torch.device("cpu"), EncoderFiles.find(name)
    batches = list(_batches(Pieces(files), phrases))
    gc.collect()  # a multilingual tokenizer holds 290 MB, in a cycle with its cache
    collector.release()
    encoder = load_encoder(files, {}, fastest_precision(cpu), cpu)
    vectors = torch.empty(len(phrases), encoder.width)

    @torch.inference_mode()
    def encode(batch: tuple[Tensor, Tensor]) -> None:
        places, ids = batch
        rows, length = ids.shape
        everything = torch.ones(rows, length, length, dtype=torch.bool)
        states = encoder(ids, torch.arange(length).expand_as(ids), everything)
        vectors[places] = functional.normalize(states.float().mean(dim=1))

    in_lanes(encode, batches, cpu)
    return vectors.numpy()
