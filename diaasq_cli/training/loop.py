"""The one training loop, for both tasks. It yields events and never prints.

Batches, dropout and augmentation are all seeded from the step's number, so a run that was stopped and resumed
gives the same model as one that was not. A run that is given `minutes` sets its rates by the clock, and so
does not repeat exactly.
"""

import math
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any

import torch

from diaasq_cli.errors import DiaasqError
from diaasq_cli.model_folder import save_model
from diaasq_cli.training.checkpoint import CHECKPOINT, Progress, load_checkpoint, save_checkpoint
from diaasq_cli.training.history import write_history
from diaasq_cli.training.job import Job, Validation
from diaasq_cli.training.optimiser import Optimiser
from diaasq_cli.training.team import Team

CHECKPOINT_SECONDS = 120
TICKS = 1000
"""The length of the schedule of a run that is given `minutes`."""


@dataclass(frozen=True)
class Stepped:
    """One step is done."""

    step: int
    loss: float


@dataclass(frozen=True)
class Validated:
    """One epoch is done. `row` is its line of the history."""

    row: dict[str, Any]


class Run:
    """A job being trained into a folder. It picks up the folder's checkpoint if there is one.

    A job that `continues` a whole model is validated first, and that model stays until an epoch equals it.
    """

    def __init__(
        self, job: Job, folder: Path, team: Team, identity: dict[str, Any], *, continues: bool = False
    ) -> None:
        if not job.lengths:
            raise DiaasqError(
                "The train split has no text to learn from. Add dialogues and preprocess again."
            )
        self.job, self.folder, self.team, self.continues = job, folder, team, continues
        passes = 0 if job.recipe.minutes else job.recipe.epochs
        self._starts = [0, *accumulate(len(job.batches(number)) for number in range(passes))]
        self.length = TICKS if job.recipe.minutes else self._starts[-1]
        self.optimiser = Optimiser(job, self.length)
        self.progress = Progress(identity={**identity, "preset": job.config.preset, **job.config.recipe})
        if (folder / CHECKPOINT).exists():
            self.progress, tensors = load_checkpoint(folder, self.progress.identity)
            self.optimiser.restore(tensors)
        self._ticked = self._saved = time.monotonic()

    @property
    def position(self) -> float:
        """How much of its `length` is done: in steps, or in ticks of its minutes."""
        if minutes := self.job.recipe.minutes:
            return min(self.progress.step_seconds / (60 * minutes), 1) * TICKS
        return self.progress.step

    @property
    def finished(self) -> bool:
        """Whether every step has been taken."""
        return self.position == self.length

    @property
    def standing(self) -> str:
        """How far it has come, in words."""
        if minutes := self.job.recipe.minutes:
            return f"minute {self.progress.step_seconds / 60:.1f} of {minutes:g}"
        return f"step {self.progress.step:,} of {self.length:,}"

    def _epochs_done(self) -> int:
        if self.job.recipe.minutes:
            return int(self.position / TICKS * self.job.recipe.epochs)
        return self._place()[0]

    def _place(self) -> tuple[int, int]:
        """The pass over the data that the next step belongs to, and its place in that pass."""
        while self.job.recipe.minutes and self._starts[-1] < self.progress.step:
            self._starts.append(self._starts[-1] + len(self.job.batches(len(self._starts) - 1)))
        number = bisect_right(self._starts, self.progress.step) - 1
        return number, self.progress.step - self._starts[number]

    def train(self, should_stop: Callable[[], bool] = lambda: False) -> Iterator[Stepped | Validated]:
        """Train to the end, or until `should_stop`. The folder then holds the best model so far."""
        progress = self.progress
        if self.continues and not progress.step and self.team.leads:
            progress.before = self._validate(0, lambda _: True).scores
        self._checkpoint()
        self.job.model.train()
        batches: list[list[int]] = []
        while not self.finished:
            epochs, (number, place) = self._epochs_done(), self._place()
            if not batches or not place:
                batches = self.job.batches(number)
            loss, stop = self._step(batches[place], number, should_stop)
            yield Stepped(progress.step, loss)
            if self._epochs_done() > epochs and self.team.leads:
                yield Validated(self._end_epoch(self._epochs_done()))
            if stop and not self.finished:
                self._checkpoint()
                if not (progress.history or progress.before) and self.team.leads:
                    self._validate(0, lambda _: True)
                return
            if time.monotonic() - self._saved > CHECKPOINT_SECONDS:
                self._checkpoint()
        if self.team.leads:
            self._save_config()
            (self.folder / CHECKPOINT).unlink()

    def _step(self, batch: list[int], number: int, should_stop: Callable[[], bool]) -> tuple[float, bool]:
        seed, team, progress = self.job.recipe.seed, self.team, self.progress
        began, self.job.done = time.monotonic(), self.position / self.length
        torch.manual_seed(Random(f"{seed} step {progress.step} {team.rank}").getrandbits(63))
        if not self.job.model.training:
            self.job.model.train()
        loss = torch.zeros((), device=team.device)
        if mine := batch[team.rank :: team.size]:
            loss = self.job.loss(mine, [Random(f"{seed} {number} {index}") for index in mine])
            loss = loss / self.job.batch_weight(batch)
            loss.backward()
        team.sum_gradients(self.optimiser.parameters)
        stop = loss.new_full((), should_stop())
        value, norm, stops = team.sum(torch.stack([loss.detach(), self.optimiser.clip(), stop])).tolist()
        if not math.isfinite(value + norm):
            raise DiaasqError(
                f"The loss is not finite at step {progress.step + 1}. The last good checkpoint is kept in "
                f"{self.folder}. Start again with a lower rate: --overwrite --set learning_rate=..."
            )
        self.optimiser.step(progress.step, self.position)
        if self.job.recipe.minutes:  # every process goes by the leader's clock
            spent = loss.new_full((), (time.monotonic() - began) * team.leads)
            progress.step_seconds += team.sum(spent).item()
        progress.step += 1
        progress.epoch_loss += value
        return value, stops > 0

    def _end_epoch(self, epoch: int) -> dict[str, Any]:
        progress = self.progress
        best = max(
            list(own.values()) for own in (progress.before, *(row["valid"] for row in progress.history))
        )
        scores = self._validate(epoch, lambda scores: list(scores.values()) >= best).scores
        steps = progress.step - (progress.history[-1]["step"] if progress.history else 0)
        row = {
            "epoch": epoch,
            "step": progress.step,
            "minutes": self._minutes(),
            "loss": round(progress.epoch_loss / steps, 4),
            "valid": scores,
            "best": list(scores.values()) >= best,
        }
        progress.history.append(row)
        progress.epoch_loss = 0.0
        write_history(self.folder, progress.history)
        self._checkpoint()
        return row

    def _validate(self, epoch: int, keep: Callable[[dict[str, float]], bool]) -> Validation:
        """Score the averaged weights, and store them as the model if they are to be kept."""
        self.job.model.eval()
        with self.optimiser.averaged(), torch.no_grad():
            result = self.job.validate()
            history = self.progress.history  # a resumed run keeps the measures that it began with
            names = history[0]["valid"] if history else result.scores
            result = Validation({name: round(result.scores[name], 2) for name in names}, result.fitted)
            if keep(result.scores):
                self.progress.kept = {**result.fitted, "epoch": epoch, "scores": {"valid": result.scores}}
                self.job.save_assets(self.folder)
                self._save_config(self.job.weights())
        return result

    def _save_config(self, weights: dict[str, torch.Tensor] | None = None) -> None:
        changes = {**self.progress.kept, "training_minutes": self._minutes()}
        save_model(self.folder, self.job.config.model_copy(update=changes), weights)

    def _minutes(self) -> float:
        now = time.monotonic()
        self.progress.seconds += now - self._ticked
        self._ticked = now
        return round(self.progress.seconds / 60, 2)

    def _checkpoint(self) -> None:
        self._minutes()
        if self.team.leads and not self.finished:
            save_checkpoint(self.folder, self.progress, self.optimiser.tensors())
        self._saved = time.monotonic()
