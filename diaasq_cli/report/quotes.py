"""Choose the opinions that stand as evidence, and cut each one's sentence out of its post."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diaasq_cli.dialogue import ROLES
from diaasq_cli.report.mentions import Mentions
from diaasq_cli.report.tables import Report

REACH = 90
"""The most characters that a quotation takes in on either side of its spans."""

CANDIDATES = 20

_SENTENCE_END = re.compile(r"[.!?]+\s+|[。！？\n]+\s*")


@dataclass(frozen=True)
class Quotation:
    """A sentence, who wrote it, and the id of its thread."""

    text: str
    speaker: str | None
    thread: str


def _ranks(groups: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many of its own group stand before each."""
    return np.asarray(pd.Series(groups, copy=False).groupby(groups, sort=False).cumcount())


def choose_examples(rows: pd.DataFrame, per_cell: int, most: int | None = None) -> pd.DataFrame:
    """Some mentions of each product and aspect, and `most` in all, of which larger cells get more.

    Every polarity gets one before the rest are shared in proportion. Within a polarity the most confident
    come first, before any whose theme is inferred, and a speaker comes twice only when no other is left.
    """
    cells = pd.factorize((rows["product"].to_numpy(np.int64) << 32) + rows["aspect"].to_numpy())[0]
    views = 3 * cells + rows["sign"].to_numpy() + 1
    order = np.lexsort((-rows["confidence"], rows["inferred"]))
    repeats = _ranks(((views << 32) + rows["speaker"].to_numpy())[order])
    order = order[repeats.argsort(kind="stable")]
    peers = np.bincount(views)[views[order]]
    order = order[np.lexsort((-peers, _ranks(views[order]) / peers))]
    place = _ranks(cells[order]) + 1
    order, place = order[place <= per_cell], place[place <= per_cell]
    urgency = place / np.sqrt(np.bincount(cells)[cells[order]])
    return rows.iloc[order[urgency.argsort(kind="stable")[:most]]]


def places(row: Mapping[str, Any]) -> list[tuple[int, int, int] | None]:
    """The post, start and end of a mention's target, aspect and opinion."""
    return [
        None if row[f"{role}_post"] < 0 else (row[f"{role}_post"], row[f"{role}_start"], row[f"{role}_end"])
        for role in ROLES
    ]


def sentence(text: str, row: Mapping[str, Any]) -> tuple[int, int, bool, bool]:
    """Where a mention's sentence starts and ends in its post, and whether it is cut short on each side."""
    target, aspect, opinion = places(row)
    _, first, last = opinion or aspect or target or (0, 0, 0)
    if aspect and aspect[0] == row["post"] and abs(aspect[1] - first) <= REACH:
        first, last = min(first, aspect[1]), max(last, aspect[2])
    floor, ceiling = max(first - REACH, 0), min(last + REACH, len(text))
    before = [match.end() for match in _SENTENCE_END.finditer(text, floor, first)]
    after = _SENTENCE_END.search(text, last, ceiling)
    cut_start, cut_end = not before and floor > 0, not after and ceiling < len(text)
    start, end = before[-1] if before else floor, after.end() if after else ceiling
    if cut_start:
        start = text.find(" ", start, first) + 1 or start
    if cut_end and (space := text.rfind(" ", last, end)) > 0:
        end = space
    return start, last + len(text[last:end].rstrip()), cut_start, cut_end


def reads_well(text: str, row: Mapping[str, Any]) -> bool:
    """Whether a mention's sentence is whole and short, has its aspect in it, and is no question."""
    start, end, cut_start, cut_end = sentence(text, row)
    aspect = places(row)[1]
    apart = aspect and not (aspect[0] == row["post"] and start <= aspect[1] < end)
    size = len(text[start:end].encode("utf-8", "replace"))  # a Chinese character says about three letters
    return not (cut_start or cut_end or apart or text[end - 1] in "?？") and 20 <= size <= 160


def best_quotation(mentions: Mentions, rows: pd.DataFrame) -> Quotation:
    """Of the first examples among these mentions of one cell, the first that reads well."""
    examples = choose_examples(rows, CANDIDATES).to_dict("records")
    good = (
        row
        for row in examples
        if reads_well(mentions.threads.get(row["thread"]).posts[row["post"]].text, row)
    )
    return quotation(mentions, next(good, examples[0]))


def quotation(mentions: Mentions, row: Mapping[str, Any]) -> Quotation:
    """A mention's sentence."""
    thread = mentions.threads.get(row["thread"])
    text = thread.posts[row["post"]].text
    start, end, cut_start, cut_end = sentence(text, row)
    quoted = f"{'…' * cut_start}{text[start:end]}{'…' * cut_end}"
    return Quotation(quoted, mentions.speakers[row["speaker"]], thread.id)


def quoted_extremes(report: Report, sign: int, count: int) -> Iterator[tuple[dict[str, Any], Quotation]]:
    """The most praised or criticised cells, each with its most confident quotation of that polarity."""
    cells, rows = report.extremes(sign, count), report.mentions.rows
    candidates = rows[rows["sign"] == sign].merge(cells[["product", "aspect"]])
    examples = choose_examples(candidates, 1).to_dict("records")
    chosen = {(row["product"], row["aspect"]): row for row in examples}
    for cell in cells.to_dict("records"):
        yield cell, quotation(report.mentions, chosen[cell["product"], cell["aspect"]])
