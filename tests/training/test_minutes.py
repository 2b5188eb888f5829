"""Training for a number of minutes, on a clock that moves only when the test says."""

import json
from types import SimpleNamespace

import pytest

from diaasq_cli.extraction.training.job import ExtractionJob
from diaasq_cli.training import loop
from diaasq_cli.training.optimiser import Optimiser
from diaasq_cli.training.setup import Request, Setup


@pytest.fixture
def steps(monkeypatch):
    """Each step's batch, share done and rate. A step takes 6 seconds, and a validation an hour."""
    clock, seen = SimpleNamespace(now=0.0), []
    loss, validate, update = ExtractionJob.loss, ExtractionJob.validate, Optimiser.step

    def slow_loss(job, batch, randoms):
        clock.now += 6
        seen.append(SimpleNamespace(batch=batch, done=job.done))
        return loss(job, batch, randoms)

    def slow_validate(job):
        clock.now += 3600
        return validate(job)

    def watched(optimiser, *place):
        update(optimiser, *place)
        seen[-1].rate = optimiser.adam.param_groups[0]["lr"] / optimiser.rates[0]

    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(ExtractionJob, "loss", slow_loss)
    monkeypatch.setattr(ExtractionJob, "validate", slow_validate)
    monkeypatch.setattr(Optimiser, "step", watched)
    return seen


def test_the_schedule_fits_the_minutes_across_a_pause(in_process, small_cache, small_flags, steps, tmp_path):
    command = ("train", small_cache, "--out", tmp_path, *small_flags, "--epochs=3", "--set=minutes=1")
    command += ("--set=warmup=0.2", "--resume")
    assert "Stopped at minute 0.1 of 1." in in_process(*command, "--max-minutes=0").stderr
    in_process(*command)
    history = [json.loads(line) for line in (tmp_path / "history.jsonl").read_text().splitlines()]
    assert [(row["epoch"], row["step"]) for row in history] == [(1, 4), (2, 7), (3, 10)]
    assert [step.done for step in steps] == pytest.approx([step / 10 for step in range(10)])
    rates = [0, 0.5, *(left / 8 for left in range(8, 0, -1))]
    assert [step.rate for step in steps] == pytest.approx(rates, abs=0.01)
    passes = [first.batch + second.batch for first, second in zip(steps[::2], steps[1::2], strict=True)]
    assert [sorted(one) for one in passes] == [list(range(6))] * 5
    assert Setup.of("quadruples", Request(init=str(tmp_path))).recipe.minutes == 0
