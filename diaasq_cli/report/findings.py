"""The answer in short: each leading product's top complaints and praises, and products side by side."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from diaasq_cli.names.keys import UNNAMED
from diaasq_cli.report.quotes import Quotation, best_quotation
from diaasq_cli.report.tables import Report

LEADING, MOST_CHOSEN = 3, 10
"""How many products get findings, and how many of those that the user lists or compares."""
POINTS = 3
"""How many complaints, and how many praises, a product gets."""
Z = 1.96


@dataclass(frozen=True)
class Point:
    """A theme that people complain of, or praise."""

    aspect: int
    speakers: int
    interval: tuple[float, float]
    """Around their share of the product's speakers, in percent."""
    opposed: int
    """How many people say the opposite."""
    inferred: int
    """How many of the speakers never name the aspect."""
    quotation: Quotation


@dataclass(frozen=True)
class Finding:
    """What a product's speakers say most. Each point has at least the report's `min_speakers`."""

    product: int
    speakers: int
    complaints: list[Point]
    praises: list[Point]


def interval(some: int, everyone: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share, in percent."""
    spread = Z * math.sqrt(some * (everyone - some) / everyone + Z * Z / 4)
    low, high = (100 * (some + Z * Z / 2 + side * spread) / (everyone + Z * Z) for side in (-1, 1))
    return round(max(low, 0.0), 1), round(high, 1)


def leading_products(report: Report, chosen: Sequence[int] = ()) -> list[int]:
    """The chosen ones, or else those that most people judge. Opinions with no product count as one."""
    table = report.products.sort_values("speakers", ascending=False, kind="stable")
    if chosen:
        return [code for code in table["product"].tolist() if code in chosen][:MOST_CHOSEN]
    table = table[~table["product"].isin(report.mentions.aside) & ~table["thin"]].head(LEADING + 1)
    codes = table["product"].tolist()
    return list(codes[:1] + [code for code in codes[1:] if code != UNNAMED])[:LEADING]


def _people(rows: pd.DataFrame) -> pd.Series:
    return rows.groupby("aspect")["speaker"].nunique()


def _points(report: Report, rows: pd.DataFrame, sign: int, speakers: int) -> Iterator[Point]:
    view = rows[(rows["sign"] == sign) & (rows["aspect"] != UNNAMED)]
    people = _people(view).sort_values(ascending=False, kind="stable")
    opposed, explicit = _people(rows[rows["sign"] == -sign]), _people(view[~view["inferred"]])
    for aspect, count in people[people >= report.min_speakers].head(POINTS).items():
        yield Point(
            aspect,
            count,
            interval(count, speakers),
            int(opposed.get(aspect, 0)),
            count - int(explicit.get(aspect, 0)),
            best_quotation(report.mentions, view[view["aspect"] == aspect]),
        )


def find_findings(report: Report, products: Sequence[int]) -> Iterator[Finding]:
    """The findings for each of these products."""
    for product in products:
        rows = report.mentions.rows[report.mentions.rows["product"] == product]
        speakers = int(rows["speaker"].nunique())
        complaints, praises = (list(_points(report, rows, sign, speakers)) for sign in (-1, 1))
        yield Finding(product, speakers, complaints, praises)


def compare(report: Report, products: Sequence[int]) -> dict[int | None, list[tuple[int, int]]]:
    """For each theme, and first under None for all, how many people praise and criticise each product.

    Themes with more people come first.
    """
    rows = report.mentions.rows
    rows = rows[rows["product"].isin(products) & (rows["sign"] != 0)]
    table: dict[int | None, list[tuple[int, int]]] = {}
    for aspect, own in [(None, rows), *rows[rows["aspect"] != UNNAMED].groupby("aspect")]:
        votes = set(zip(own["product"].tolist(), own["sign"].tolist(), own["speaker"].tolist(), strict=True))
        people = Counter((product, sign) for product, sign, _ in votes)
        table[aspect] = [(people[product, 1], people[product, -1]) for product in products]
    return dict(sorted(table.items(), key=lambda item: -sum(map(sum, item[1]))))
