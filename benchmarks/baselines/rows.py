"""Finished rows. Each is a small file of its own, so that those from several machines merge."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from benchmarks.baselines.systems import SYSTEMS, System
from diaasq_cli import storage
from diaasq_cli.config import TaskName, validated
from diaasq_cli.errors import DiaasqError

FORMAT_VERSION = 1
RISE = 0.02
"""A run has levelled off if its last two validations add at most this share to its best earlier score."""


class Stored(BaseModel):
    format_version: int = FORMAT_VERSION


class Training(Stored):
    """What one run took, and how it went."""

    settings: dict[str, Any]
    hardware: str
    precision: str
    minutes: float
    """In steps. `all_minutes` adds validation and checkpoints."""
    all_minutes: float
    passes: float
    parameters: int
    trained_parameters: int
    curve: list[float]
    """The first validation metric, as the budget went by."""
    valid: dict[str, float]
    """The scores of the model that was kept."""

    @property
    def levelled(self) -> bool:
        return levelled_off(self.curve)


class Terms(Stored):
    """What the rows of one table have in common."""

    budget: float
    data: str
    """A digest of the three splits."""


class Row(Terms):
    """One system's F1 on the test split."""

    scores: dict[str, float]
    interval: tuple[float, float]
    """Of the first metric, at 95%."""
    training: Training | None


class Tuning(Terms):
    """Short runs at several learning rates. They never see the test split."""

    trials: list[Training]

    @property
    def rates(self) -> dict[str, float]:
        """Those of the best trial. A short run may find no quadruple, so its spans count too."""
        best = max(self.trials, key=lambda trial: sum(trial.valid.values()))
        return {name: best.settings[name] for name in ("learning_rate", "encoder_learning_rate")}


def levelled_off(curve: Sequence[float]) -> bool:
    """A run that scores nothing, or has too few validations to tell, has not."""
    return len(curve) > 2 and 0 < max(curve) <= (1 + RISE) * max(curve[:-2])


Kind = TypeVar("Kind", bound=Stored)


def read(kind: type[Kind], path: Path) -> Kind | None:
    """None if there is no such file."""
    if not path.exists():
        return None
    try:
        values = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise DiaasqError(f"{path} is damaged. Restore it, or delete it to run that again.") from None
    storage.check_version(values.get("format_version"), FORMAT_VERSION, path)
    return validated(kind, values, path)


def write(value: Stored, path: Path) -> None:
    storage.write_json(path, value.model_dump(mode="json"))


@dataclass(frozen=True)
class Results:
    """A folder of rows."""

    folder: Path

    def path(self, system: System, suffix: str = "") -> Path:
        return self.folder / f"{system.key}{suffix}.json"

    def row(self, system: System) -> Row | None:
        return read(Row, self.path(system))

    def tuning(self, system: System) -> Tuning | None:
        return read(Tuning, self.path(system, ".tuning"))

    def _stored(self, task: TaskName) -> Iterator[tuple[System, Terms]]:
        for system in (system for system in SYSTEMS if system.task == task):
            for stored in filter(None, (self.row(system), self.tuning(system))):
                yield system, stored

    def budget(self, task: TaskName) -> float | None:
        """The minutes that a table's systems had. None while it is empty."""
        return next((stored.budget for _, stored in self._stored(task)), None)

    def require_terms(self, task: TaskName, terms: Terms | None = None) -> None:
        """Refuse to mix budgets or data in one table, as stored or with a run that is about to start."""
        for system, stored in self._stored(task):
            terms = terms or stored
            if (stored.budget, stored.data) != (terms.budget, terms.data):
                had = "other data" if stored.data != terms.data else f"--minutes {stored.budget:g}"
                raise DiaasqError(
                    f"{system.key} in {self.folder} was run with {had}, and a table has one budget and "
                    "one data set. Keep to those, or choose another --results."
                )
