"""Everything that a run needs to carry on, in one safetensors file that is replaced atomically."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from diaasq_cli import storage
from diaasq_cli.config import validated
from diaasq_cli.errors import DiaasqError

FORMAT_VERSION = 1
CHECKPOINT = "checkpoint.safetensors"


class Progress(BaseModel):
    """How far a run has come."""

    format_version: int = FORMAT_VERSION
    identity: dict[str, Any]
    """The data and the settings. A run resumes only with the same ones."""
    step: int = 0
    seconds: float = 0.0
    step_seconds: float = 0.0
    """The time spent in steps, for a run that is given `minutes`."""
    epoch_loss: float = 0.0
    history: list[dict[str, Any]] = []
    """A row for each finished epoch."""
    before: dict[str, float] = {}
    """The starting model's validation scores, which an epoch has to beat."""
    kept: dict[str, Any] = {}
    """The stored model's epoch, scores and fitted settings, as fields of its config."""


def save_checkpoint(folder: Path, progress: Progress, tensors: dict[str, Tensor]) -> None:
    """Replace the folder's checkpoint."""
    with storage.atomic_path(folder / CHECKPOINT) as scratch:
        try:
            save_file(tensors, scratch, {"progress": progress.model_dump_json()})
        except SafetensorError as error:
            raise DiaasqError(f"Could not write a checkpoint in {folder}: {error}") from None


def read_progress(folder: Path) -> Progress:
    """How far the folder's checkpoint has come."""
    path = folder / CHECKPOINT
    try:
        with safe_open(path, "pt") as stored:
            values = json.loads(stored.metadata()["progress"])
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise DiaasqError(f"{path} is damaged. Start again with --overwrite.") from None
    storage.check_version(values.get("format_version"), FORMAT_VERSION, path)
    return validated(Progress, values, path)


def load_checkpoint(folder: Path, identity: dict[str, Any]) -> tuple[Progress, dict[str, Tensor]]:
    """Read the folder's checkpoint, refusing one made with other data or settings."""
    progress = read_progress(folder)
    for name, before in progress.identity.items():
        if identity.get(name, before) != before:
            change = "other data" if name == "data" else f"{name} {before}, not {identity.get(name)}"
            raise DiaasqError(
                f"The run in {folder} was started with {change}. Repeat its command with --resume, or start "
                "again with --overwrite."
            )
    return progress, load_file(folder / CHECKPOINT)
