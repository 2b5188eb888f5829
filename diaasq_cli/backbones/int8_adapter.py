"""Train a low-rank adapter over a frozen linear layer that multiplies in int8, forwards and backwards."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from diaasq_cli.backbones.precision import Linear, fast_linear


class _Adapted(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, down: Tensor, up: Tensor, onward: Linear, back: Linear
    ) -> Tensor:
        narrow = inputs @ down.T
        context.save_for_backward(inputs, narrow, down, up)
        context.back = back
        return onward(inputs).addmm_(narrow, up.T)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        inputs, narrow, down, up = context.saved_tensors
        of_outputs = gradients[0].contiguous()
        of_narrow = of_outputs @ up
        of_inputs = context.back(of_outputs).addmm_(of_narrow, down) if context.needs_input_grad[0] else None
        return of_inputs, of_narrow.T @ inputs, of_outputs.T @ narrow, None, None


def int8_adapted(weight: Tensor, bias: Tensor | None, down: Tensor, up: Tensor) -> Callable[[Tensor], Tensor]:
    """`x @ weight.T + bias + x @ down.T @ up.T`. The adapter and its gradients stay in float32."""
    onward = fast_linear(weight, bias, "int8")
    back = fast_linear(weight.T.contiguous(), None, "int8")

    def layer(inputs: Tensor) -> Tensor:
        outputs: Tensor = _Adapted.apply(inputs.flatten(0, -2), down, up, onward, back)
        return outputs.unflatten(0, inputs.shape[:-1])

    return layer
