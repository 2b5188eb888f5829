"""The extractor agent and its critic (sections 2.1 and 3.2).

An *action* is `STOP`, or 1 plus an utterance's number. Rows of actions are padded with `NO_SYMBOL`.

Shapes: B dialogues, C actions to choose from, T steps, W words in all, N utterances in all, D width.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.summarization.architectures.abs_rl.recipe import AbsRlRecipe
from diaasq_cli.summarization.architectures.decoders import NEVER
from diaasq_cli.summarization.architectures.node_encoder import NodeEncoder
from diaasq_cli.summarization.architectures.word_network import WordNetwork
from diaasq_cli.summarization.data.batch import NO_SYMBOL, TensorBatch, padded
from diaasq_cli.summarization.data.vocabulary import Vocabulary

STOP = 0
WINDOWS = (3, 4, 5)
State = tuple[Tensor, Tensor] | None


class Choices(NamedTuple):
    """A vector for each action."""

    states: Tensor  # [B, C, D]
    padding: Tensor  # [B, 1, C]: 0 for an action and NEVER for none

    def taken(self, actions: Tensor) -> Tensor:
        """The vectors [B, T, D] of actions [B, T]."""
        return self.states.take_along_dim(actions.clamp(min=0)[..., None], dim=1)

    def before(self, actions: Tensor) -> Tensor:
        """The same a step later, so that each step reads the last action. The first reads zeros."""
        return functional.pad(self.taken(actions[:, :-1]), (0, 0, 1, 0))


class AdditiveScores(nn.Module):
    """v tanh(W_1 h_j + W_2 q)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.key, self.query = nn.Linear(width, width, bias=False), nn.Linear(width, width)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, queries: Tensor, choices: Choices) -> tuple[Tensor, Tensor]:
        """The scores [B, T, C] for queries [B, T, D], and the keys [B, C, D]."""
        keys = self.key(choices.states)
        scores = self.score((keys[:, None] + self.query(queries)[:, :, None]).tanh()).squeeze(-1)
        return scores + choices.padding, keys


class Glimpse(nn.Module):
    """An LSTM over the actions so far, and a first hop of attention. Actor and critic have one each."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.attention = AdditiveScores(width)

    def forward(self, previous: Tensor, choices: Choices, state: State = None) -> tuple[Tensor, State]:
        outputs, state = self.lstm(previous, state)
        scores, keys = self.attention(outputs, choices)
        return outputs + scores.softmax(-1) @ keys, state


class Extractor(WordNetwork):
    """A pointer network over utterances. It takes each at most once, and at least one."""

    def __init__(self, recipe: AbsRlRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        width, features = recipe.width, len(WINDOWS) * recipe.filters
        self.filters = nn.ModuleList(nn.Conv1d(recipe.word_width, recipe.filters, size) for size in WINDOWS)
        self.encoder = NodeEncoder(word_width=features, width=width, layers=1, dropout=recipe.dropout)
        self.stop = nn.Parameter(torch.randn(width) * 0.1)
        self.actor, self.pointer = Glimpse(width), AdditiveScores(width)
        self.critic, self.value = Glimpse(width), nn.Linear(width, 1)
        self.draw_vectors()

    def _convolve(self, batch: TensorBatch) -> Tensor:
        """Each filter's maximum in each utterance [N, any]. They lie end to end, with gaps between them."""
        vectors, gap, nodes = self.dropout(self.embed(batch)), max(WINDOWS) - 1, len(batch.node_kinds)
        places = torch.arange(len(vectors), device=vectors.device) + gap * batch.word_nodes
        line = vectors.new_zeros(len(vectors) + gap * nodes, vectors.shape[1]).index_copy(0, places, vectors)
        found = torch.cat([own(line.T).T.index_select(0, places) for own in self.filters], dim=1)  # [W, any]
        owners = batch.word_nodes[:, None].expand_as(found)
        return found.new_zeros(nodes, found.shape[1]).scatter_reduce(0, owners, found, "amax")  # 0: a ReLU

    def encode(self, batch: TensorBatch) -> Choices:
        """The stop's learned vector, then each utterance in its context."""
        runs, real = batch.node_runs()
        states = self.encoder.read(self._convolve(batch), runs).view(*real.shape, -1)
        states = torch.cat([self.stop.expand(len(states), 1, -1), states], dim=1)
        return Choices(states, functional.pad(~real * NEVER, (1, 0))[:, None])

    def actions(self, chosen: Sequence[Sequence[int]]) -> Tensor:
        """The actions [B, T] that take these utterances and then stop."""
        rows = [np.array([*(post + 1 for post in posts), STOP]) for posts in chosen]
        return torch.from_numpy(padded(rows)).to(self.device)

    def log_chances(self, choices: Choices, actions: Tensor) -> Tensor:
        """The log-probability of each action that is not padding, row after row."""
        scores, _ = self.pointer(self.actor(choices.before(actions), choices)[0], choices)
        own = functional.one_hot(actions.clamp(min=0), scores.shape[2])
        barred = own.cumsum(1) > own
        barred[:, 0, STOP] = True
        return (scores.masked_fill(barred, NEVER).log_softmax(-1) * own).sum(-1)[actions != NO_SYMBOL]

    @torch.no_grad()
    def choose(self, choices: Choices, *, sample: bool = False) -> list[list[int]]:
        """Each dialogue's utterances in the order that they are taken: the likeliest, or drawn by chance."""
        previous, state = torch.zeros_like(choices.states[:, :1]), None
        steps: list[Tensor] = []
        barred = torch.zeros_like(choices.padding[:, 0], dtype=torch.bool)  # [B, C]
        going = torch.ones_like(barred[:, STOP])
        while going.any():
            barred[:, STOP] = not steps
            glimpse, state = self.actor(previous, choices, state)
            scores = self.pointer(glimpse, choices)[0][:, 0].masked_fill(barred, NEVER)
            action = scores.softmax(-1).multinomial(1) if sample else scores.argmax(-1, keepdim=True)
            steps.append(action * going[:, None])
            going = steps[-1][:, 0] != STOP
            barred.scatter_(1, action, True)
            previous = choices.taken(action)
        return [[action - 1 for action in row if action != STOP] for row in torch.cat(steps, 1).tolist()]

    def policy_loss(self, choices: Choices, actions: Tensor, returns: Tensor) -> Tensor:
        """Advantage actor-critic, from each action's return. The critic does not train the encoder."""
        returns = (returns - returns.mean()) / (returns.std() + 1e-6)
        fixed = choices._replace(states=choices.states.detach())
        values = self.value(self.critic(fixed.before(actions), fixed)[0]).squeeze(-1)[actions != NO_SYMBOL]
        advantages = returns - values
        return (advantages.square() - advantages.detach() * self.log_chances(choices, actions)).mean()
