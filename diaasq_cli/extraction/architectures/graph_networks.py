"""The three graph networks of Triple GNNs and their interaction, Eq. 4 to 10. Both presets use them.

Shapes: N words and P posts, each over the whole batch; E edges; H the encoder's width; G the graph width.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.extraction.data.graphs import EDGE_KINDS
from diaasq_cli.extraction.document import Document
from diaasq_cli.extraction.recipe import GraphRecipe
from diaasq_cli.nn.dropout import Dropout
from diaasq_cli.nn.message_passing import Edges, batch_edges, edge_softmax, weighted_sum
from diaasq_cli.syntax import POS_TAGS

GCN_LAYERS = GAT_BLOCKS = GAT_HEADS = 2


@dataclass(frozen=True)
class GraphBatch:
    """Several documents' graphs, joined."""

    tags: Tensor  # [N]
    parsed: Tensor  # [N], 0 in a document that has no parse
    post: Tensor  # [N], each word's post
    place: Tensor  # [N], its place in that post
    place_from_end: Tensor  # [N]
    longest_post: int
    document: Tensor  # [P], each post's document
    syntax: Edges
    speaker: Edges
    structure: Edges

    @classmethod
    def of(cls, documents: Sequence[Document], device: torch.device, *, dgl: bool) -> "GraphBatch":
        """Join documents. With `dgl`, DGL batches the graphs and passes their messages."""
        lengths = torch.tensor([end - start for d in documents for start, end in pairwise(d.bounds)])
        post = torch.repeat_interleave(lengths)
        place = torch.arange(len(post)) - (lengths.cumsum(0) - lengths)[post]
        tags = torch.tensor([tag for d in documents for tag in d.tags or [-1] * len(d.words)])
        columns = torch.stack([tags.clamp(min=0), tags >= 0, post, place, lengths[post] - 1 - place])
        tags, parsed, post, place, place_from_end = columns.to(device)
        return cls(
            tags,
            parsed,
            post,
            place,
            place_from_end,
            int(lengths.max()),
            torch.repeat_interleave(torch.tensor([len(d.parents) for d in documents])).to(device),
            batch_edges([d.syntax_graph for d in documents], dgl=dgl).to(device),
            batch_edges([d.speaker_graph for d in documents], dgl=dgl).to(device),
            batch_edges([d.structure_graph for d in documents], dgl=dgl).to(device),
        )


class SyntaxGCN(nn.Module):
    """Eq. 4 to 6: a BiLSTM over each post's parts of speech, then a GCN over its dependencies."""

    def __init__(self, recipe: GraphRecipe) -> None:
        super().__init__()
        self.tags = nn.Embedding(len(POS_TAGS), recipe.tag_width)
        # Two one-way LSTMs over padded posts equal a packed BiLSTM, and run several times faster on a CPU.
        self.lstms = nn.ModuleList(
            nn.LSTM(recipe.tag_width, recipe.lstm_width, batch_first=True) for _ in range(2)
        )
        widths = [2 * recipe.lstm_width] + [recipe.graph_width] * GCN_LAYERS
        self.layers = nn.ModuleList(nn.Linear(before, after) for before, after in pairwise(widths))
        self.dropout = Dropout(recipe.dropout)

    def forward(self, batch: GraphBatch) -> Tensor:
        """[N, G], zero for words that have no parse."""
        tags = self.tags(batch.tags)  # Eq. 4
        posts, length = len(batch.document), batch.longest_post
        directions = []
        for lstm, place in zip(self.lstms, (batch.place, batch.place_from_end), strict=True):  # Eq. 5
            slot = batch.post * length + place
            padded = tags.new_zeros(posts * length, tags.shape[1]).index_copy(0, slot, tags)
            directions.append(lstm(padded.view(posts, length, -1))[0].flatten(0, 1).index_select(0, slot))
        states = torch.cat(directions, dim=1)
        by_row = edge_softmax(batch.syntax, states.new_zeros(len(batch.syntax.kind), 1))  # 1 / degree
        for layer in self.layers:  # Eq. 6
            states = layer(weighted_sum(batch.syntax, self.dropout(states)[:, None], by_row)[:, 0]).relu()
        return states * batch.parsed[:, None]


