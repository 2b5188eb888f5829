"""A pretrained linear layer with a low-rank adapter: apart while it trains, and merged for inference."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.backbones.int8_adapter import int8_adapted
from diaasq_cli.backbones.precision import Linear, Precision, fast_linear

_USUAL_SIZE = 0.04
"""The root mean square of BERT's weights, for which the usual learning rates were found."""


class Projection(nn.Module):
    """Maps [N, in] to float32 [N, out]. Only the adapter is a parameter, and with rank 0 there is none.

    T5's rows differ in size a hundredfold, so the adapter moves each in proportion to its size.
    """

    def __init__(self, weight: Tensor, rank: int, precision: Precision) -> None:
        super().__init__()
        self.pretrained, self.rank, self.precision = weight, rank, precision
        self._apart: Linear | None = None
        self._merged: Linear | None = None
        if rank:
            self.down = nn.Parameter(torch.randn(rank, weight.shape[1]) * (3 * weight.shape[1]) ** -0.5)
            self.up = nn.Parameter(torch.zeros(len(weight), rank))

    def train(self, mode: bool = True) -> "Projection":
        """The adapter may change from here on, so it has to be merged again."""
        if mode and self.rank:
            self._merged = None
        return super().train(mode)

    def _sizes(self) -> Tensor:
        return self.pretrained.norm(dim=1).clamp(min=1e-6) * self.pretrained.shape[1] ** -0.5 / _USUAL_SIZE

    def _trainable(self) -> Linear:
        sizes = self._sizes()
        weight = self.pretrained / sizes[:, None]
        if self.precision == "int8":
            adapted = int8_adapted(weight, None, self.down, self.up)
            return lambda inputs: adapted(inputs) * sizes
        weight = weight.bfloat16() if self.precision == "bfloat16" else weight
        return lambda inputs: (
            (functional.linear(inputs.to(weight.dtype), weight) + inputs @ self.down.T @ self.up.T) * sizes
        )

    @torch.no_grad()
    def merge(self) -> Linear:
        """The layer as one product. It is kept until training goes on."""
        if self._merged is None:
            weight = self.pretrained
            if self.rank:
                weight = torch.addmm(weight, self.up * self._sizes()[:, None], self.down)
            self._merged = fast_linear(weight, None, self.precision)
        return self._merged

    def forward(self, inputs: Tensor) -> Tensor:
        if self.training and self.rank:
            self._apart = self._apart or self._trainable()
            return self._apart(inputs)
        if inputs.requires_grad:  # the quick kernels have no gradient
            return functional.linear(inputs, self.pretrained)
        return self.merge()(inputs).float()
