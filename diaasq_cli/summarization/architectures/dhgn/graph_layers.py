"""The heterogeneous graph transformer with message fusion (D-HGN, section 3.2), and its three variants.

Every layer maps node states [N, D] to new ones and to the weight [E, H] of each edge's message.

Shapes: N nodes, E edges, R edge types, H heads, D width, d = D / H.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.nn.dropout import Dropout
from diaasq_cli.nn.message_passing import Edges, edge_softmax, weighted_sum
from diaasq_cli.summarization.data.graph import EDGE_TYPES, NODE_TYPES, SPEAK_BY

RELATIONS = len(EDGE_TYPES)


class TypedLinear(nn.Module):
    """A linear layer for each node type. One product and a gather are cheaper than three small products."""

    def __init__(self, inputs: int, outputs: int, *, types: int = len(NODE_TYPES)) -> None:
        super().__init__()
        self.types = types
        self.linear = nn.Linear(inputs, types * outputs)

    def forward(self, states: Tensor, kinds: Tensor) -> Tensor:
        """States [N, inputs] of types [N] to [N, outputs]."""
        every = self.linear(states).view(len(states), self.types, -1)
        return every.gather(1, (kinds % self.types).view(-1, 1, 1).expand(-1, 1, every.shape[2])).squeeze(1)


def attend(edges: Edges, scores: Tensor, fusion: bool) -> Tensor:
    """Normalise scores [E, H]. With message fusion a speaker stays out of the softmax and weighs 1."""
    if not fusion:
        return edge_softmax(edges, scores)
    spoken = (edges.kind == SPEAK_BY)[:, None]
    return edge_softmax(edges, scores.masked_fill(spoken, -1e4)).masked_fill(spoken, 1.0)


def _by_relation(edges: Edges, weights: Tensor, relations: int = RELATIONS) -> Tensor:
    """Weights [E, H] as [E, R * H], zero outside each edge's own type."""
    own = edges.kind[:, None] == torch.arange(relations, device=weights.device)
    return (own[:, :, None] * weights[:, None]).flatten(1)


def _mean_weights(edges: Edges, groups: Tensor) -> Tensor:
    """One over the size of each edge's group [E], which is a number below R * N."""
    ones = torch.ones_like(groups, dtype=torch.float)
    return 1 / ones.new_zeros(RELATIONS * edges.destinations).index_add(0, groups, ones)[groups, None]


class HeterogeneousLayer(nn.Module):
    """Mutual attention, message passing and target-specific aggregation (Hu et al., 2020)."""

    def __init__(
        self, *, width: int, heads: int, fusion: bool, dropout: float, relations: int = RELATIONS
    ) -> None:
        super().__init__()
        self.heads, self.fusion, self.relations = heads, fusion, relations
        size = width // heads
        self.key_query_value = TypedLinear(width, 3 * width)
        self.attention_matrix = nn.Parameter(torch.randn(relations, heads, size, size) * size**-0.5)
        self.message_matrix = nn.Parameter(torch.randn(relations, heads, size, size) * size**-0.5)
        self.prior = nn.Parameter(torch.ones(relations, heads))
        self.output = TypedLinear(width, width)
        self.gate = nn.Parameter(torch.zeros(len(NODE_TYPES), 1))
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, kinds: Tensor, edges: Edges) -> tuple[Tensor, Tensor]:
        nodes = len(states)
        keys, queries, values = self.key_query_value(states, kinds).view(nodes, 3, self.heads, -1).unbind(1)
        matrices = self.attention_matrix * self.prior[..., None, None] * keys.shape[-1] ** -0.5
        keys = torch.einsum("nhd,rhde->nrhe", keys, matrices).flatten(0, 1)  # [N * R, H, d]
        keys = keys.index_select(0, edges.source * self.relations + edges.kind)  # [E, H, d]
        weights = attend(edges, (keys * queries.index_select(0, edges.destination)).sum(-1), self.fusion)
        messages = torch.einsum("nhd,rhde->nrhe", values, self.message_matrix).flatten(1, 2)  # [N, R * H, d]
        received = weighted_sum(edges, messages, _by_relation(edges, weights, self.relations))
        received = received.view(nodes, self.relations, -1)
        update = self.dropout(self.output(functional.gelu(received.sum(1)), kinds))
        return torch.lerp(states.float(), update.float(), self.gate.sigmoid().index_select(0, kinds)), weights


class AttentionLayer(nn.Module):
    """D-GAT: graph attention (Veličković et al., 2018) that ignores types, apart from message fusion."""

    def __init__(self, *, width: int, heads: int, fusion: bool, dropout: float) -> None:
        super().__init__()
        self.heads, self.fusion = heads, fusion
        self.value = nn.Linear(width, width, bias=False)
        self.attention = nn.Parameter(torch.randn(2, 1, heads, width // heads) * (width // heads) ** -0.5)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, kinds: Tensor, edges: Edges) -> tuple[Tensor, Tensor]:
        values = self.value(states).view(len(states), self.heads, -1)  # [N, H, d]
        sending, receiving = (values * self.attention).sum(-1)  # [N, H] each
        scores = functional.leaky_relu(sending[edges.source] + receiving[edges.destination], 0.2)
        weights = attend(edges, scores, self.fusion)
        return states + self.dropout(functional.elu(weighted_sum(edges, values, weights).flatten(1))), weights


class ConvolutionLayer(nn.Module):
    """D-GCN: a convolution with self loops and symmetric normalisation (Kipf and Welling, 2017)."""

    def __init__(self, *, width: int, dropout: float) -> None:
        super().__init__()
        self.value = nn.Linear(width, width)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, kinds: Tensor, edges: Edges) -> tuple[Tensor, Tensor]:
        ones = states.new_ones(len(edges.kind), 1)
        scale = states.new_ones(len(states), 1).index_add(0, edges.destination, ones).rsqrt()  # [N, 1]
        weights = scale[edges.source] * scale[edges.destination]
        received = weighted_sum(edges, states[:, None], weights)[:, 0] + states * scale**2
        return states + self.dropout(self.value(received).relu()), weights


class RelationalLayer(nn.Module):
    """D-RGCN: a mean and a matrix for each edge type, and one for the node (Schlichtkrull et al., 2018)."""

    def __init__(self, *, width: int, dropout: float) -> None:
        super().__init__()
        self.value = nn.Linear(width, RELATIONS * width, bias=False)
        self.own = nn.Linear(width, width)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, kinds: Tensor, edges: Edges) -> tuple[Tensor, Tensor]:
        weights = _mean_weights(edges, edges.destination * RELATIONS + edges.kind)
        values = self.value(states).view(len(states), RELATIONS, -1)
        received = weighted_sum(edges, values, _by_relation(edges, weights)).sum(1)
        return states + self.dropout((received + self.own(states)).relu()), weights
