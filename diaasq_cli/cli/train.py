"""`diaasq train`."""

import shlex
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from diaasq_cli.cli.options import Device, DeviceOption, FullPrecisionOption
from diaasq_cli.cli.terminal import new_table, out, progress_bar, say
from diaasq_cli.errors import DiaasqError, notice

if TYPE_CHECKING:
    from diaasq_cli.training.loop import Run


def command(
    cache: Annotated[
        Path | None, typer.Argument(help="What preprocess wrote. Default: from diaasq.toml.")
    ] = None,
    folder: Annotated[Path | None, typer.Option("--out", help="The model's folder.")] = None,
    preset: Annotated[
        str | None,
        typer.Option(help="default, paper, or a system that the papers compare, such as mvqpn or d-gat."),
    ] = None,
    encoder: Annotated[str | None, typer.Option(help="A Hugging Face name or a folder.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the train split.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="On one machine, one seed gives one model.")] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART",
            help="Leave out syntax, speaker or structure; for mvqpn thread, speaker, reply or rotary; for "
            "summaries knowledge, speaker, message-fusion or node-embedding. Repeatable.",
        ),
    ] = None,
    init: Annotated[str | None, typer.Option(metavar="MODEL", help="Fine-tune this model.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change any other setting. Repeatable."),
    ] = None,
    max_minutes: Annotated[
        float | None, typer.Option(min=0, help="Stop after this long, with a checkpoint.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on from the folder's checkpoint.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Discard an unfinished run.")] = False,
    device: DeviceOption = Device.auto,
    full_precision: FullPrecisionOption = False,
) -> None:
    """Train a model on cached graphs, keeping the epoch that is best on validation data."""
    from diaasq_cli.backbones.precision import training_precision
    from diaasq_cli.config import load_project
    from diaasq_cli.graph_cache import GraphCache
    from diaasq_cli.nn.devices import choose_device
    from diaasq_cli.training import start
    from diaasq_cli.training.setup import Request
    from diaasq_cli.training.team import Team

    if resume and overwrite:
        raise DiaasqError("Choose one of --resume and --overwrite.")
    project = load_project()
    folder = folder or project.model
    graphs = GraphCache.open(cache or project.cache)
    flags = {"encoder": encoder, "epochs": epochs, "seed": seed, "without": without or None}
    changes = {
        **({} if cache or init or graphs.manifest.task != "quadruples" else project.train),
        **dict(map(_setting, settings or ())),
        **{name: value for name, value in flags.items() if value is not None},
    }
    team = Team(choose_device(device.value))
    with start.claim(folder, team, resume=resume, overwrite=overwrite):
        if resume and start.is_finished(folder):
            say(f"The run in {folder} is already finished.")
            return
        request = Request(
            preset,
            changes,
            init,
            team.device,
            "float32" if full_precision else training_precision(team.device),
        )
        typed = shlex.join(["diaasq", *sys.argv[1:]])
        run = start.start_run(graphs, request, folder, team, resume=resume, command=typed)
        interrupted = _watch_signals()
        deadline = time.monotonic() + 60 * (float("inf") if max_minutes is None else max_minutes)
        _follow(run, lambda: bool(interrupted) or time.monotonic() >= deadline)
    if team.leads:
        _conclude(run)
    if interrupted and not run.finished:
        raise typer.Exit(128 + interrupted[0])


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise DiaasqError(f"--set takes KEY=VALUE, such as batch_size=8, not {text!r}.")
    return name.strip().replace("-", "_"), value.strip()


def _watch_signals() -> list[int]:
    """The signals received so far. The first lets the step end and be saved; a second stops at once."""
    received: list[int] = []

    def note(number: int, _: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)

    signal.signal(signal.SIGINT, note)
    signal.signal(signal.SIGTERM, note)
    return received


def _follow(run: "Run", should_stop: Callable[[], bool]) -> None:
    from diaasq_cli.training.loop import Stepped

    events = run.train(should_stop)
    if not run.team.leads:
        for _ in events:
            pass
        return
    say(f"Training on {run.job.config.hardware}: {run.standing}.")
    with progress_bar() as bar:
        task = bar.add_task("Training", total=run.length, completed=int(run.position))
        for event in events:
            if isinstance(event, Stepped):
                bar.update(task, completed=run.position, description=f"Loss {event.loss:7.3f}")
            else:
                metric, score = next(iter(event.row["valid"].items()))
                say(f"Epoch {event.row['epoch']}: loss {event.row['loss']:.3f}, {metric} F1 {score:.2f}")


def _conclude(run: "Run") -> None:
    if history := run.progress.history:
        table = new_table(
            "epoch", "minutes", "loss", *history[0]["valid"], "", title="Validation F1", numbers_from=0
        )
        if before := run.progress.before:
            kept = "kept" if run.progress.kept["epoch"] == 0 else ""
            table.add_row("0", "", "", *(f"{score:.2f}" for score in before.values()), kept)
        for row in history:
            scores = (f"{score:.2f}" for score in row["valid"].values())
            kept = "kept" if row["epoch"] == run.progress.kept["epoch"] else ""
            table.add_row(str(row["epoch"]), f"{row['minutes']:.1f}", f"{row['loss']:.3f}", *scores, kept)
        out.print(table)
    if run.finished and run.progress.kept["epoch"] == 0:
        notice(
            "No epoch beat the starting model on the validation split, so its weights are kept. Add labels, "
            "or try lower rates: --set learning_rate=... --set encoder_learning_rate=..."
        )
    elif run.finished and not any(run.progress.kept["scores"]["valid"].values()):
        notice(
            "Every validation score is 0, so this model finds nothing. Add labels or epochs, or use --init."
        )
    if not run.finished:
        say(f"Stopped at {run.standing}. To carry on, repeat the command with --resume.")
    say(f"The model is in {run.folder}.")
