"""An accelerator for inference: BERT's forward pass over merged weights, in the fastest precision at hand.

It equals `TunableEncoder` in evaluation mode, without the seconds that importing transformers takes.
"""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from diaasq_cli.backbones.encoder import Encoder, merge_adapter, own_weights
from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.precision import Linear, Precision, fast_linear
from diaasq_cli.nn.attention import attend, attention_bias

_QKV = ("query", "key", "value")
CACHED_STATES = 384 * 768
"""Pieces times width in one int8 pass. With more, quantising waits for memory instead of the cache."""
_TRIM_BY = 4
"""Padding is cut in steps, because each new length costs a new kernel."""


def _pretrained(files: EncoderFiles) -> dict[str, Tensor]:
    """The encoder's own tensors, mapped from disk, by the names that a bare transformers model gives them."""
    return {
        name.removeprefix("bert.")
        .removeprefix("roberta.")
        .replace(".gamma", ".weight")
        .replace(".beta", ".bias"): value
        for name, value in files.tensors().items()
    }


class FastEncoder(Encoder):
    """`tuned` holds a model's weights: an adapter over the pretrained encoder, or a whole encoder."""

    def __init__(
        self, files: EncoderFiles, tuned: Mapping[str, Tensor], precision: Precision, device: torch.device
    ) -> None:
        super().__init__(files)
        own = own_weights(tuned)
        weights = own if "embeddings.word_embeddings.weight" in own else _pretrained(files) | own
        self.heads: int = files.config["num_attention_heads"]
        self.epsilon: float = files.config.get("layer_norm_eps", 1e-12)
        self.most_pieces = CACHED_STATES // self.width if precision == "int8" else None
        self.attention_type = torch.bfloat16 if precision == "bfloat16" else torch.float32

        def tensor(name: str) -> Tensor:
            return weights[name].to(device).float()

        def linear(*names: str, after_gelu: bool = False) -> Linear:
            weight, bias = (
                torch.cat([tensor(f"{name}.{part}") for name in names]) for part in ("weight", "bias")
            )
            for name, rows in zip(names, weight.chunk(len(names)), strict=True):
                merge_adapter(rows, name, own)
            return fast_linear(weight, bias, precision, after_gelu=after_gelu)

        def norm(name: str) -> tuple[Tensor, Tensor]:
            return tensor(f"{name}.LayerNorm.weight"), tensor(f"{name}.LayerNorm.bias")

        self.words = weights["embeddings.word_embeddings.weight"].to(device)
        self.places = (
            tensor("embeddings.position_embeddings.weight")
            + tensor("embeddings.token_type_embeddings.weight")[0]
        )
        self.first_norm = norm("embeddings")
        self.layers = [
            (
                linear(*(f"{layer}.attention.self.{part}" for part in _QKV)),
                linear(f"{layer}.attention.output.dense"),
                norm(f"{layer}.attention.output"),
                linear(f"{layer}.intermediate.dense"),
                linear(f"{layer}.output.dense", after_gelu=True),
                norm(f"{layer}.output"),
            )
            for layer in (f"encoder.layer.{index}" for index in range(files.config["num_hidden_layers"]))
        ]

    def _norm(self, states: Tensor, weights: tuple[Tensor, Tensor]) -> Tensor:
        return functional.layer_norm(states, (self.width,), *weights, eps=self.epsilon)

    def forward(self, ids: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
        if self.most_pieces is None:
            return self._encode(ids, positions, mask)
        states = torch.zeros(*ids.shape, self.width)
        step = max(self.most_pieces // ids.shape[1], 1)
        for rows in (slice(first, first + step) for first in range(0, len(ids), step)):
            padding = int(positions[rows].flip(1).any(0).byte().argmax())  # its position is 0
            used = slice(ids.shape[1] - padding + padding % _TRIM_BY)
            states[rows, used] = self._encode(ids[rows, used], positions[rows, used], mask[rows, used, used])
        return states

    def _encode(self, ids: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
        batch, length = ids.shape
        states = self._norm(
            self.words[ids] + self.places[self.position_ids(positions)], self.first_norm
        ).flatten(0, 1)
        bias = attention_bias(mask, self.attention_type)
        for project, mix, mix_norm, widen, narrow, narrow_norm in self.layers:
            queries, keys, values = (
                project(states).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            )
            read = attend(queries, keys, values, bias)
            states = self._norm(states.add_(mix(read.reshape(batch * length, -1))), mix_norm)
            states = self._norm(states.add_(narrow(torch.ops.aten.gelu_(widen(states)))), narrow_norm)
        return states.view(batch, length, -1)
