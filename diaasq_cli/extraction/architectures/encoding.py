"""The encoder reads each utterance alone and each thread (Eq. 1 to 3 of Triple GNNs), or one flat text.

Shapes: N words and P posts over the whole batch; M places of a word in a thread; R rows of L pieces;
H the encoder's width.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from diaasq_cli.backbones.encoder import Encoder
from diaasq_cli.backbones.pieces import Pieces
from diaasq_cli.extraction.architectures.layout import PAD_TO
from diaasq_cli.extraction.document import Document

SHARED_ROW = 512
"""Texts share a row only within BERT's position table: past it, the encoder squeezes the row's positions."""
PIECES_AT_ONCE = 8192


class Encoded(NamedTuple):
    """What the rest of the model reads."""

    posts: Tensor  # [P, H], the first piece of each utterance
    in_utterance: Tensor  # [N, H], h of Eq. 1
    in_thread: Tensor  # [N, H], G; a word that is in several threads has the mean of its states


class Text(NamedTuple):
    """Eq. 2 for one or more posts: [CLS], then each post's pieces and a [SEP]."""

    ids: list[int]
    words: list[tuple[int, int, int]]
    """Each word's number in the batch, and its first and last piece in `ids`."""


def _text(document: Document, posts: Sequence[int], first_word: int, pieces: Pieces) -> Text:
    ids, words = [pieces.first], []
    for post in posts:
        for word in range(document.bounds[post], document.bounds[post + 1]):
            first = len(ids)
            ids += pieces.of(document.words[word])
            words.append((first_word + word, first, len(ids) - 1))
        ids.append(pieces.separator)
    return Text(ids, words)


def texts_of(documents: Sequence[Document], pieces: Pieces) -> tuple[list[Text], list[Text]]:
    """Every utterance, and every thread from a root to a leaf (Eq. 3)."""
    utterances, threads, first_word = [], [], 0
    for document in documents:
        utterances += [_text(document, [post], first_word, pieces) for post in range(len(document.parents))]
        threads += [_text(document, thread, first_word, pieces) for thread in document.tree.threads()]
        first_word += len(document.words)
    return utterances, threads


def _pack(sizes: Sequence[int], length: int) -> tuple[list[int], int]:
    """Fit texts into rows, longest first. Gives their starts in the flattened rows, and the row count."""
    starts, used, room = [0] * len(sizes), list[int](), min(length, SHARED_ROW)
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        row = next((row for row, taken in enumerate(used) if taken + sizes[index] <= room), len(used))
        if row == len(used):
            used.append(0)
        starts[index] = row * length + used[row]
        used[row] += sizes[index]
    return starts, len(used)


def _read(encoder: Encoder, texts: Sequence[Text], device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Each text's first piece [texts, H], the states of all their words [M, H], and those words' numbers.

    Short texts share a row instead of being padded. Each has its own positions and attends only to itself,
    so its states are those of a pass of its own.
    """
    length = max(len(text.ids) for text in texts)
    length += -length % PAD_TO
    starts, rows = _pack([len(text.ids) for text in texts], length)

    by_piece = np.zeros((3, rows * length), dtype=np.int64)  # id, position, text; padding is text 0
    by_piece[0] = encoder.pieces.separator
    for number, (text, start) in enumerate(zip(texts, starts, strict=True), 1):
        here = by_piece[:, start : start + len(text.ids)]
        here[0], here[1], here[2] = text.ids, range(len(text.ids)), number
    parts = (
        torch.from_numpy(by_piece).to(device).view(3, rows, length).split(PIECES_AT_ONCE // length or 1, 1)
    )
    states = torch.cat(
        [encoder(ids, positions, owner[:, :, None] == owner[:, None, :]) for ids, positions, owner in parts]
    ).flatten(0, 1)  # [R * L, H]

    by_word = np.array([word for text in texts for word in text.words])  # [M, 3]
    by_word[:, 1:] += np.repeat(starts, [len(text.words) for text in texts])[:, None]
    numbers, first, last = torch.from_numpy(by_word.T.copy()).to(device)
    words = (states.index_select(0, first) + states.index_select(0, last)) / 2
    return states.index_select(0, torch.tensor(starts, device=device)), words, numbers


def encode(encoder: Encoder, documents: Sequence[Document], device: torch.device) -> Encoded:
    """Encode every utterance and thread separately."""
    utterances, threads = texts_of(documents, encoder.pieces)
    markers, words, numbers = _read(encoder, utterances + threads, device)
    count = sum(len(document.words) for document in documents)
    in_utterance, copies, copy_of = words[:count], words[count:], numbers[count:]
    total = torch.zeros_like(in_utterance).index_add(0, copy_of, copies)
    threads_of_word = words.new_zeros(count).index_add(0, copy_of, words.new_ones(len(copies)))
    return Encoded(markers[: len(utterances)], in_utterance, total / threads_of_word[:, None])


def encode_utterances(encoder: Encoder, documents: Sequence[Document], device: torch.device) -> Tensor:
    """The states of the words [N, H], when each utterance is read alone."""
    return _read(encoder, texts_of(documents, encoder.pieces)[0], device)[1]


def encode_whole(
    encoder: Encoder, documents: Sequence[Document], device: torch.device
) -> tuple[Tensor, Tensor]:
    """Each document's first piece [documents, H] and the words [N, H], when it is read as one flat text."""
    firsts = accumulate((len(document.words) for document in documents), initial=0)
    texts = [
        _text(document, range(len(document.parents)), first, encoder.pieces)
        for document, first in zip(documents, firsts, strict=False)
    ]
    return _read(encoder, texts, device)[:2]
