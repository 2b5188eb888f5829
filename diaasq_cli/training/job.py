"""What the training loop needs from a task."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from torch import Tensor, nn

from diaasq_cli.backbones.precision import Precision
from diaasq_cli.config import Recipe
from diaasq_cli.model_folder import ModelConfig
from diaasq_cli.training.batches import epoch_batches


@dataclass(frozen=True)
class Validation:
    """The result of scoring the current weights on the validation split."""

    scores: dict[str, float]
    """F1 in percent by metric. The first one chooses the best epoch."""
    fitted: dict[str, Any] = field(default_factory=dict)
    """Fields of `ModelConfig` that were chosen along the way, such as `threshold`."""


class Job(ABC):
    """A model with its data. The loop seeds torch before it builds one."""

    model: nn.Module
    recipe: Recipe
    config: ModelConfig
    lengths: Sequence[int]
    """The size of each training example. Examples of like size share a batch."""
    precision: Precision = "float32"
    """That of the request, where the model can use it."""
    done: float = 0.0
    """The share of training that is done before this step. A method with stages takes its stage from it."""

    @abstractmethod
    def loss(self, examples: Sequence[int], randoms: Sequence[Random]) -> Tensor:
        """The sum of these examples' losses. Each has its own generator for augmentation."""

    @abstractmethod
    def validate(self) -> Validation:
        """Score the model, which is in evaluation mode."""

    def batches(self, epoch: int) -> list[list[int]]:
        """The examples of each step of a pass. They depend only on the recipe and the pass's number."""
        return epoch_batches(self.lengths, self.recipe.batch_size, Random(f"{self.recipe.seed} {epoch}"))

    def batch_weight(self, batch: Sequence[int]) -> float:
        """What a batch's summed loss is divided by."""
        return len(batch)

    def parameter_groups(self) -> list[dict[str, Any]]:
        """The optimiser's groups. One without `lr` takes the recipe's."""
        return [{"params": [p for p in self.model.parameters() if p.requires_grad]}]

    def weights(self) -> dict[str, Tensor]:
        """What the model folder stores: the trained parameters, in half precision."""
        return {name: p.detach().half() for name, p in self.model.named_parameters() if p.requires_grad}

    def save_assets(self, folder: Path) -> None:  # noqa: B027
        """Store what the model needs beside its weights, such as a vocabulary."""
