"""What a report opens with, as data and in plain words, for the terminal, the page and the exports alike."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from diaasq_cli.formats.fields import counted
from diaasq_cli.report.findings import Finding, Point, compare, find_findings, leading_products
from diaasq_cli.report.tables import Report
from diaasq_cli.report.trends import Change, find_changes

VIEWS = {-1: "complaints", 1: "praises"}
MOST_CHANGES = 6


def whole(number: float) -> int:
    """Rounded as the page rounds, with halves going up."""
    return math.floor(number + 0.5)


def people(count: int) -> str:
    """`1 person` or `2 people`."""
    return "1 person" if count == 1 else f"{count:,} people"


def _share(some: float, everyone: float) -> str:
    return f"{some:,} ({whole(100 * some / everyone)}%)"


def _part(some: int, everyone: int) -> str:
    return f"{whole(100 * some / everyone)}% of people ({some:,} of {everyone:,})"


def point_words(point: Point, speakers: int) -> str:
    """How many people make a point, as the page says it too."""
    low, high = math.floor(point.interval[0]), math.ceil(point.interval[1])
    words = f"{people(point.speakers)} ({whole(100 * point.speakers / speakers)}%, likely {low}–{high}%)"
    inferred = f", {point.inferred:,} inferred" if point.inferred else ""
    opposed = f"; {point.opposed:,} disagree{'s' * (point.opposed == 1)}" if point.opposed else ""
    return words + inferred + opposed


@dataclass(frozen=True)
class Overview:
    """A report's findings, changes, comparison and coverage, each worked out when first asked for."""

    report: Report
    compared: Sequence[int] = ()
    featured: Sequence[int] = ()
    """The products that get findings. Default: the leading ones."""

    @cached_property
    def leading(self) -> list[int]:
        """The products that the findings and the changes are about."""
        return leading_products(self.report, self.featured)

    @cached_property
    def findings(self) -> list[Finding]:
        """Top complaints and praises. A product with neither is passed over, unless the user chose it."""
        found = find_findings(self.report, self.leading)
        return [one for one in found if one.complaints or one.praises or self.featured]

    @cached_property
    def changes(self) -> list[Change] | None:
        """What rose or fell, or None if there are too few dated opinions to tell."""
        return find_changes(self.report, self.leading)

    @cached_property
    def comparison(self) -> dict[int | None, list[tuple[int, int]]]:
        """The people for and against each compared product, by theme."""
        return compare(self.report, self.compared) if self.compared else {}

    @cached_property
    def stars(self) -> list[dict[str, Any]]:
        """For each rating, its posts before any filter, and the counts of its opinions."""
        coverage = self.report.mentions.coverage
        if not coverage.rated:
            return []
        counts = {row["stars"]: row for row in self.report.tally("stars").to_dict("records")}
        return [
            {"stars": stars, "posts": posts, "no_complaint": coverage.uncriticised[stars]}
            | {
                key: counts.get(stars, {}).get(key, nothing)
                for key, nothing in (("mentions", 0), ("net", None))
            }
            for stars, posts in sorted(coverage.rated.items())
        ]

    def change_lines(self) -> Iterator[str]:
        """A sentence for each of the largest changes."""
        mentions = self.report.mentions
        for change in (self.changes or [])[:MOST_CHANGES]:
            theme = "" if change.aspect is None else f" about {mentions.aspects.label(change.aspect)}"
            yield (
                f"{mentions.products.label(change.product)}: {VIEWS[change.sign]}{theme} "
                f"{'rose' if change.shift > 0 else 'fell'}, from {_part(*change.before)} before "
                f"{change.date} to {_part(*change.since)} since."
            )
        if self.changes == []:
            yield "Nothing rose or fell by more than chance would explain."
        elif (more := len(self.changes or ()) - MOST_CHANGES) > 0:
            yield f"And {counted(more, 'smaller change')}, which --format json or xlsx lists."

    def coverage_lines(self) -> Iterator[str]:
        """What the opinions leave unsaid."""
        mentions = self.report.mentions
        coverage, rows = mentions.coverage, mentions.rows
        if coverage.posts:
            silent = _share(coverage.silent, coverage.posts)
            yield f"Of {counted(coverage.posts, 'post')} read, {silent} gave no opinion."
        if coverage.skipped:
            yield f"Skipped as unreadable: {counted(coverage.skipped, 'record')}."
        if coverage.unextracted:
            yield f"Skipped, as they have not been through extract: {counted(coverage.unextracted, 'post')}."
        if (low := coverage.low_rated()) and low["posts"]:
            yield (
                f"Of {counted(int(low['posts']), 'review')} with {low['highest_stars']:g} stars or fewer, "
                f"{_share(low['no_complaint'], low['posts'])} gave no complaint."
            )
        if bare := int((rows["aspect_spelling"] < 0).sum()):
            inferred = int(rows["inferred"].sum())
            placed = f" A theme was inferred for {inferred:,} of them." if inferred else ""
            yield f"Opinions with no aspect: {_share(bare, len(rows))}.{placed}"
        if unnamed := int((rows["product"] < 0).sum()):
            advice = " If the posts are about one product, name it with --target." * (2 * unnamed > len(rows))
            yield f"Opinions with no product: {_share(unnamed, len(rows))}.{advice}"
        if mentions.ungrouped:
            yield mentions.ungrouped
