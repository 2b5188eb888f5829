"""The run behind `extract` and `summarize`: batches in, progress on stderr, results out in input order."""

import io
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from diaasq_cli.bulk.jobs import Batch, Results, Work
from diaasq_cli.bulk.render import Renderer, renderer
from diaasq_cli.bulk.source import Inputs, batched
from diaasq_cli.cli import terminal
from diaasq_cli.cli.inputs import Skipped
from diaasq_cli.cli.result_tables import View, as_text
from diaasq_cli.cli.run_options import Plan
from diaasq_cli.dialogue import Dialogue
from diaasq_cli.errors import DiaasqError, RecordError, notice
from diaasq_cli.formats import ReadOptions
from diaasq_cli.formats.fields import counted
from diaasq_cli.formats.reading import Reading

if TYPE_CHECKING:
    from diaasq_cli.bulk.output import OutputFile

RATE_WINDOW = 600
"""Seconds over which the time left is estimated. It has to span several batches of a slow model."""


def run(job: Work, plan: Plan, read_options: ReadOptions, view: View) -> None:
    """Do the job. `view` shows a result when the format is `table`."""
    source = Inputs(plan.files, read_options, plan.output_file)
    console = terminal.out if plan.to_stdout else Console(file=io.StringIO(), width=terminal.PIPE_WIDTH)
    render = renderer(plan.format, plan.every_post) or partial(as_text, view, console)
    with ExitStack() as stack:
        current = _Run(job, plan, source, stack)
        if plan.output_file:
            current.save(plan.output_file, render)
        else:
            current.stream(render)
    current.report_unread()
    current.skipped.finish()


class _Run:
    def __init__(self, job: Work, plan: Plan, source: Inputs, stack: ExitStack) -> None:
        self.job, self.plan, self.source, self.stack = job, plan, source, stack
        self.skipped = Skipped()
        self.described = False
        self.unread: Counter[str] = Counter()
        self.batches = batched(self._dialogues())
        self.progress = terminal.progress_bar()
        self.progress.speed_estimate_period = RATE_WINDOW
        self.shares_terminal = plan.to_stdout and sys.stdout.isatty()

    def _dialogues(self) -> Iterator[Dialogue]:
        reading = Reading()
        yield from self.source.dialogues(self.skipped, reading)
        self._describe(reading)

    def _describe(self, reading: Reading) -> None:
        """Say what was read, as soon as all of it has been."""
        if not self.described:
            terminal.say(reading)
        self.described = True

    def report_unread(self) -> None:
        """Count the posts whose language no model reads."""
        if self.unread:
            languages = ", ".join(f"{code} {count:,}" for code, count in self.unread.most_common())
            notice(
                f"Skipped for their language: {counted(self.unread.total(), 'post')} ({languages}). "
                "--lang reads every post in one language."
            )

    def stream(self, render: Renderer) -> None:
        """Print results as they come. A reader that closes the pipe has all that it wants."""
        stream = sys.stdout
        if self.plan.output and not self.plan.to_stdout:
            stream = self.stack.enter_context(
                self.plan.output.open("w", encoding="utf-8", errors="backslashreplace")
            )
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(newline="")
        escape = self.shares_terminal and self.plan.format != "table"
        results = (one for batch in self._results(self.batches, 0) for one in batch)
        printed = False
        try:
            for text in render(one for one in results if isinstance(one, Dialogue)):
                stream.write(terminal.plain(text).plain if escape else text)
                stream.flush()
                printed = True
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            return
        if not printed:
            raise self._nothing_done()

    def _output(self, path: Path, render: Renderer) -> "OutputFile":
        """The job's file. A run that began under an earlier release's default is finished with that."""
        from diaasq_cli.bulk.output import OutputFile

        shared = {**self.source.settings(), "--format": self.plan.format}
        shared["--every-post"] = self.plan.every_post or None
        output = OutputFile(path, render, self.job.settings() | shared)
        if self.plan.resume and output.begun and (former := self.job.formerly()):
            earlier = OutputFile(path, render, former.settings() | shared)
            with suppress(DiaasqError):
                earlier.ledger.check(path)
                if former.settings() != self.job.settings():
                    notice(f"{path} was begun with {former.model}, so that model finishes it.")
                self.job, output = former, earlier
        return output

    def save(self, path: Path, render: Renderer) -> None:
        """Write results to a file that `--resume` can finish."""
        from diaasq_cli.bulk.output import locked

        self.stack.enter_context(locked(path))
        output = self._output(path, render)
        batches: Iterator[Batch] | None = self.batches
        if self.plan.resume and output.begun:
            if not self.source.repeatable:
                raise DiaasqError("--resume cannot tell whether a pipe's content has changed. Name a file.")
            batches = output.resume(self.batches, self.skipped)
        elif not (self.plan.resume or self.plan.overwrite):
            output.require_new()
        if batches is None:
            terminal.say(f"{path} is already complete.")
            return
        ledger = output.ledger
        try:
            for results in self._results(batches, ledger.position):
                ledger.append(results)
            if not ledger.written:
                raise self._nothing_done()
            output.finish()
        except KeyboardInterrupt:
            self._hide_progress()
            terminal.say(f"Stopped with {ledger.written:,} done. Add --resume to carry on.", "yellow")
            raise
        except OSError as error:
            raise DiaasqError(
                f"{error.filename or path}: {error.strerror or error}. "
                f"Stopped with {ledger.written:,} done: put that right, then add --resume to carry on."
            ) from None
        if terminal.err.is_terminal:
            terminal.say(f"Wrote {ledger.written:,} dialogue{'s' * (ledger.written != 1)} to {path}.")

    def _results(self, batches: Iterator[Batch], before: int) -> Iterator[Results]:
        """Compute each batch, report its refusals and show progress. `before` dialogues are already done."""
        progress = self.progress
        task = progress.add_task("Reading", total=None, completed=before)
        self.stack.callback(self._hide_progress)
        progress.start()
        if not progress.disable and self.source.repeatable:
            reading = self.source.survey()
            self._describe(reading)
            progress.update(task, total=reading.threads)
        progress.update(task, description="Starting")
        began, done = time.monotonic(), 0
        for results in self._compute(batches):
            done += len(results)
            progress.update(task, description=f"{done / (time.monotonic() - began):,.1f} dialogues/s")
            progress.advance(task, len(results))
            for result in results:
                if isinstance(result, RecordError):
                    self.skipped(result)
                self.unread.update(self.job.unread(result))
            if self.shares_terminal:
                self._hide_progress()
            yield results
            if not (self.shares_terminal and self.plan.format in ("json", "diaasq")):  # these end mid-line
                progress.start()
        self._hide_progress()

    def _hide_progress(self) -> None:
        if self.progress.live.is_started:
            self.progress.stop()

    def _compute(self, batches: Iterator[Batch]) -> Iterator[Results]:
        if not self.plan.ray:
            return map(self.job, batches)
        from diaasq_cli.bulk import cluster

        self.stack.enter_context(cluster.connected(self.plan.ray, self.plan.workers))
        return cluster.map_batches(self.job, batches, self.plan.workers)

    def _nothing_done(self) -> DiaasqError:
        names = ", ".join(map(str, self.plan.files[:3])) + ", ..." * (len(self.plan.files) > 3)
        return DiaasqError(f"No dialogue in {names} could be done, so nothing was written.")
