"""Train variants of a model over several seeds, and print each one's mean and spread on validation data.

    python -m benchmarks.ablations CACHE --out runs/ablations --seeds 0 1 2 --preset paper --epochs 10

Arguments that are not listed here go to `diaasq train` as they are. Run the same command again to carry on:
finished runs are skipped and the others resume from their checkpoints.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from diaasq_cli import storage
from diaasq_cli.errors import DiaasqError

FULL = "full"
TABLE_III = (FULL, "syntax", "speaker,structure", "speaker", "structure", "speaker,structure,syntax")
HEADLINE = ("micro", "iden", "intra", "inter", "rouge1", "rouge2", "rougeL")
SETTINGS_VERSION = 1
OWN_FLAGS = ("--seed", "--without", "--resume")
MAY_CHANGE = ("--max-minutes", "--device")
Summary = dict[str, dict[str, dict[str, float | None]]]


@dataclass(frozen=True)
class Run:
    """One variant with one seed."""

    without: tuple[str, ...]
    seed: int
    root: Path

    @property
    def variant(self) -> str:
        return f"without {', '.join(self.without)}" if self.without else FULL

    @property
    def folder(self) -> Path:
        name = f"without-{'+'.join(self.without)}" if self.without else FULL
        return self.root / f"{name}-seed{self.seed}"

    @property
    def finished(self) -> bool:
        """Training removes its checkpoint after the last epoch."""
        return (self.folder / "config.json").exists() and not (
            self.folder / "checkpoint.safetensors"
        ).exists()

    def scores(self) -> dict[str, float]:
        return json.loads((self.folder / "config.json").read_bytes())["scores"]["valid"]

    def train(self, cache: Path, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        """Run `diaasq train`, with its output appended to a log beside the model folder."""
        command = [sys.executable, "-m", "diaasq_cli", "train", str(cache), "--out", str(self.folder)]
        command += [f"--without={part}" for part in self.without]
        command += ["--seed", str(self.seed), "--resume", *arguments]
        log = self.root / f"{self.folder.name}.log"
        with log.open("ab") as stream:
            status = subprocess.run(
                command, stdout=stream, stderr=subprocess.STDOUT, env=environment
            ).returncode
        outcome = "finished" if self.finished else f"failed, see {log}" if status else "paused"
        print(f"{self.folder.name}: {outcome}", file=sys.stderr)


def plan(variants: Sequence[str], seeds: Sequence[int], root: Path) -> list[Run]:
    """Seed by seed, so that a study cut short still compares every variant."""
    parts = [() if name == FULL else tuple(sorted(set(name.split(",")))) for name in variants]
    return list(dict.fromkeys(Run(without, seed, root) for seed in seeds for without in parts))


def sharing_cores(jobs: int) -> dict[str, str]:
    """The environment of one of `jobs` runs. Runs that each took every core would stall one another."""
    share = {"OMP_NUM_THREADS": str(max((os.cpu_count() or 1) // jobs, 1))} if jobs > 1 else {}
    return share | dict(os.environ)


def check_settings(root: Path, arguments: Sequence[str]) -> None:
    """Refuse to mix runs that were trained differently in one table."""
    words = (word for text in arguments for word in (text.split("=", 1) if text[:2] == "--" else [text]))
    settings = []
    for word in words:
        if word in OWN_FLAGS:
            raise DiaasqError(f"{word} is set for each run. Use --variants and --seeds.")
        if word in MAY_CHANGE:
            next(words, None)
        else:
            settings.append(word)
    path = root / "settings.json"
    if path.exists() and any(root.glob("*-seed*/*")):
        stored = json.loads(path.read_bytes())
        storage.check_version(stored["format_version"], SETTINGS_VERSION, path)
        if stored["train"] != settings:
            earlier = " ".join(stored["train"]) or "no arguments"
            raise DiaasqError(
                f"The runs in {root} were trained with {earlier}. Repeat that, or change --out."
            )
    storage.write_json(path, {"format_version": SETTINGS_VERSION, "train": settings})


def summarise(runs: Sequence[Run]) -> Summary:
    """The mean and sample standard deviation of each metric over each variant's finished runs."""
    values: dict[str, dict[str, list[float]]] = {}
    for run in runs:
        for metric, value in run.scores().items() if run.finished else ():
            values.setdefault(run.variant, {}).setdefault(metric, []).append(value)
    return {
        variant: {
            metric: {
                "mean": statistics.mean(scores),
                "spread": statistics.stdev(scores) if len(scores) > 1 else None,
                "seeds": len(scores),
            }
            for metric, scores in metrics.items()
        }
        for variant, metrics in values.items()
    }


def markdown(summary: Summary) -> str:
    """A row for each variant."""

    def cell(score: Mapping[str, float | None]) -> str:
        return f"{score['mean']:.2f}" + ("" if score["spread"] is None else f" ± {score['spread']:.2f}")

    metrics = [name for name in HEADLINE if all(name in scores for scores in summary.values())]
    rows = [["variant", "seeds", *metrics], ["---"] * (len(metrics) + 2)]
    for variant, scores in summary.items():
        seeds = next(iter(scores.values()))["seeds"]
        rows.append([variant, str(seeds), *(cell(scores[name]) for name in metrics)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("cache", type=Path, help="made by diaasq preprocess")
    parser.add_argument(
        "--out", type=Path, default=Path("runs/ablations"), help="holds a folder for each run"
    )
    parser.add_argument(
        "--variants",
        nargs="+",
        default=TABLE_III,
        help=f"{FULL}, or the parts to leave out, joined by commas (default: {' '.join(TABLE_III)})",
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time; 0 prints the table so far")
    parser.add_argument("--format", choices=["table", "json"], default="table")
    options, arguments = parser.parse_known_args(argv)

    runs = plan(options.variants, options.seeds, options.out)
    if options.jobs > 0:
        try:
            check_settings(options.out, arguments)
        except DiaasqError as error:
            parser.error(str(error))
        environment = sharing_cores(options.jobs)
        with ThreadPoolExecutor(options.jobs) as pool:
            try:
                waiting = (run for run in runs if not run.finished)
                list(pool.map(lambda run: run.train(options.cache, arguments, environment), waiting))
            except KeyboardInterrupt:
                pool.shutdown(cancel_futures=True)

    if summary := summarise(runs):
        print(json.dumps(summary, indent=2) if options.format == "json" else markdown(summary))
    if left := [run.folder.name for run in runs if not run.finished]:
        print(f"Not finished, so left out: {', '.join(left)}. Run this again to carry on.", file=sys.stderr)
    return 1 if left else 0


if __name__ == "__main__":
    sys.exit(main())
