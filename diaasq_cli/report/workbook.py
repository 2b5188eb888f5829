"""The report as an Excel workbook: the summary tables, and every opinion with its post."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from diaasq_cli.formats.workbook import Book
from diaasq_cli.names.keys import UNNAMED, tidy
from diaasq_cli.report.export import to_json
from diaasq_cli.report.mentions import SIGNS
from diaasq_cli.report.quotes import quotation
from diaasq_cli.report.summary import VIEWS, Overview
from diaasq_cli.report.tables import COUNTS, Report

_WIDTHS = {"product": 24, "theme": 22, "name": 24, "spelling": 30, "opinion": 30, "date": 18, "note": 110}
_WIDTHS |= {"quotation": 70, "post": 90}
_NAMES = ("product", "aspect")
_POLARITIES = {sign: polarity for polarity, sign in SIGNS.items()}
_OPINIONS = (
    *("product", "theme", "inferred", "polarity", "opinion", "aspect as written", "product as written"),
    *("confidence", "speaker", "date", "stars", "thread", "post number", "quotation", "post"),
)


def _findings(summary: Overview) -> Iterator[Sequence[object]]:
    mentions = summary.report.mentions
    for finding in summary.findings:
        for sign, view in VIEWS.items():
            for point in finding.praises if sign > 0 else finding.complaints:
                yield (
                    *(
                        mentions.products.label(finding.product),
                        view[:-1],
                        mentions.aspects.label(point.aspect),
                    ),
                    *(point.speakers, finding.speakers, round(100 * point.speakers / finding.speakers, 1)),
                    *(*point.interval, point.inferred, point.opposed, tidy(point.quotation.text)),
                )


def _opinions(report: Report) -> Iterator[Sequence[object]]:
    mentions = report.mentions
    products, aspects = mentions.products, mentions.aspects
    for row in mentions.rows.itertuples(index=False):
        thread = mentions.threads.get(row.thread)
        written = (
            (mentions.wordings, row.wording),
            (aspects.spellings, row.aspect_spelling),
            (products.spellings, row.product_spelling),
        )
        date = None if math.isnan(row.time) else datetime.fromtimestamp(row.time, timezone.utc)
        yield (
            *(products.label(row.product), aspects.label(row.aspect), row.inferred, _POLARITIES[row.sign]),
            *(None if code == UNNAMED else texts[code] for texts, code in written),
            *(row.confidence, mentions.speakers[row.speaker], date and date.replace(tzinfo=None), row.stars),
            *(thread.id, row.post, quotation(mentions, row._asdict()).text, thread.posts[row.post].text),
        )


def write_workbook(summary: Overview, path: Path, filters: str) -> None:
    """Write the workbook. A table with no rows has no sheet."""
    report, tables, book = summary.report, to_json(summary, 1), Book(_WIDTHS)

    def add(
        title: str, keys: Sequence[str], rows: Iterable[dict[str, Any]], nameless: str = "(no {})"
    ) -> None:
        filled = (
            [nameless.format(key) if row[key] is None and key in _NAMES else row[key] for key in keys]
            for row in rows
        )
        book.add(title, ["theme" if key == "aspect" else key for key in keys], filled)

    shares = ("people", "of", "percent", "likely from", "likely to", "inferred", "opposed")
    book.add("Findings", ("product", "view", "theme", *shares, "quotation"), _findings(summary))
    notes = [f"Only: {filters}"] * bool(filters) + list(summary.coverage_lines())
    book.add("Coverage", ["note"], ([note] for note in notes or ["These results hold no posts."]))
    add("Stars", ("stars", "posts", "no_complaint", "mentions", "net"), summary.stars)
    sides = {f"{key} {side}": (side, key) for side in ("before", "since") for key in ("speakers", "of")}
    changes = (
        row | {name: row[side][key] for name, (side, key) in sides.items()} for row in tables["changes"]
    )
    add("Changes", ("product", "aspect", "polarity", "date", *sides), changes, "(any {})")
    add("Comparison", ("aspect", "product", "for", "against"), tables["comparison"], "(any {})")
    mentioned = set(tables["only_mentioned"])
    products = (row | {"only_mentioned": row["product"] in mentioned} for row in tables["products"])
    add("Products", ("product", *COUNTS, "only_mentioned"), products)
    add("Themes", ("aspect", *COUNTS), tables["aspects"])
    add("Products by theme", (*_NAMES, *COUNTS), tables["cells"])
    merges = (
        (kind, name, spelling, mentions)
        for kind, groups in (*tables["merged"].items(), ("inferred", tables["inferred"]))
        for name, group in groups.items()
        for spelling, mentions in group.items()
    )
    book.add("Merges", ("kind", "name", "spelling", "mentions"), merges)
    book.add("Opinions", _OPINIONS, _opinions(report))
    book.save(path)
