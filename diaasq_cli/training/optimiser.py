"""AdamW on a schedule, with clipping and a moving average of the weights."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from diaasq_cli.training.job import Job


class Optimiser:
    """It depends only on its tensors and the step's number, so a checkpoint restores it exactly."""

    def __init__(self, job: Job, steps: int) -> None:
        self.recipe, self.steps = job.recipe, steps
        self.adam = torch.optim.AdamW(
            job.parameter_groups(),
            self.recipe.learning_rate,
            weight_decay=self.recipe.weight_decay,
            fused=True,
        )
        self.rates = [group["lr"] for group in self.adam.param_groups]
        self.parameters: list[Tensor] = [p for group in self.adam.param_groups for p in group["params"]]
        self.average = [p.detach().clone() for p in self.parameters] if self.recipe.averaging else []

    def clip(self) -> Tensor:
        """Clip the gradients, and return their norm before it."""
        return torch.nn.utils.clip_grad_norm_(self.parameters, self.recipe.clip)

    @torch.no_grad()
    def step(self, step: int, position: float | None = None) -> None:
        """Apply the gradients and clear them. `position` on the schedule is by default the step's number."""
        warmup, position = self.recipe.warmup * self.steps, step if position is None else position
        share = min((position + 1) / (warmup + 1), (self.steps - position) / max(self.steps - warmup, 1))
        for group, rate in zip(self.adam.param_groups, self.rates, strict=True):
            group["lr"] = rate * share
        self.adam.step()
        self.adam.zero_grad()
        if self.average:
            torch._foreach_lerp_(self.average, self.parameters, 1 / (1 + self.recipe.averaging * step))

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Let the model hold the averaged weights for a while."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    @torch.no_grad()
    def _swap(self) -> None:
        for parameter, average in zip(self.parameters, self.average, strict=False):
            current = parameter.clone()
            parameter.copy_(average)
            average.copy_(current)

    def tensors(self) -> dict[str, Tensor]:
        """The weights, their average and Adam's moments."""
        state = self.adam.state_dict()["state"]
        named = {f"adam.{index}.{key}": value for index, own in state.items() for key, value in own.items()}
        named |= {f"weight.{index}": value for index, value in enumerate(self.parameters)}
        named |= {f"average.{index}": value for index, value in enumerate(self.average)}
        return {name: value.detach().cpu().contiguous() for name, value in named.items()}

    @torch.no_grad()
    def restore(self, tensors: dict[str, Tensor]) -> None:
        """Take back what `tensors` gave."""
        state: dict[int, dict[str, Tensor]] = {}
        for name, value in tensors.items():
            kind, index, *key = name.split(".")
            if kind == "adam":
                state.setdefault(int(index), {})[key[0]] = value.clone()
            else:
                (self.parameters if kind == "weight" else self.average)[int(index)].copy_(value)
        self.adam.load_state_dict({**self.adam.state_dict(), "state": state})
