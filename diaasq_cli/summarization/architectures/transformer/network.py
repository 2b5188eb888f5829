"""Stacks of multi-head attention and feed-forward layers, over sinusoidal positions (section 3).

Shapes: B dialogues, K hypotheses for each, T steps, S steps so far, L source words, N layers, D width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.nn.attention import attend, attention_bias
from diaasq_cli.nn.dropout import Dropout
from diaasq_cli.summarization.architectures.decoders import Decoder, Memory
from diaasq_cli.summarization.architectures.pointer import PointerNetwork, Reading
from diaasq_cli.summarization.architectures.transformer.recipe import TransformerRecipe
from diaasq_cli.summarization.architectures.word_network import VECTOR_SCALE
from diaasq_cli.summarization.data.batch import NO_SYMBOL, TensorBatch
from diaasq_cli.summarization.data.vocabulary import Vocabulary


def positioned(vectors: Tensor, start: int = 0) -> Tensor:
    """Word vectors [any, T, D] at unit scale, plus the sinusoids of their places from `start`."""
    _, length, width = vectors.shape
    columns = torch.arange(width, device=vectors.device)
    places = torch.arange(start, start + length, device=vectors.device)
    angles = places[:, None] * 1e4 ** (-(columns - columns % 2) / width)
    return vectors / VECTOR_SCALE + torch.where(columns % 2 == 0, angles.sin(), angles.cos())


class Attention(nn.Module):
    """Multi-head attention. Its keys and values come ready, so that a search computes them once."""

    def __init__(self, recipe: TransformerRecipe) -> None:
        super().__init__()
        self.heads, width = recipe.heads, recipe.word_width
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, states: Tensor, keys_values: Tensor, visible: Tensor) -> Tensor:
        """States [B * K, T, D] attend to [B, L, 2D], where `visible` broadcasts to [B, K * T, L]."""
        queries = self.query(states).view(len(keys_values), -1, states.shape[2])
        parts = (queries, *keys_values.to(queries.dtype).chunk(2, dim=-1))
        queries, keys, values = (part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in parts)
        mixed = attend(queries, keys, values, attention_bias(visible, queries.dtype))
        return self.output(mixed.reshape(states.shape))


class Layer(nn.Module):
    """Self-attention, attention to the source in a decoder, and a feed-forward layer, each after a norm."""

    def __init__(self, recipe: TransformerRecipe, *, decodes: bool) -> None:
        super().__init__()
        width, inner = recipe.word_width, recipe.feed_forward_width
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2 + decodes))
        self.key_value = nn.Linear(width, 2 * width)
        self.own = Attention(recipe)
        self.source = Attention(recipe) if decodes else None
        self.feed_forward = nn.Sequential(nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width))
        self.dropout = Dropout(recipe.dropout)

    def forward(
        self, states: Tensor, visible: Tensor, past: Tensor | None = None, source: tuple[Tensor, ...] = ()
    ) -> tuple[Tensor, Tensor]:
        """The new states, and their keys and values [any, S + T, 2D] after those of the `past` steps."""
        normed = self.norms[0](states)
        seen = self.key_value(normed) if past is None else torch.cat([past, self.key_value(normed)], dim=1)
        states = states + self.dropout(self.own(normed, seen, visible))
        if self.source:
            states = states + self.dropout(self.source(self.norms[1](states), *source))
        return states + self.dropout(self.feed_forward(self.norms[-1](states))), seen


class TransformerDecoder(Decoder):
    """One more head, after the last layer, is the copy distribution."""

    def __init__(self, recipe: TransformerRecipe) -> None:
        super().__init__()
        width = recipe.word_width
        self.key = nn.Linear(width, (2 * recipe.layers + 1) * width)
        self.layers = nn.ModuleList(Layer(recipe, decodes=True) for _ in range(recipe.layers))
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(recipe.dropout)

    def start(self, memory: Memory) -> Tensor:
        """The state [S, B, N * 2D] holds each layer's keys and values for the steps so far: none."""
        size, _, width = memory.states.shape
        return memory.keys.new_zeros(0, size, len(self.layers) * 2 * width)

    def forward(
        self, words: Tensor, copied: Tensor, memory: Memory, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        (_, steps, width), before = words.shape, len(state)
        causal = words.new_ones(1, steps, before + steps, dtype=torch.bool).tril(before)
        *sources, copy_keys = memory.keys.split(2 * width, dim=-1)
        pasts = state.transpose(0, 1).split(2 * width, dim=-1)
        states, kept = self.dropout(positioned(words, before)), []
        for layer, past, source in zip(self.layers, pasts, sources, strict=True):
            states, seen = layer(states, causal, past, (source, memory.padding == 0))
            kept.append(seen)
        states = self.norm(states)
        queries = states.view(len(copy_keys), -1, width)
        scores = torch.baddbmm(memory.padding, queries, copy_keys.mT, alpha=width**-0.5)
        attention = scores.float().log_softmax(-1)  # [B, K * T, L]
        features = torch.cat([states, (attention.exp() @ memory.states).view(states.shape)], dim=-1)
        return features, attention.view(len(words), steps, -1), torch.cat(kept, dim=-1).transpose(0, 1)


class TransformerNetwork(PointerNetwork):
    """The encoder reads the dialogue as one text."""

    def __init__(self, recipe: TransformerRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        self.layers = nn.ModuleList(Layer(recipe, decodes=False) for _ in range(recipe.layers))
        self.norm = nn.LayerNorm(recipe.word_width)
        self.add_decoder(TransformerDecoder(recipe), recipe.word_width)

    def read(self, vectors: Tensor, batch: TensorBatch) -> Reading:
        states = self.dropout(positioned(functional.embedding(batch.places, vectors)))
        for layer in self.layers:
            states, _ = layer(states, (batch.symbols != NO_SYMBOL)[:, None])
        return Reading(self.norm(states))
