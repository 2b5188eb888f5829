"""Which dialogues get a digest, and how far each kind of evidence for an opinion's product can be trusted.

    diaasq extract DATA/threads/en/valid.jsonl --output en.jsonl
    python -m benchmarks.digest en.jsonl --gold DATA/threads/en/valid.jsonl

Only dialogues of several posts count. An opinion that is sure enough to state is right if its post has a
label with that polarity, whose target's name holds or is held in its own.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import print_table
from diaasq_cli import Dialogue, read_dialogues
from diaasq_cli.digest import digest, suits
from diaasq_cli.digest.products import Evidence
from diaasq_cli.digest.verdicts import Verdict, verdicts
from diaasq_cli.names.keys import product_key


def is_right(verdict: Verdict, gold: Dialogue) -> bool:
    """Whether its post's labels judge that product that way."""
    own = product_key(verdict.target or "")
    names = (
        product_key(row.target.text)
        for row in gold.quadruples or ()
        if row.target
        and row.opinion
        and (row.opinion.utterance, row.polarity) == (verdict.post, verdict.polarity)
    )
    return any(own in name or name in own for name in names)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path, nargs="+", help="made by diaasq extract")
    parser.add_argument("--gold", type=Path, nargs="+", default=[])
    args = parser.parse_args(argv)
    gold = {one.id: one for path in args.gold for one in read_dialogues(path)}
    for path in args.results:
        threads = [one for one in read_dialogues(path) if len(one.utterances) > 1]
        began = time.process_time()
        longest = max(len(digest(one).text) for one in threads)
        each = 1000 * (time.process_time() - began) / len(threads)
        header = ("dialogues", "suit a digest", "most characters", "ms each")
        print_table(str(path), header, [(len(threads), sum(map(suits, threads)), longest, each)])
        marks = defaultdict(list)
        for thread in (one for one in threads if one.id in gold):
            for verdict in (one for one in verdicts(thread) if one.one_sided and one.target):
                marks[verdict.evidence].append(is_right(verdict, gold[thread.id]))
        if marks:
            rows = [(e.value, e.reliable, sum(marks[e]), len(marks[e])) for e in Evidence if marks[e]]
            print_table("The product, by its evidence", ("evidence", "credited", "right", "of"), rows)


if __name__ == "__main__":
    main()
