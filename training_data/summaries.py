"""Write the folder that `d-hgn-t5` trains on: SAMSum's chats, real threads with our summaries, support chats.

python -m training_data.summaries DATA --chats 1000 --out runs/summaries
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from diaasq_cli import storage
from diaasq_cli.dialogue import Dialogue
from diaasq_cli.formats import read_dialogues, to_record

HERE = Path(__file__).parent


def summarised(threads: Path) -> list[Dialogue]:
    """Those of a file's threads that have a summary here."""
    rows = map(json.loads, (HERE / "thread-summaries.jsonl").read_text("utf-8").splitlines())
    summaries = {row["id"]: row["summary"] for row in rows}
    return [
        replace(thread, quadruples=None, spans={}, summaries=(summaries[thread.id],), extra={})
        for thread in read_dialogues(threads)
        if thread.id in summaries
    ]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="The folder that holds samsum and threads.")
    parser.add_argument("--chats", type=int, default=1000, help="How many of SAMSum's to train on.")
    parser.add_argument("--valid", type=int, default=60, help="How many of SAMSum's to validate on.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args(argv)
    chats = list(read_dialogues(args.data / "samsum" / "train.json", on_error=lambda _: None))
    splits = {
        "train": [
            *Random(args.seed).sample(chats, min(args.chats, len(chats))),
            *summarised(args.data / "threads" / "en" / "train.jsonl"),
            *read_dialogues(HERE / "support.jsonl"),
        ],
        "valid": list(read_dialogues(args.data / "samsum" / "val.json"))[: args.valid],
        "threads": summarised(args.data / "threads" / "en" / "valid.jsonl"),
    }
    for name, dialogues in splits.items():
        lines = (json.dumps(to_record(dialogue)) + "\n" for dialogue in dialogues)
        storage.write_text(args.out / f"{name}.jsonl", "".join(lines))


if __name__ == "__main__":
    main()
