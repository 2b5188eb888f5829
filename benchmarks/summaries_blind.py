"""A blind reading of the default's summaries beside `d-hgn`'s, since ROUGE does not see who did what.

    python -m benchmarks.summaries_blind write DATA runs/blind
    python -m benchmarks.summaries_blind count runs/blind

`write` draws threads and chats from the test splits. It puts each in sheet.md with its two summaries,
shuffled and unnamed, and keeps their names in key.json. A judge who has seen only the sheet writes
verdicts.jsonl, with a line for each summary: {"summary": "7A", "nothing_false": true, "main_point": false}.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

from benchmarks.common import print_table
from diaasq_cli import Dialogue, Summarizer, read_dialogues, storage
from diaasq_cli.formats import find_splits

QUESTIONS = {
    "nothing_false": "Is every statement supported, and credited to the right person and product?",
    "main_point": "From the summary alone, would one know what the dialogue was about and came to?",
}


def write(data: Path, folder: Path, count: int, split: str, models: Sequence[str], seed: int) -> None:
    """The sheet and its key."""
    random, sheet, key = Random(seed), [f"- {name}: {question}" for name, question in QUESTIONS.items()], {}
    number = 0
    for kind, source in (("threads", data / "threads" / "en"), ("chats", data / "samsum")):
        every = [Dialogue(d.id, d.utterances) for d in read_dialogues(find_splits(source)[split])]
        every = [dialogue for dialogue in every if len(dialogue.utterances) > 1]
        drawn = random.sample(every, min(count, len(every)))
        results = [Summarizer(None if name == "default" else name).summarize_batch(drawn) for name in models]
        for dialogue, *own in zip(drawn, *results, strict=True):
            number += 1
            sheet.append(f"\n## {number}\n")
            for index, post in enumerate(dialogue.utterances):
                parent = "" if post.reply_to in (None, index - 1) else f", to {post.reply_to + 1}"
                sheet.append(f"[{index + 1}{parent}] {post.speaker}: {' '.join(post.text.split())}")
            shuffled = random.sample(list(zip(models, own, strict=True)), len(models))
            for letter, (name, result) in enumerate(shuffled, ord("A")):
                made = isinstance(result, Dialogue)
                sheet.append(f"\n{number}{chr(letter)}: {result.summaries[0] if made else '(none)'}")
                key[f"{number}{chr(letter)}"] = [
                    kind,
                    name,
                    result.extra["summary_model"] if made else "none",
                ]
    storage.write_text(folder / "sheet.md", "\n".join(sheet) + "\n")
    storage.write_json(folder / "key.json", key)


def count(folder: Path) -> None:
    """Each model's counts, and the default's by the summariser that it chose."""
    lines = (folder / "verdicts.jsonl").read_text("utf-8").splitlines()
    verdicts = {verdict["summary"]: verdict for verdict in map(json.loads, lines)}
    groups = defaultdict(list)
    for label, (kind, name, chosen) in json.loads((folder / "key.json").read_bytes()).items():
        for row in {name, name if chosen == name else f"{name}: {chosen}"}:
            groups[kind, row].append(verdicts[label])
    print_table(
        "As judged",
        ["input", "model", "summaries", "nothing false", "main point"],
        (
            [*row, len(own), *(sum(v[name] for v in own) for name in QUESTIONS)]
            for row, own in sorted(groups.items())
        ),
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    writing = steps.add_parser("write")
    writing.add_argument("data", type=Path)
    writing.add_argument("folder", type=Path)
    writing.add_argument("--count", type=int, default=50, help="of each kind")
    writing.add_argument("--split", choices=["valid", "test"], default="test")
    writing.add_argument("--models", nargs="+", default=["default", "d-hgn"])
    writing.add_argument("--seed", type=int, default=0)
    steps.add_parser("count").add_argument("folder", type=Path)
    args = parser.parse_args(argv)
    if args.step == "write":
        write(args.data, args.folder, args.count, args.split, args.models, args.seed)
    else:
        count(args.folder)


if __name__ == "__main__":
    main()
