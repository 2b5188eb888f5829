"""T5 with D-HGN's graph layer between its encoder and its decoder.

Shapes: P pieces in all, N nodes, E edges, D the width of T5.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.precision import Precision
from diaasq_cli.backbones.projection import Projection
from diaasq_cli.backbones.t5 import T5
from diaasq_cli.nn.batching import by_length
from diaasq_cli.nn.lanes import in_lanes
from diaasq_cli.nn.message_passing import Edges, batch_edges
from diaasq_cli.summarization.architectures.dhgn.graph_layers import HeterogeneousLayer, TypedLinear
from diaasq_cli.summarization.architectures.dhgn_t5.passage import NO_NODE, RELATIONS, Passage
from diaasq_cli.summarization.architectures.dhgn_t5.recipe import AdapterRecipe, Search
from diaasq_cli.summarization.architectures.dhgn_t5.search import Candidate, beam_search
from diaasq_cli.summarization.data.graph import KNOW_BY

_CPU_PIECES, _GPU_PIECES, _BEAM_PIECES = 8_000, 30_000, 40
"""A batch's padded pieces. Each beam counts as some, since it keeps what it has written."""


class Found(NamedTuple):
    """The finished summaries of a passage, and the weight of each edge from a concept, in their order."""

    candidates: list[Candidate]
    attention: list[float]


class GraphAdapter(nn.Module):
    """A node is the mean of its pieces. After the graph layer, each piece takes in its node through a gate.

    The way back starts at zero, so an untrained adapter leaves T5 as it was.
    """

    def __init__(self, width: int, recipe: AdapterRecipe) -> None:
        super().__init__()
        narrow = recipe.graph_width
        self.into = TypedLinear(width, narrow)
        self.layer = HeterogeneousLayer(
            width=narrow, heads=recipe.graph_heads, fusion=True, dropout=recipe.dropout, relations=RELATIONS
        )
        self.back, self.gate = nn.Linear(narrow, width, bias=False), nn.Linear(width + narrow, 1)
        nn.init.zeros_(self.back.weight)

    def forward(self, states: Tensor, passages: Sequence[Passage], t5: T5) -> tuple[Tensor, Tensor]:
        """New states [P, D], and the weight of each edge from a concept."""
        device = states.device
        ends = list(accumulate(len(passage.kinds) for passage in passages))
        owners, named, spare = list[int](), list[tuple[int, list[int]]](), ends[-1]
        for passage, end in zip(passages, ends, strict=True):
            owners += [
                spare if node == NO_NODE else end - len(passage.kinds) + node for node in passage.nodes
            ]
            named += enumerate(passage.concepts, end - len(passage.concepts))
        nodes = torch.tensor(owners + [node for node, pieces in named for _ in pieces], device=device)
        members = torch.cat([states, t5.embed([pieces for _, pieces in named])]) if named else states
        members = functional.rms_norm(members, members.shape[1:])
        sums = members.new_zeros(spare + 1, members.shape[1]).index_add(0, nodes, members)
        means = sums / nodes.bincount(minlength=spare + 1).clamp(min=1)[:, None]

        kinds = torch.tensor([kind for passage in passages for kind in passage.kinds], device=device)
        graphs = [Edges.of(passage.edges, len(passage.kinds)) for passage in passages]
        edges = batch_edges(graphs, dgl=self.training and device.type == "cpu").to(device)
        updated, weights = self.layer(self.into(means[:spare], kinds).tanh(), kinds, edges)

        own = functional.pad(updated, (0, 0, 0, 1)).index_select(0, nodes[: len(states)])  # [P, narrow]
        gate = self.gate(torch.cat([members[: len(states)], own], dim=1)).sigmoid()
        size = states.detach().square().mean(1, keepdim=True).sqrt() * own.shape[1] ** -0.5
        return states + gate * size * self.back(own), weights[edges.kind == KNOW_BY].mean(1)


class GraphAdapterNetwork(nn.Module):
    """Its parameters are the graph layer and T5's low-rank adapter."""

    def __init__(
        self, files: EncoderFiles, recipe: AdapterRecipe, precision: Precision, device: torch.device
    ) -> None:
        super().__init__()
        self.t5 = T5(
            files,
            rank=recipe.adapter_rank,
            frozen_layers=recipe.frozen_layers,
            precision=precision,
            device=device,
        )
        self.graph = None if "graph" in recipe.without else GraphAdapter(self.t5.width, recipe)
        self.to(device)

    def encode(self, passages: Sequence[Passage]) -> tuple[Tensor, Tensor]:
        """The states [P, D] that the decoder reads, and the weight of each edge from a concept."""
        states = self.t5.encode([passage.pieces for passage in passages])
        return self.graph(states, passages, self.t5) if self.graph else (states, states.new_empty(0))

    def loss(self, passages: Sequence[Passage], targets: Sequence[Sequence[int]]) -> Tensor:
        """The sum over the passages of their mean loss for a piece."""
        logits = self.t5.teach(self.encode(passages)[0], [len(own.pieces) for own in passages], targets)
        wanted = torch.tensor([piece for target in targets for piece in target], device=logits.device)
        losses = functional.cross_entropy(logits, wanted, reduction="none")
        return torch.stack([own.mean() for own in losses.split([len(target) for target in targets])]).sum()

    def search(self, passages: Sequence[Passage], search: Search, banned: Sequence[int]) -> list[Found]:
        """Summarise each passage, never writing a banned piece. The model must be in evaluation mode."""
        for module in self.modules():  # once, before the lanes would each do it
            if isinstance(module, Projection):
                module.merge()
        never = torch.tensor(banned, dtype=torch.long, device=self.t5.device)

        @torch.inference_mode()
        def run(indices: list[int]) -> list[Found]:
            some = [passages[index] for index in indices]
            states, weights = self.encode(some)
            memory = self.t5.remember(states, [len(own.pieces) for own in some])
            known = weights.split([sum(kind == KNOW_BY for *_, kind in own.edges) for own in some])
            return list(map(Found, beam_search(self.t5, memory, search, never), map(Tensor.tolist, known)))

        costs = [len(passage.pieces) + _BEAM_PIECES * search.beam for passage in passages]
        batches = list(by_length(costs, _GPU_PIECES if self.t5.device.type == "cuda" else _CPU_PIECES))
        results = zip(batches, in_lanes(run, batches, self.t5.device), strict=True)
        found = {index: own for batch, owns in results for index, own in zip(batch, owns, strict=True)}
        return [found[index] for index in range(len(passages))]
