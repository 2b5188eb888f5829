"""Let one extractor label text for another, under the product's rules, as JSONL on standard output.

python -m training_data.teach DATA/diaasq/en/train.json --first 500 > runs/taught.jsonl
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from diaasq_cli import Dialogue, Extractor, read_dialogues
from diaasq_cli.formats import to_record


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--first", type=int, help="How many dialogues of each file.")
    parser.add_argument("--teacher", default="en")
    args = parser.parse_args(argv)
    teacher = Extractor(args.teacher, convention="rules")
    for path in args.files:
        bare = [Dialogue(d.id, d.utterances) for d in islice(read_dialogues(path), args.first)]
        for result in teacher.annotate_batch(bare):
            if isinstance(result, Dialogue):  # products that no opinion is about are labels too
                taught = replace(result, spans={"target": result.spans["target"]}, extra={})
                print(json.dumps(to_record(taught)))


if __name__ == "__main__":
    main()
