"""Tune how `d-hgn-t5` chooses among its finished beams, from one search of the validation dialogues.

    python -m benchmarks.adapter_search MODEL SAMSUM/val.json [--first 250] [--write]

The best settings have the highest mean of ROUGE-1, ROUGE-2 and ROUGE-L. --write stores them in the model's
config.json, with their validation scores.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

from diaasq_cli import read_dialogues
from diaasq_cli.model_folder import ModelFolder, save_model
from diaasq_cli.summarization.architectures.dhgn_t5.loaded import LoadedAdapter
from diaasq_cli.summarization.architectures.dhgn_t5.search import choose
from diaasq_cli.summarization.method import Options
from diaasq_cli.summarization.training.validation import validation_scores

LENGTH_PENALTIES, AGREEMENTS = (0.7, 1.0, 1.3, 1.6), (0.0, 0.5, 1.0, 2.0)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("valid", type=Path)
    parser.add_argument("--first", type=int, help="use only so many dialogues")
    parser.add_argument("--beam", type=int)
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args(argv)
    folder = ModelFolder.open(args.model, "summaries")
    model, gold = (
        LoadedAdapter(folder, Options(beam=args.beam)),
        list(islice(read_dialogues(args.valid), args.first)),
    )
    shown = list(map(model.reader.shown, gold))
    found = model.find([part.dialogue for part in shown])
    scores = {}
    for penalty, agreement in product(LENGTH_PENALTIES, AGREEMENTS):
        search = model.search.model_copy(update={"length_penalty": penalty, "agreement": agreement})
        predicted = [
            replace(
                dialogue, summaries=(model.reader.summary(choose(own.candidates, search).pieces, part.names),)
            )
            for dialogue, (own, _), part in zip(gold, found, shown, strict=True)
        ]
        scores[search] = {name: round(value, 2) for name, value in validation_scores(gold, predicted).items()}
        print(search, "|", *(f"{name}={value}" for name, value in scores[search].items()), flush=True)
    best = max(scores, key=lambda search: scores[search]["rouge_mean"])
    print(f"Best: {best}")
    if args.write:
        changes = {"decoding": best.model_dump(), "scores": {"valid": scores[best]}}
        save_model(folder.path, folder.config.model_copy(update=changes))


if __name__ == "__main__":
    main()
