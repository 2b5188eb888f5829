"""Tune a summariser's search on validation dialogues, one setting at a time.

    python -m benchmarks.summaries_search MODEL SAMSUM/val.json [--write]
    python -m benchmarks.summaries_search MODEL SAMSUM/val.json --try min_length=14,18

The best settings have the highest mean of ROUGE-1, ROUGE-2 and ROUGE-L. --write stores them in the model's
config.json, with their validation scores.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from diaasq_cli import read_dialogues
from diaasq_cli.architectures import code, of_recipe
from diaasq_cli.model_folder import ModelFolder, save_model
from diaasq_cli.summarization.method import Options
from diaasq_cli.summarization.training.validation import validation_scores

GRID = (
    "coverage_penalty=0,0.5,1,2",
    "repeat_penalty=0,1,2",
    "length_penalty=0.5,1,1.3",
    "min_length=12,15,18,21",
    "diversity=0,1,2",
    "utterances=1,2,3,4",
)
"""Of these, a model is tried on the settings that it has."""


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("valid", type=Path)
    parser.add_argument("--try", dest="grid", action="append", metavar="SETTING=VALUE,VALUE")
    parser.add_argument("--beam", type=int, help="default: the model's own")
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args(argv)
    folder = ModelFolder.open(args.model, "summaries")
    model = code(of_recipe("summaries", folder.config.recipe).load)(folder, Options(beam=args.beam))
    kind = type(model.search)
    usual = [line for line in GRID if line.partition("=")[0] in kind.model_fields]
    grid = [line.split("=") for line in args.grid or usual]
    if unknown := {name for name, _ in grid} - set(kind.model_fields):
        parser.error(f"there is no setting {min(unknown)}. Choose from: {', '.join(kind.model_fields)}")
    gold = list(read_dialogues(args.valid))

    @cache
    def scores(search: BaseModel) -> dict[str, float]:
        model.search = search
        pairs = zip(gold, model.summarize(gold), strict=True)
        found = validation_scores(gold, [replace(dialogue, summaries=(own.text,)) for dialogue, own in pairs])
        print(search, "|", *(f"{name}={value:.2f}" for name, value in found.items()), flush=True)
        return {name: round(value, 2) for name, value in found.items()}

    best = model.search
    for name, values in grid:
        rivals = [kind.model_validate({**best.model_dump(), name: value}) for value in values.split(",")]
        best = max([best, *rivals], key=lambda search: scores(search)["rouge_mean"])
    print(f"Best: {best}")
    if args.write:
        changes = {"decoding": best.model_dump(), "scores": {"valid": scores(best)}}
        save_model(folder.path, folder.config.model_copy(update=changes))


if __name__ == "__main__":
    main()
