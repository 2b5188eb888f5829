"""`d-hgn-t5` beside transformers' float32 `generate` on the same T5, with the same prompt and beam.

    python -m benchmarks.adapter_speed SAMSUM/val.json

Our side runs from raw text, with its graph. The plain side has no adapter and gets its pieces ready-made, in
batches of like length. Neither counts loading. Exits with 1 unless ours is twice as fast as every other.
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean

from benchmarks.common import print_table, processor
from diaasq_cli import Dialogue, read_dialogues
from diaasq_cli.backbones.seq2seq import Seq2SeqFiles
from diaasq_cli.model_folder import ModelFolder
from diaasq_cli.summarization.architectures.dhgn_t5.loaded import LoadedAdapter
from diaasq_cli.summarization.method import Options

GOAL = 2


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--model", default="d-hgn-t5")
    parser.add_argument("--first", type=int, default=48, help="how many dialogues to time")
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 8], help="the plain side's sizes")
    args = parser.parse_args(argv)
    ours = LoadedAdapter(ModelFolder.open(args.model, "summaries"), Options(device="cpu"))
    tokenizer, model = Seq2SeqFiles(str(ours.files.folder), ours.files.folder).load("cpu", True)
    dialogues, search = list(islice(read_dialogues(args.dialogues), args.first)), ours.search
    pieces = {own: ours.reader.passage(ours.reader.shown(own).dialogue, ()).pieces for own in dialogues}

    def plain(size: int, some: Sequence[Dialogue]) -> list[str]:
        rows, texts = sorted(map(pieces.get, some), key=len), []
        for start in range(0, len(rows), size):
            batch = tokenizer.pad({"input_ids": rows[start : start + size]}, return_tensors="pt")
            written = model.generate(**batch, num_beams=search.beam, max_new_tokens=search.max_length)
            texts += tokenizer.batch_decode(written, skip_special_tokens=True)
        return texts

    sides: dict[str, Callable[[Sequence[Dialogue]], list[str]]] = {
        f"{args.model}, {ours.precision}": lambda some: [summary.text for summary in ours.summarize(some)],
        **{f"generate, {size} at a time": partial(plain, size) for size in args.batches},
    }
    rows = []
    for name, side in sides.items():
        side([min(dialogues, key=lambda own: len(pieces[own]))])
        began = time.perf_counter()
        words = fmean(len(text.split()) for text in side(dialogues))
        rows.append((name, (time.perf_counter() - began) / len(dialogues), words))
    print_table(
        f"{len(dialogues)} dialogues at beam {search.beam} on {processor()}",
        ["side", "seconds a dialogue", "words a summary", "times ours"],
        ([*row, row[1] / rows[0][1]] for row in rows),
    )
    return int(min(seconds for _, seconds, _ in rows[1:]) < GOAL * rows[0][1])


if __name__ == "__main__":
    sys.exit(main())
