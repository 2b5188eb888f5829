"""A task's rows as Markdown."""

from collections import defaultdict
from collections.abc import Iterator

from benchmarks.baselines.rows import Results, Row
from benchmarks.baselines.systems import METRICS, PAPER, SYSTEMS, System
from diaasq_cli.config import TaskName


def _cells(system: System, row: Row | None) -> list[str]:
    first, *others = METRICS[system.task]
    published = "" if system.published is None else f"{system.published:.2f}"
    if row is None:
        return [f"`{system.name}`", "not run yet", published, *[""] * (len(others) + 4)]
    ours = "{:.2f} ({:.1f} to {:.1f})".format(row.scores[first], *row.interval)
    cost = ["0", "", "0", ""]
    if run := row.training:
        size = f"{run.parameters / 1e6:.1f} ({run.trained_parameters / 1e6:.1f})"
        cost = [f"{run.minutes:.1f}", f"{run.passes:.1f}", size, "yes" if run.levelled else "no"]
    return [f"`{system.name}`", ours, published, *(f"{row.scores[name]:.2f}" for name in others), *cost]


def _notes(rows: dict[str, Row | None], results: Results, task: TaskName) -> Iterator[str]:
    machines, terms, rising = set(), defaultdict(list), []
    for name, row in rows.items():
        if row and (run := row.training):
            # Processors of several generations share a name, and only the newer ones train in bfloat16.
            machines.add((run.hardware, run.precision == "bfloat16"))
            terms[f"{row.budget:g} minutes each on {run.hardware}, in {run.precision}"].append(name)
            rising += [name] * (not run.levelled)
    waiting = [name for name, row in rows.items() if not row]
    for title, names in {**terms, "Not levelled off": rising, "Not run yet": waiting}.items():
        if names:
            yield f"{title}: {', '.join(f'`{name}`' for name in names)}."
    if len(machines) > 1:
        yield "The hardware differs, so equal minutes are not equal work."
    if task == PAPER.task and (row := rows[PAPER.name]) and row.training:
        tuning = results.tuning(PAPER)
        if tuning and tuning.rates.items() <= row.training.settings.items():
            rates = " and ".join(f"`{name}={rate:g}`" for name, rate in tuning.rates.items())
            yield (
                f"`paper` has {rates}, the best on validation data of {len(tuning.trials)} runs of "
                f"{tuning.trials[0].settings['minutes']:g} minutes. No other system was tuned."
            )
        else:
            yield "`paper` has untuned learning rates."


def table(results: Results, task: TaskName) -> str:
    """A row for every system, run or not, and notes below."""
    results.require_terms(task)
    systems = [system for system in SYSTEMS if system.task == task]
    rows = {system.name: results.row(system) for system in systems}
    first, *others = METRICS[task]
    header = [task, f"{first} F1 (95% interval)", f"published {first}", *others]
    header += ["minutes", "passes", "million parameters (trained)", "levelled off"]
    lines = [header, ["---"] * len(header), *(_cells(system, rows[system.name]) for system in systems)]
    notes = "".join(f"- {note}\n" for note in _notes(rows, results, task))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + "\n" + notes
