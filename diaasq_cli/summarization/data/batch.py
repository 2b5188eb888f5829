"""Number a source once, and collate many with a few array operations.

Shapes: B dialogues, W words in all, L words in the longest dialogue, N nodes, T steps, G generated words.

A *symbol* is what the decoder writes: a generated word's id, or else G plus the word's first place in the
source. Equal words have equal symbols, so their copy probabilities add up (See et al., 2017).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from diaasq_cli.nn.message_passing import Edges, batch_edges
from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.tokens import Token, name_key
from diaasq_cli.summarization.data.vocabulary import END, UNKNOWN, Vocabulary

Integers = NDArray[np.int64]
SHAPES, SPEAKER_MARKS, POSITIONS = 4, 8, 64
MARKS = SHAPES + SPEAKER_MARKS
NO_SYMBOL = -1
_JOINED_BANDS, _APART_BANDS = (6,), (6, 12, 24, 48)
"""Runs are padded in groups that end at these lengths. A batch's dialogues are alike; utterances are not."""


def _mark(token: Token) -> int:
    """What a word's vector cannot tell: lower-case, capitalised, a number, other, or which speaker."""
    if token.speaker >= 0:
        return SHAPES + token.speaker % SPEAKER_MARKS
    first = token.text[:1]
    return 0 if first.islower() else 1 if first.isupper() else 2 if first.isdigit() else 3


@dataclass(frozen=True)
class Example:
    """A source as arrays."""

    words: Integers  # [3, L]: id, mark, symbol
    nodes: Integers  # [3, N]: size, type, position
    runs: Integers
    """The lengths of the stretches of words that the node encoder reads on their own."""
    joined: bool
    edges: Edges
    spoken: int
    targets: tuple[Integers, ...]
    """The symbols of each reference summary, ending in `END`."""

    @classmethod
    def of(
        cls,
        source: ModelInput,
        vocabulary: Vocabulary,
        joined: bool,
        summaries: Sequence[Sequence[Token]] = (),
    ) -> "Example":
        """Utterances have positions from 1, squeezed together if there are too many; other nodes have 0."""
        ids, generated = vocabulary.ids, vocabulary.generated
        symbols: dict[str, int] = {}
        rows = []
        for place, token in enumerate(source.tokens):
            known = ids.get(token.key if token.speaker < 0 else name_key(token.text), UNKNOWN)
            writable = UNKNOWN < known < generated and token.speaker < 0
            symbol = symbols.setdefault(token.key, known if writable else generated + place)
            rows.append((known, _mark(token), symbol))

        def target(token: Token) -> int:
            known = ids.get(token.key, UNKNOWN)
            return symbols.get(token.key, known if known < generated else UNKNOWN)

        posts, nodes = source.utterances, len(source.sizes)
        positions = [1 + post * (POSITIONS - 1) // max(posts, POSITIONS - 1) for post in range(posts)]
        return cls(
            np.array(rows, dtype=np.int64).T,
            np.array([source.sizes, source.kinds, positions + [0] * (nodes - posts)], dtype=np.int64),
            np.array([source.spoken, *source.sizes[posts:]] if joined else source.sizes, dtype=np.int64),
            joined,
            Edges.of(source.edges, nodes),
            source.spoken,
            tuple(np.array([*map(target, summary), END], dtype=np.int64) for summary in summaries),
        )

    def __len__(self) -> int:
        return int(self.words.shape[1])


class Runs(NamedTuple):
    """Runs of like length, padded on the right."""

    words: Tensor  # [R, length]: places among the W words
    mirror: Tensor  # [R * length]: a permutation that reverses every run in place, and is its own inverse


class TensorBatch(NamedTuple):
    """Examples on a device."""

    words: Tensor  # [W]
    marks: Tensor  # [W]
    word_nodes: Tensor  # [W]
    runs: list[Runs]
    slots: Tensor  # [W]: each word's place among the padded runs, laid end to end
    node_kinds: Tensor  # [N]
    node_positions: Tensor  # [N]
    node_ends: Tensor  # [2, N]: first and last word
    edges: Edges
    places: Tensor  # [B, L]: each dialogue's words among the W
    symbols: Tensor  # [B, L], padded with NO_SYMBOL

    def node_runs(self) -> tuple[Runs, Tensor]:
        """Each dialogue's nodes as a run among the N, and which places [B, most nodes] are not padding."""
        firsts = self.word_nodes[self.places[:, :1]]
        counts = self.word_nodes[self.places.amax(1, keepdim=True)] + 1 - firsts
        steps = torch.arange(int(counts.max()), device=counts.device)
        real = steps < counts
        starts = len(steps) * torch.arange(len(counts), device=counts.device)[:, None]
        mirror = starts + torch.where(real, counts - 1 - steps, steps)
        return Runs((firsts + steps) * real, mirror.flatten()), real


def padded(rows: Sequence[Integers]) -> Integers:
    """Rows of symbols as one array."""
    table = np.full((len(rows), max(map(len, rows))), NO_SYMBOL, dtype=np.int64)
    for place, row in enumerate(rows):
        table[place, : len(row)] = row
    return table


def _to_device(arrays: Sequence[Integers], device: torch.device) -> list[Tensor]:
    """Move arrays in one transfer."""
    flat = torch.from_numpy(np.concatenate([array.ravel() for array in arrays])).to(device)
    parts = flat.split([array.size for array in arrays])
    return [part.view(array.shape) for part, array in zip(parts, arrays, strict=True)]


def _spread(starts: Integers, lengths: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """The places of stretches of words, a row each, and which of them are not padding."""
    steps = np.arange(lengths.max())
    real = steps < lengths[:, None]
    return (starts[:, None] + steps) * real, real


def collate(examples: Sequence[Example], device: torch.device, *, dgl: bool = False) -> TensorBatch:
    """Join examples. With `dgl`, DGL batches the graphs and passes their messages."""
    words, marks, symbols = np.concatenate([example.words for example in examples], axis=1)
    sizes, kinds, positions = np.concatenate([example.nodes for example in examples], axis=1)
    lengths = np.array([len(example) for example in examples])
    places, real = _spread(lengths.cumsum() - lengths, lengths)
    ends = np.stack([sizes.cumsum() - sizes, sizes.cumsum() - 1])
    word_nodes = np.repeat(np.arange(len(sizes)), sizes)

    runs = np.concatenate([example.runs for example in examples])
    slots, used, groups = np.empty_like(words), 0, []
    bands = np.searchsorted(_JOINED_BANDS if examples[0].joined else _APART_BANDS, runs)
    for chosen in bands == np.unique(bands)[:, None]:
        table, filled = _spread((runs.cumsum() - runs)[chosen], runs[chosen])
        cells = np.arange(table.size).reshape(table.shape)
        mirror = np.where(filled, 2 * cells[:, :1] + runs[chosen, None] - 1 - cells, cells)
        slots[table[filled]] = used + cells[filled]
        used += table.size
        groups += [table, mirror.ravel()]

    symbols = np.where(real, symbols[places], NO_SYMBOL)
    moved = _to_device(
        [words, marks, word_nodes, slots, kinds, positions, ends, places, symbols, *groups], device
    )
    return TensorBatch(
        words=moved[0],
        marks=moved[1],
        word_nodes=moved[2],
        slots=moved[3],
        node_kinds=moved[4],
        node_positions=moved[5],
        node_ends=moved[6],
        places=moved[7],
        symbols=moved[8],
        runs=list(map(Runs, moved[9::2], moved[10::2])),
        edges=batch_edges([example.edges for example in examples], dgl=dgl).to(device),
    )
