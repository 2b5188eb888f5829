"""T5 under a low-rank adapter, for training and for search. A test holds it equal to transformers' own.

It is quicker for three reasons: its products run in reduced precision, texts lie end to end with no padding,
and a text's beams share one copy of its keys and values.

Shapes: N pieces in all, B texts, K beams, L pieces in the longest text, T steps so far, H heads of width d.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.precision import Precision
from diaasq_cli.backbones.projection import Projection
from diaasq_cli.errors import DiaasqError

Attention = Callable[[Tensor], Tensor]
_ACTIVATIONS = {"relu": ("wi",), "gated-gelu": ("wi_0", "wi_1")}


def find_t5(name: str, revision: str | None = None) -> EncoderFiles:
    """A T5 or FLAN-T5 folder or repo."""
    files = EncoderFiles.find(name, revision, families=("t5",))
    if (kind := files.config.get("feed_forward_proj", "relu")) not in _ACTIVATIONS:
        raise DiaasqError(f"{name} has {kind} layers. Use a T5 with {' or '.join(_ACTIVATIONS)}.")
    return files


def _attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    """From heads [B, H, length, d] to rows [B * length, H * d]. T5 does not scale its scores."""
    read = functional.scaled_dot_product_attention(queries, keys, values, attn_mask=bias, scale=1.0)
    return read.transpose(1, 2).flatten(0, 1).flatten(1)


class _Layer(nn.Module):
    """The caller says who attends to whom, so one layer serves encoding, teaching and search."""

    def __init__(self, t5: "T5", name: str, rank: int) -> None:
        super().__init__()

        def project(part: str, *matrices: str) -> Projection:
            weights = [t5.tensor(f"{name}.layer.{part}.{matrix}") for matrix in matrices]
            return Projection(torch.cat(weights) if len(weights) > 1 else weights[0], rank, t5.precision)

        last = 2 if name.startswith("decoder") else 1
        self.norms = [t5.norm(f"{name}.layer.{part}.layer_norm") for part in range(last + 1)]
        self.own, self.own_mix = project("0.SelfAttention", *"qkv"), project("0.SelfAttention", "o")
        if last == 2:
            self.ask, self.offer, self.mix = (project("1.EncDecAttention", *m) for m in ("q", "kv", "o"))
        widening = _ACTIVATIONS[t5.config.get("feed_forward_proj", "relu")]
        self.gated = len(widening) == 2
        self.widen, self.narrow = (project(f"{last}.DenseReluDense", *m) for m in (widening, ["wo"]))

    def forward(self, states: Tensor, own: Attention, across: Attention | None = None) -> Tensor:
        states = states + self.own_mix(own(self.own(self.norms[0](states))))
        if across:
            states = states + self.mix(across(self.ask(self.norms[1](states))))
        wide = self.widen(self.norms[-1](states))
        if self.gated:
            gate, wide = wide.chunk(2, dim=1)
            wide = functional.gelu(gate.contiguous(), approximate="tanh") * wide
        return states + self.narrow(wide if self.gated else wide.relu())


@dataclass
class Memory:
    """What a search holds of its texts, for each layer, and of what it has written."""

    source: list[Tensor]  # [2, B, H, L, d]
    padding: Tensor  # [B, 1, 1, L]
    written: list[Tensor]  # [2, B * K, H, T, d]
    rows: Tensor | None = None
    """The rows of `written` that the next step continues."""

    def keep(self, texts: Tensor, rows: Tensor) -> None:
        """Go on with some of the texts, from these beams of the last step."""
        if len(texts) < len(self.padding):
            self.source, self.padding = [own[:, texts] for own in self.source], self.padding[texts]
        self.rows = rows


class T5(nn.Module):
    """The lowest `frozen_layers` of the encoder get no adapter, and so no gradient passes them."""

    def __init__(
        self,
        files: EncoderFiles,
        *,
        rank: int,
        frozen_layers: int,
        precision: Precision,
        device: torch.device,
    ) -> None:
        super().__init__()
        self.config, self.precision, self.device = files.config, precision, device
        self._stored = files.tensors()
        self.heads: int = self.config["num_heads"]
        self.width: int = self.config["d_model"]
        self.start: int = self.config.get("decoder_start_token_id", 0)
        self.end: int = self.config.get("eos_token_id", 1)
        self.words = self.tensor("shared")
        layers = self.config["num_layers"]
        self.encoder = nn.ModuleList(
            _Layer(self, f"encoder.block.{index}", rank * (index >= frozen_layers)) for index in range(layers)
        )
        self.decoder: Any = nn.ModuleList(
            _Layer(self, f"decoder.block.{index}", rank)
            for index in range(self.config.get("num_decoder_layers") or layers)
        )
        self.encoder_norm, self.decoder_norm = (
            self.norm(f"{side}.final_layer_norm") for side in ("encoder", "decoder")
        )
        self.distances = {
            side: self.tensor(f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias")
            for side in ("encoder", "decoder")
        }
        output = self.tensor("lm_head") if "lm_head.weight" in self._stored else self.words
        if self.config.get("scale_decoder_outputs", self.config.get("tie_word_embeddings", True)):
            output = output * self.width**-0.5
        self.output = Projection(output - output.mean(0), 0, precision)  # softmax ignores what all rows share
        del self._stored

    def tensor(self, name: str) -> Tensor:
        """A pretrained weight, while the model is being built."""
        return self._stored[f"{name}.weight"].to(self.device).float()

    def norm(self, name: str) -> Callable[[Tensor], Tensor]:
        """A pretrained normalisation, likewise."""
        weight, epsilon = self.tensor(name), self.config.get("layer_norm_epsilon", 1e-6)
        return lambda states: functional.rms_norm(states, weight.shape, weight, epsilon)

    def _bias(self, side: str, length: int) -> Tensor:
        """[1, H, length, length]. Near distances have a bucket each, and far ones share them by logarithm."""
        table, places = self.distances[side], torch.arange(length, device=self.device)
        ahead = torch.arange(1 - length, length, device=self.device)
        buckets = len(table) // 2 if side == "encoder" else len(table)
        near, far = buckets // 2, self.config.get("relative_attention_max_distance", 128)
        shared = (
            near + ((ahead.abs().clamp(min=1) / near).log() / math.log(far / near) * (buckets - near)).long()
        )
        bucket = torch.where(ahead.abs() < near, ahead.abs(), shared.clamp(max=buckets - 1))
        if side == "encoder":
            by_distance = table[bucket + buckets * (ahead > 0)]
        else:
            by_distance = table[bucket].masked_fill(ahead[:, None] > 0, -torch.inf)
        return by_distance.T[None, :, places - places[:, None] + length - 1].contiguous()

    def _heads(self, rows: Tensor, parts: int) -> Tensor:
        """One text's rows [length, parts * H * d] as [parts, 1, H, length, d]."""
        return rows.view(1, len(rows), parts, self.heads, -1).permute(2, 0, 3, 1, 4)

    def _within(self, side: str, lengths: Sequence[int]) -> Attention:
        bias = self._bias(side, max(lengths))

        def one(rows: Tensor) -> Tensor:
            queries, keys, values = self._heads(rows, 3)
            return _attend(queries, keys, values, bias[..., : len(rows), : len(rows)])

        return lambda rows: torch.cat([one(own) for own in rows.split(list(lengths))])

    def embed(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """The input vectors [N, width] of the texts' pieces."""
        return self.words[torch.tensor([piece for text in texts for piece in text], device=self.device)]

    def encode(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """The states [N, width] of the texts' pieces."""
        states, within = self.embed(texts), self._within("encoder", [len(text) for text in texts])
        for layer in self.encoder:
            states = layer(states, within)
        return self.encoder_norm(states)

    def teach(self, encoded: Tensor, lengths: Sequence[int], targets: Sequence[Sequence[int]]) -> Tensor:
        """The logits for each piece of each target, given those before it. `lengths` divide `encoded`."""
        sizes = [len(target) for target in targets]
        states = self.embed([[self.start, *target[:-1]] for target in targets])
        within = self._within("decoder", sizes)
        for layer in self.decoder:
            offers = [self._heads(rows, 2) for rows in layer.offer(encoded).split(list(lengths))]

            def across(rows: Tensor, offers: list[Tensor] = offers) -> Tensor:
                pairs = zip(rows.split(sizes), offers, strict=True)
                return torch.cat([_attend(self._heads(own, 1)[0], k, v, None) for own, (k, v) in pairs])

            states = layer(states, within, across)
        return self.output(self.decoder_norm(states))

    def remember(self, encoded: Tensor, lengths: Sequence[int]) -> Memory:
        """Begin a search."""
        source = []
        for layer in self.decoder:
            rows = pad_sequence(list(layer.offer(encoded).split(list(lengths))), batch_first=True)
            source.append(rows.view(*rows.shape[:2], 2, self.heads, -1).permute(2, 0, 3, 1, 4).contiguous())
        real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        empty = source[0][:, :, :, :0]
        return Memory(
            source, torch.where(real, 0.0, -torch.inf)[:, None, None].to(self.device), [empty] * len(source)
        )

    def step(self, memory: Memory, pieces: Tensor) -> Tensor:
        """The logits [B * K, words] of what follows the beams' last pieces [B, K]."""
        states, steps = self.words[pieces.flatten()], memory.written[0].shape[3]
        bias = self._bias("decoder", steps + 1)[:, :, -1:]
        for index, layer in enumerate(self.decoder):

            def within(rows: Tensor, index: int = index) -> Tensor:
                heads = rows.view(len(rows), 3, self.heads, 1, -1).transpose(0, 1)
                past = memory.written[index]
                past = past if memory.rows is None else past.index_select(1, memory.rows)
                keys, values = memory.written[index] = torch.cat([past, heads[1:]], dim=3)
                return _attend(heads[0], keys, values, bias)

            def across(rows: Tensor, index: int = index) -> Tensor:
                keys, values = memory.source[index]
                return _attend(
                    rows.view(*pieces.shape, self.heads, -1).transpose(1, 2), keys, values, memory.padding
                )

            states = layer(states, within, across)
        return self.output(self.decoder_norm(states))
