"""D-HGN: node encoder, graph encoder and pointer decoder (Feng et al., 2020, section 3).

Shapes: W words, N nodes, E edges.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.summarization.architectures.decoders import InputFeedingDecoder, StackedDecoder
from diaasq_cli.summarization.architectures.dhgn import graph_layers
from diaasq_cli.summarization.architectures.dhgn.recipe import SummaryRecipe
from diaasq_cli.summarization.architectures.node_encoder import NodeEncoder
from diaasq_cli.summarization.architectures.pointer import PointerNetwork, Reading
from diaasq_cli.summarization.data.batch import POSITIONS, TensorBatch
from diaasq_cli.summarization.data.graph import NODE_TYPES
from diaasq_cli.summarization.data.vocabulary import Vocabulary


def _graph_layer(recipe: SummaryRecipe) -> nn.Module:
    width, dropout = recipe.graph_width, recipe.dropout
    if recipe.graph == "gcn":
        return graph_layers.ConvolutionLayer(width=width, dropout=dropout)
    if recipe.graph == "rgcn":
        return graph_layers.RelationalLayer(width=width, dropout=dropout)
    kind = graph_layers.HeterogeneousLayer if recipe.graph == "hgt" else graph_layers.AttentionLayer
    fusion = "message-fusion" not in recipe.without
    return kind(width=width, heads=recipe.graph_heads, fusion=fusion, dropout=dropout)


class DialogueGraphNetwork(PointerNetwork):
    """Each word's state is fused with that of its node after the graph layers."""

    def __init__(self, recipe: SummaryRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        word_width, width, dropout = recipe.word_width, recipe.decoder_width, recipe.dropout
        self.node_encoder = NodeEncoder(
            word_width=word_width, width=recipe.node_width, layers=recipe.node_layers, dropout=dropout
        )
        types = len(NODE_TYPES) if recipe.graph == "hgt" else 1
        self.adapt = graph_layers.TypedLinear(recipe.node_width, recipe.graph_width, types=types)
        self.graph_layers = nn.ModuleList(_graph_layer(recipe) for _ in range(recipe.graph_layers))
        self.positions = (
            None if "node-embedding" in recipe.without else nn.Embedding(POSITIONS, recipe.graph_width)
        )
        self.fuse = nn.Linear(recipe.node_width + recipe.graph_width, width)
        decoder = InputFeedingDecoder if recipe.input_feeding else StackedDecoder
        self.add_decoder(decoder(word_width=word_width, width=width, dropout=dropout), width)
        if self.positions is not None:
            nn.init.normal_(self.positions.weight, std=0.05)

    def read_graph(self, vectors: Tensor, batch: TensorBatch) -> tuple[Tensor, Tensor, Tensor]:
        """The node encoder's word states [W, any]; the last graph layer's nodes [N, any] and weights [E]."""
        words, nodes = self.node_encoder(vectors, batch)
        nodes = self.adapt(self.dropout(nodes), batch.node_kinds).tanh()
        for layer in self.graph_layers:
            nodes, weights = layer(nodes, batch.node_kinds, batch.edges)
        return words, nodes, weights.mean(-1)

    def read(self, vectors: Tensor, batch: TensorBatch) -> Reading:
        words, nodes, weights = self.read_graph(vectors, batch)
        if self.positions is not None:
            nodes = nodes + self.positions(batch.node_positions)
        words = self.fuse(self.dropout(torch.cat([words, nodes.index_select(0, batch.word_nodes)], dim=-1)))
        return Reading(functional.embedding(batch.places, words), weights=weights)
