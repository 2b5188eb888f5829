"""How well `diaasq report` groups the names of products, and what it makes of aspects.

    python -m benchmarks.report_grouping DATA --splits test
    python -m benchmarks.report_grouping DATA --sample 50

DATA has a folder for each language. Each record's `products` lists the spellings of each of its products. A
language's splits are grouped as one set of results, and every two spellings in a record make a pair.
--sample also groups each `source` into themes, and prints that many merges and inferences to be judged.
"""

import argparse
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from benchmarks.common import print_table, read_split
from diaasq_cli.backbones.phrase_encoder import encode_phrases
from diaasq_cli.dialogue import Dialogue, Quadruple
from diaasq_cli.names.keys import aspect_key, product_key
from diaasq_cli.report.mentions import Mentions, read_mentions
from diaasq_cli.report.naming import Naming
from diaasq_cli.report.threads import ThreadStore

LANGUAGES = ("en", "zh")


def grouped(dialogues: Sequence[Dialogue], naming: Naming) -> Mentions:
    with tempfile.TemporaryFile() as scratch:
        return read_mentions(dialogues, ThreadStore(scratch), naming)


def count_pairs(dialogues: Sequence[Dialogue], group: bool) -> Counter[tuple[bool, bool]]:
    """Pairs by whether the labels join them, and whether the report does."""
    judged = [  # an opinion for every mention, so that each name has a row in the report
        replace(
            dialogue, quadruples=tuple(Quadruple(s, None, None, "pos") for s in dialogue.role_spans("target"))
        )
        for dialogue in dialogues
    ]
    products = grouped(judged, Naming(group=group)).products
    pairs: Counter[tuple[bool, bool]] = Counter()
    for dialogue in dialogues:
        names = [
            (number, product_key(name) if (code := products.find(name)) is None else code)
            for number, spellings in enumerate(dialogue.extra["products"])
            for name in spellings
        ]
        pairs.update((a[0] == b[0], a[1] == b[1]) for a, b in combinations(names, 2))
    return pairs


def product_rows(data: dict[str, list[Dialogue]]) -> Iterator[Sequence[object]]:
    for method, group in (("--no-group", False), ("default", True)):
        counts = {language: count_pairs(dialogues, group) for language, dialogues in data.items()}
        for language, pairs in (counts | {"both": sum(counts.values(), Counter())}).items():
            right, wrong, missed = pairs[True, True], pairs[False, True], pairs[True, False]
            shares = (f"{100 * right / max(1, right + other):.1f}" for other in (wrong, missed))
            yield method, language, right + missed, *shares


def print_themes(language: str, dialogues: Sequence[Dialogue], size: int) -> None:
    """Mentions are sampled, so a common wording weighs more."""
    sources = defaultdict(list)
    for dialogue in dialogues:
        sources[str(dialogue.extra.get("source")).split()[0]].append(dialogue)
    merged, inferred, bare = [], [], 0
    for own in sources.values():
        mentions = grouped(own, Naming(group=True, encode=encode_phrases))
        for row in mentions.rows.itertuples():
            theme = mentions.aspects.label(row.aspect)
            bare += row.aspect_spelling < 0
            if row.inferred:
                inferred.append(f"{mentions.wordings[row.wording]} → {theme}")
            elif row.aspect >= 0:
                aspect = mentions.aspects.spellings[row.aspect_spelling]
                merged += [f"{aspect} → {theme}"] * (aspect_key(aspect) != aspect_key(theme))
    print(f"\n{language}: {len(merged)} merged; a theme for {len(inferred)} of {bare} opinions with none")
    for found in (merged, inferred):
        print("\n" + " | ".join(random.Random(0).sample(found, min(size, len(found)))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--splits", nargs="+", default=["train", "valid"])
    parser.add_argument("--sample", type=int, default=0, metavar="N")
    args = parser.parse_args()
    data = {
        language: [dialogue for split in args.splits for dialogue in read_split(args.data, language, split)]
        for language in LANGUAGES
    }
    header = ("method", "language", "pairs of one product", "precision", "recall")
    print_table(f"Products in {' and '.join(args.splits)}", header, product_rows(data))
    for language in LANGUAGES if args.sample else ():
        print_themes(language, data[language], args.sample)


if __name__ == "__main__":
    main()
