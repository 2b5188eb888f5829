"""The BiLSTM node encoder (D-HGN, section 3.1).

Shapes: W words, N nodes, R runs of words, D the encoder's width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.nn.dropout import Dropout
from diaasq_cli.summarization.data.batch import Runs, TensorBatch


class NodeEncoder(nn.Module):
    """Each direction is its own LSTM over right-padded runs, which is faster than packing on any device."""

    def __init__(self, *, word_width: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        inputs = [word_width] + [width] * (layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(size, width // 2, batch_first=True) for size in inputs)
        self.backwards = nn.ModuleList(nn.LSTM(size, width // 2, batch_first=True) for size in inputs)
        self.dropout = Dropout(dropout)

    def read(self, vectors: Tensor, runs: Runs) -> Tensor:
        """The states [R * length, D] of runs of these vectors, which may stand for words or utterances."""

        def mirrored(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, runs.mirror).view(states.shape)

        states = functional.embedding(runs.words, vectors)  # [R, length, word width]
        for layer, (forwards, backwards) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            inputs = self.dropout(states)
            outputs = torch.cat([forwards(inputs)[0], mirrored(backwards(mirrored(inputs))[0])], dim=-1)
            states = states + outputs if layer else outputs
        return states.flatten(0, 1)

    def forward(self, vectors: Tensor, batch: TensorBatch) -> tuple[Tensor, Tensor]:
        """Word states [W, D], and node states [N, D]: each direction's state where it leaves the node."""
        words = torch.cat([self.read(vectors, runs) for runs in batch.runs]).index_select(0, batch.slots)
        forwards, backwards = words.chunk(2, dim=-1)
        first, last = batch.node_ends
        return words, torch.cat([forwards.index_select(0, last), backwards.index_select(0, first)], dim=-1)
