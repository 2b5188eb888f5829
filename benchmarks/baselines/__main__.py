"""Train every system that the two papers compare for the same minutes, and print a table for each task.

    python -m benchmarks.baselines --diaasq DATA/diaasq --samsum DATA/samsum --tune

Run it again to carry on: finished systems are skipped, and a stopped one resumes. With neither folder, it
prints the tables so far. docs/baselines.md has the method.
"""

import argparse
import gc
import math
import sys
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from benchmarks.baselines.rows import Results, write
from benchmarks.baselines.runs import Bench, tell
from benchmarks.baselines.systems import METRICS, PAPER, SYSTEMS, System
from benchmarks.baselines.tables import table
from diaasq_cli import storage
from diaasq_cli.errors import DiaasqError

GRID = [f"{above}:{encoder}" for above, encoder in product((3e-4, 1e-3), (1e-4, 3e-4))]
MINUTES = 20.0
FOLDERS = {"quadruples": "diaasq", "summaries": "samsum"}


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def rates(text: str) -> dict[str, float]:
    return dict(zip(("learning_rate", "encoder_learning_rate"), map(positive, text.split(":")), strict=True))


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("--diaasq", type=Path, metavar="FOLDER", help="its English splits, or a folder that has them in en/")
    add("--samsum", type=Path, metavar="FOLDER")
    add("--minutes", type=positive, help=f"for each system (default: as in its table, or else {MINUTES:g})")
    add("--only", nargs="+", metavar="NAME", help="such as spert, paper or summaries/paper")
    add(
        "--tune",
        nargs="*",
        type=rates,
        metavar="RATE:ENCODER_RATE",
        help=f"first choose the rates of {PAPER.key} (default: {' '.join(GRID)})",
    )
    add("--out", type=Path, default=Path("runs/baselines"), help="for caches, models and the tables")
    add("--results", type=Path, default=Path(__file__).with_name("results"), help="for the finished rows")
    add("--device", default="auto", choices=["auto", "cpu", "cuda", "mps"])
    return parser


def chosen(args: argparse.Namespace) -> list[System]:
    """The systems that were asked for and whose data is given."""
    given = [system for system in SYSTEMS if getattr(args, FOLDERS[system.task])]
    for name in args.only or ():
        named = [system for system in SYSTEMS if name in (system.name, system.key)]
        if not named:
            known = ", ".join(dict.fromkeys(system.name for system in SYSTEMS))
            raise DiaasqError(f"There is no system {name!r}. Choose from: {known}.")
        if not any(system in given for system in named):
            raise DiaasqError(f"{name} needs --{FOLDERS[named[0].task]}.")
    systems = [system for system in given if not args.only or {system.name, system.key} & set(args.only)]
    if args.tune is not None and PAPER not in systems:
        raise DiaasqError(f"--tune is for {PAPER.key}. Give --diaasq, and list it in any --only.")
    return systems


def run(system: System, bench: Bench, results: Results, tune: list[dict[str, float]] | None) -> None:
    """Store the system's row, unless there is one with its present settings."""
    if system is PAPER and tune is not None and (tune or not results.tuning(system)):
        write(bench.tune(system, tune or list(map(rates, GRID))), results.path(system, ".tuning"))
    tuning, row = results.tuning(system), results.row(system)
    settings = bench.settings(system, tuning.rates if tuning else {})
    if not row or (row.training and row.training.settings != settings):
        write(bench.row(system, settings), results.path(system))


def benchmark(args: argparse.Namespace) -> int:
    systems, results, failed = chosen(args), Results(args.results), []
    benches = {}
    for task in dict.fromkeys(system.task for system in systems):
        minutes = args.minutes or results.budget(task) or MINUTES
        benches[task] = Bench(task, getattr(args, FOLDERS[task]), args.out, minutes, args.device)
        results.require_terms(task, benches[task].terms)
    for system in systems:
        try:
            run(system, benches[system.task], results, args.tune)
        except DiaasqError as error:
            failed.append(system.key)
            tell(f"{system.key} failed: {error}")
        gc.collect()
    for task in METRICS:
        storage.write_text(args.out / f"{task}.md", text := table(results, task))
        print(text)
    if failed:
        tell(f"Failed: {', '.join(failed)}.")
    return 1 if failed else 0


def main(argv: Sequence[str] | None = None) -> int:
    parser = arguments()
    try:
        return benchmark(parser.parse_args(argv))
    except DiaasqError as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        tell("Stopped. Run this again to carry on from the last checkpoint.")
        return 130


if __name__ == "__main__":
    sys.exit(main())
