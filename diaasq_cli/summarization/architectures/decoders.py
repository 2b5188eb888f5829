"""What a pointer decoder's core does, and D-HGN's two recurrent ones (section 3.3).

Shapes: B dialogues, K hypotheses for each, T steps, L source words, D width, X width of a word vector.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from diaasq_cli.nn.dropout import Dropout

NEVER = -1e4
"""A log-probability that counts as zero and stays finite in sums."""


class Memory(NamedTuple):
    """What the decoder attends to and copies from."""

    states: Tensor  # [B, L, D]
    keys: Tensor  # [B, L, any]
    vectors: Tensor  # [B, L, X]: what the decoder reads after copying a word
    symbols: Tensor  # [B, L]
    padding: Tensor  # [B, 1, L]: 0 for a word and NEVER for none
    whole: Tensor  # [B, D]: the dialogue as one vector


class Decoder(nn.Module, ABC):
    """It reads any number of steps from a state, so training and search call the same code."""

    key: nn.Linear
    """Makes the memory's keys from its states."""

    @abstractmethod
    def start(self, memory: Memory) -> Tensor:
        """The first state [any, B, any]."""

    @abstractmethod
    def forward(
        self, words: Tensor, copied: Tensor, memory: Memory, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Words [B * K, T, X] to features [B * K, T, 2D], log attention [B * K, T, L] and the next state.

        The attention is also the copy distribution. `copied` [B, K * T, L] averages over each word's places.
        """


class InputFeedingDecoder(Decoder):
    """The paper's: s_t = LSTM(x_{t-1}, c_{t-1}, s_{t-1}), with additive attention (Bahdanau et al., 2015)."""

    def __init__(self, *, word_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.cell = nn.LSTMCell(word_width + width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.query = nn.Linear(width, width)
        self.score = nn.Linear(width, 1, bias=False)
        self.dropout = Dropout(dropout)

    def start(self, memory: Memory) -> Tensor:
        """The first state [3, B, D]: hidden, cell and context."""
        return torch.stack([memory.whole, memory.whole, torch.zeros_like(memory.whole)])

    def forward(
        self, words: Tensor, copied: Tensor, memory: Memory, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        hidden, cell, context = state
        features, attention = [], []
        for word in words.unbind(1):
            hidden, cell = self.cell(self.dropout(torch.cat([word, context], dim=-1)), (hidden, cell))
            queries = self.query(hidden).view(len(memory.keys), -1, 1, hidden.shape[1])  # [B, K, 1, D]
            scores = self.score((memory.keys[:, None] + queries).tanh()).squeeze(-1)  # [B, K, L]
            weights = (scores + memory.padding).log_softmax(-1)
            context = (weights.exp() @ memory.states).flatten(0, 1)
            features.append(torch.cat([hidden, context], dim=-1))
            attention.append(weights.flatten(0, 1))
        return torch.stack(features, 1), torch.stack(attention, 1), torch.stack([hidden, cell, context])


class StackedDecoder(Decoder):
    """Two LSTMs with attention after each, so that training runs all steps at once.

    The second LSTM remembers earlier contexts, as input feeding does. The first also reads the source's
    states wherever the last word occurs in it (Gu et al., 2016), so it can copy a phrase of unknown words.
    """

    def __init__(self, *, word_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.lower = nn.LSTM(word_width + width, width, batch_first=True)
        self.upper = nn.LSTM(2 * width, width, batch_first=True)
        self.key = nn.Linear(width, 2 * width, bias=False)
        self.dropout = Dropout(dropout)

    def start(self, memory: Memory) -> Tensor:
        """The first state [4, B, D]: each LSTM's hidden and cell."""
        return memory.whole.repeat(4, 1, 1)

    def _attend(self, states: Tensor, keys: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        queries = states.reshape(len(keys), -1, states.shape[2])  # [B, K * T, D]
        weights = torch.baddbmm(memory.padding, queries, keys.mT, alpha=0.25).float().log_softmax(-1)
        return (weights.exp() @ memory.states).view(states.shape), weights.view(*states.shape[:2], -1)

    def forward(
        self, words: Tensor, copied: Tensor, memory: Memory, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        lower_keys, upper_keys = memory.keys.chunk(2, dim=-1)
        read = (copied @ memory.states).view(*words.shape[:2], -1)
        lower, lower_state = self.lower(self.dropout(torch.cat([words, read], -1)), (state[:1], state[1:2]))
        glimpse, _ = self._attend(lower, lower_keys, memory)
        upper, upper_state = self.upper(
            self.dropout(torch.cat([lower, glimpse], -1)), (state[2:3], state[3:])
        )
        upper = upper + lower
        context, attention = self._attend(upper, upper_keys, memory)
        return torch.cat([upper, context], -1), attention, torch.cat([*lower_state, *upper_state])
