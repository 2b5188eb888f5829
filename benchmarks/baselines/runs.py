"""Train a system for its budget, and score it as `diaasq eval` does."""

import hashlib
import json
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from benchmarks.baselines.rows import Row, Terms, Training, Tuning, read, write
from benchmarks.baselines.systems import METRICS, System
from diaasq_cli import architectures, evaluation, storage
from diaasq_cli.backbones.precision import training_precision
from diaasq_cli.config import TaskName
from diaasq_cli.errors import DiaasqError
from diaasq_cli.formats import ReadOptions, find_splits
from diaasq_cli.graph_cache import GraphCache
from diaasq_cli.metrics import bootstrap
from diaasq_cli.nn.devices import choose_device, describe_device
from diaasq_cli.preprocessing import Corpus
from diaasq_cli.training import start
from diaasq_cli.training.loop import Validated
from diaasq_cli.training.setup import Request
from diaasq_cli.training.team import Team

VALIDATIONS = 5
TRIAL_SHARE = 1 / 4
"""What a trial of learning rates gets of the budget."""


def tell(message: object) -> None:
    print(message, file=sys.stderr, flush=True)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


class Bench:
    """One task's data and budget. Caches and models go under `out`."""

    def __init__(self, task: TaskName, data: Path, out: Path, minutes: float, device: str) -> None:
        self.task, self.out, self.device = task, out / task, device
        self.data = data / "en" if (data / "en").is_dir() else data
        splits = find_splits(self.data)
        if missing := [name for name in ("train", "valid", "test") if name not in splits]:
            raise DiaasqError(f"{self.data} has no {missing[0]} file. The benchmark needs all three splits.")
        self.terms = Terms(budget=minutes, data=_digest(list(map(storage.file_digest, splits.values()))))

    @cached_property
    def cache(self) -> GraphCache:
        """The one cache that every system trains on."""
        corpus, folder = Corpus.read(self.data, on_error=tell), self.out / "cache"
        if (corpus.manifest.task, corpus.manifest.language) != (self.task, "en"):
            raise DiaasqError(f"{self.data} is not English data labelled with {self.task}.")
        self.out.mkdir(parents=True, exist_ok=True)
        with FileLock(self.out / "cache.lock"):
            return corpus.cached(folder) or corpus.build(folder)

    def settings(self, system: System, rates: Mapping[str, float]) -> dict[str, object]:
        """A system's changes to its preset."""
        return {**system.settings, **rates, "minutes": self.terms.budget, "epochs": VALIDATIONS}

    def train(self, system: System, settings: Mapping[str, object]) -> tuple[Path, Training]:
        """Start a run, carry it on, or find it finished. Other settings or data get another folder."""
        folder = self.out / f"{system.name}-{_digest([settings, self.terms.data])}"
        if done := read(Training, folder / "training.json"):
            return folder, done
        team = Team(choose_device(self.device))
        request = Request(system.name, settings, None, team.device, training_precision(team.device))
        command = f"diaasq train {self.cache.folder} --preset {system.name} "
        command += " ".join(f"--set {name}={value}" for name, value in settings.items())
        with start.claim(folder, team, resume=True, overwrite=False):
            run = start.start_run(self.cache, request, folder, team, resume=True, command=command)
            tell(f"{system.key}: training in {folder}, from {run.standing}")
            for event in run.train():
                if isinstance(event, Validated):
                    metric, score = next(iter(event.row["valid"].items()))
                    tell(f"{system.key}: {run.standing}, loss {event.row['loss']:.3f}, {metric} {score:.2f}")
        job, progress = run.job, run.progress
        done = Training(
            settings=dict(settings),
            hardware=describe_device(team.device),
            precision=job.precision,
            minutes=round(progress.step_seconds / 60, 2),
            all_minutes=round(progress.seconds / 60, 2),
            passes=round(progress.step / len(job.batches(0)), 2),
            parameters=sum(p.numel() for p in job.model.parameters()),
            trained_parameters=sum(p.numel() for p in job.model.parameters() if p.requires_grad),
            curve=[next(iter(row["valid"].values())) for row in progress.history],
            valid=progress.kept["scores"]["valid"],
        )
        write(done, folder / "training.json")
        return folder, done

    def tune(self, system: System, grid: Sequence[Mapping[str, float]]) -> Tuning:
        """A short run at each pair of rates, validated at its end."""
        short = {"minutes": TRIAL_SHARE * self.terms.budget, "epochs": 1}
        trials = [self.train(system, self.settings(system, rates) | short)[1] for rates in grid]
        return Tuning(**self.terms.model_dump(), trials=trials)

    def row(self, system: System, settings: Mapping[str, object]) -> Row:
        """Train, if the system needs it, and score the test split."""
        untrained = system.name in architectures.untrained(self.task)
        model, training = (system.name, None) if untrained else self.train(system, settings)
        gold = evaluation.read_gold(self.data, None, evaluation.Scored(self.task), ReadOptions(), tell)
        predict = evaluation.ModelSettings(self.device, full_precision=False).predictor(model, gold)
        tally = gold.tally(evaluation.run_model(system.name, predict, gold, tell))
        metrics, scores = METRICS[self.task], tally.scores()
        return Row(
            **self.terms.model_dump(),
            scores={name: round(scores[name].f1, 2) for name in metrics},
            interval=tuple(round(end, 2) for end in bootstrap.intervals(tally)[metrics[0]]),
            training=training,
        )