class EdgeGAT(nn.Module):
    """Eq. 7 and 8: attention over a post's neighbours that sees each edge's type, with a residual."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.source_score = nn.Linear(width, GAT_HEADS, bias=False)  # a^T W_j
        self.destination_score = nn.Linear(width, GAT_HEADS, bias=False)  # a^T W_i
        self.kind_score = nn.Embedding(EDGE_KINDS, GAT_HEADS)  # a^T E_ij, for a one-hot E_ij
        self.value = nn.Linear(width, width)  # W_k
        self.norm = nn.LayerNorm(width)

    def forward(self, posts: Tensor, edges: Edges) -> Tensor:
        """[P, G] to [P, G]."""
        scores = (
            self.source_score(posts).index_select(0, edges.source)
            + self.destination_score(posts).index_select(0, edges.destination)
            + self.kind_score(edges.kind)
        )  # [E, heads]
        weights = edge_softmax(edges, functional.leaky_relu(scores, 0.2))
        values = self.value(posts).view(len(posts), GAT_HEADS, -1)
        return self.norm(posts + weighted_sum(edges, values, weights).flatten(1))


class Interaction(nn.Module):
    """Eq. 9 and 10: each stream is reweighted by its agreement with the other, within one document."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.w1 = nn.Linear(width, width, bias=False)
        self.w2 = nn.Linear(width, width, bias=False)

    def forward(self, speaker: Tensor, structure: Tensor, document: Tensor) -> tuple[Tensor, Tensor]:
        """Two streams [P, G], each with its result added."""
        apart, scale = document[:, None] != document, speaker.shape[1] ** -0.5
        a1 = (self.w1(speaker) @ structure.T * scale).masked_fill(apart, -torch.inf).softmax(1)
        a2 = (self.w2(structure) @ speaker.T * scale).masked_fill(apart, -torch.inf).softmax(1)
        return speaker + a1 @ speaker, structure + a2 @ structure


class GraphNetworks(nn.Module):
    """The syntax GCN, the speaker GAT and the structure GAT, less those that the recipe leaves out."""

    def __init__(self, encoder_width: int, recipe: GraphRecipe) -> None:
        super().__init__()
        width = recipe.graph_width
        streams = [name for name in ("speaker", "structure") if name not in recipe.without]
        self.syntax = None if "syntax" in recipe.without else SyntaxGCN(recipe)
        self.posts = nn.Linear(encoder_width, width) if streams else None
        self.gats = nn.ModuleList(
            nn.ModuleDict({name: EdgeGAT(width) for name in streams}) for _ in range(GAT_BLOCKS)
        )
        self.interactions = nn.ModuleList(Interaction(width) for _ in range(GAT_BLOCKS * (len(streams) == 2)))
        self.streams = streams
        self.width = width * (len(streams) + (self.syntax is not None))
        """Of the result. It is 0 when every network is left out, and then there is nothing to call."""

    def forward(self, posts: Tensor, documents: Sequence[Document]) -> Tensor:
        """From each post's first state [P, H] to the concatenation in Eq. 11, for each word [N, width]."""
        batch = GraphBatch.of(documents, posts.device, dgl=self.training and posts.device.type == "cpu")
        features = [] if self.syntax is None else [self.syntax(batch)]
        if self.posts is not None:
            states = dict.fromkeys(self.streams, self.posts(posts))
            for block in range(GAT_BLOCKS):
                gats = self.gats[block].named_children()
                states = {name: gat(states[name], getattr(batch, name)) for name, gat in gats}
                if self.interactions:
                    mixed = self.interactions[block](*states.values(), batch.document)
                    states = dict(zip(self.streams, mixed, strict=True))
            features.append(torch.cat(list(states.values()), dim=1).index_select(0, batch.post))
        return torch.cat(features, dim=1)
