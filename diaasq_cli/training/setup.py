"""From the user's choices to a run's architecture, settings and starting weights, for either task."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

from diaasq_cli import architectures
from diaasq_cli.architectures import Architecture, code
from diaasq_cli.backbones.precision import Precision
from diaasq_cli.config import TaskName
from diaasq_cli.errors import DiaasqError
from diaasq_cli.model_folder import ModelFolder


@dataclass(frozen=True)
class Request:
    """The user's choices for a run."""

    preset: str | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    """Settings that differ from the preset, or from the recipe of `init`."""
    init: str | None = None
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    precision: Precision = "float32"


@dataclass(frozen=True)
class Setup:
    """What a request comes to."""

    architecture: Architecture
    preset: str
    recipe: Any
    start: ModelFolder | None
    device: torch.device
    precision: Precision

    @classmethod
    def of(cls, task: TaskName, request: Request, resumed: Mapping[str, Any] | None = None) -> "Setup":
        """The settings are the starting model's, less its `minutes`, unless another preset is asked for.

        `resumed` are those of a checkpoint. Its run keeps the preset as that stood when it began.
        """
        start = ModelFolder.open(request.init, task) if request.init else None
        preset = request.preset or (start.config.preset if start else "default")
        base: Mapping[str, Any]
        if resumed and preset == resumed.get("preset", preset):
            base = resumed
        elif start and preset == start.config.preset:
            base = {**start.config.recipe, "minutes": 0}
        else:
            base = architectures.preset(task, preset).model_dump()
            base |= {"encoder": start.config.recipe.get("encoder")} if start else {}
        architecture = architectures.of_recipe(task, {**base, **request.changes})
        recipe = architecture.recipe(base, f"Training settings of the {preset} preset", **request.changes)
        if not resumed and (reason := recipe.without_effect()):
            raise DiaasqError(f"Training settings of the {preset} preset: {reason}")
        return cls(architecture, preset, recipe, start, request.device, request.precision)

    @property
    def continues(self) -> bool:
        """Whether the run starts from a whole model of its own architecture."""
        config = self.start and self.start.config
        return bool(config and architectures.of_recipe(config.task, config.recipe) is self.architecture)

    def build(self, *parts: Any) -> Any:
        """The network, with the starting model's weights. Another architecture lends those that fit."""
        network: nn.Module = code(self.architecture.build)(*parts)
        if self.start:
            (self.start.load_into if self.continues else self.start.lend_to)(network)
        return network
