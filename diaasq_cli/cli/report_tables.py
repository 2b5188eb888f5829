"""The report as a person reads it in a terminal."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import pandas as pd
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from diaasq_cli.cli.terminal import POLARITY_STYLES, new_table, plain
from diaasq_cli.formats.fields import counted
from diaasq_cli.names.keys import UNNAMED, tidy
from diaasq_cli.report.findings import Finding
from diaasq_cli.report.naming import MENTIONED
from diaasq_cli.report.quotes import quoted_extremes
from diaasq_cli.report.summary import VIEWS, Overview, people, point_words
from diaasq_cli.report.tables import Report

NAME_WIDTH = 24
"""Longer names wrap."""
SPELLINGS = 8


def report_view(summary: Overview, filters: str, top: int, width: int) -> Iterator[RenderableType]:
    """The totals, the findings and what they rest on, the products by theme, and what was merged."""
    report = summary.report
    if report.total.empty:
        yield plain(f"No opinions have {filters}." if filters else "These results hold no opinions.")
        yield from map(plain, summary.coverage_lines())
        return
    (total,) = report.total.to_dict("records")
    yield Text(
        f"{counted(total['mentions'], 'opinion')} from {counted(total['speakers'], 'speaker')} "
        f"in {counted(report.threads, 'thread')}",
        "bold",
    )
    if filters:
        yield plain(f"Only: {filters}")
    mentioned = report.products["product"].map(report.mentions.aside) == MENTIONED
    main, others = report.products[~mentioned], report.products[mentioned]
    products = _first(report, main, top)
    # Where too few people agree for any finding, the strongest cells are the next best thing.
    extremes = 0 if any(one.complaints or one.praises for one in summary.findings) else (top + 1) // 2
    sections = (
        *(_finding(report, finding) for finding in summary.findings),
        _lines("Over time", summary.change_lines()),
        _comparison(summary, top),
        _lines("Coverage", summary.coverage_lines()),
        _stars(summary),
        _products(report, "Products", products, len(main)),
        _products(report, "Only mentioned in reviews of other products", others.head(top), len(others)),
        _matrix(report, products, width),
        _extremes(report, "Most praised", 1, extremes),
        _extremes(report, "Most criticised", -1, extremes),
        _merged(report, top),
    )
    for section in filter(None, map(list, sections)):
        yield Text()
        yield from section
    yield Text()
    yield Text(
        "Likely is a 95% interval. Inferred counts people whose words imply a theme and name no aspect.\n"
        "Net is positive less negative opinions, in percent of all. By speaker, each person weighs the "
        f"same.\n* Too little evidence: under {counted(report.min_speakers, 'speaker')}.",
        "dim",
    )


def _first(report: Report, table: pd.DataFrame, count: int) -> pd.DataFrame:
    """The first named products, and the rows for other products and for none."""
    unnamed = table["product"].isin([UNNAMED, *report.mentions.aside])
    return table[unnamed | ((~unnamed).cumsum() <= count)]


def _name(name: object, style: str = "") -> Text:
    return plain(tidy(str(name)), style)


def _net(row: Mapping[str, Any], key: str = "net") -> Text:
    size = math.floor(abs(row[key]) + 0.5)
    sign, polarity = ("", "other") if size == 0 else ("+", "pos") if row[key] > 0 else ("-", "neg")
    style = "dim" if row["thin"] else POLARITY_STYLES[polarity]
    return Text(f"{sign}{size}{'*' if row['thin'] else ' '}", style)


def _lines(title: str, lines: Iterable[str]) -> Iterator[RenderableType]:
    if shown := list(lines):
        yield Text(title, "bold")
        yield from map(_name, shown)


def _finding(report: Report, finding: Finding) -> Iterator[RenderableType]:
    name = _name(report.mentions.products.label(finding.product), "bold")
    yield Text.assemble(name, f": what {people(finding.speakers)} said")
    for sign, points in ((-1, finding.complaints), (1, finding.praises)):
        style = POLARITY_STYLES["pos" if sign > 0 else "neg"]
        none = "" if points else f": none on a theme that {people(report.min_speakers)} share"
        yield Text.assemble((f"  Top {VIEWS[sign]}", style), (none, "dim"))
        for point in points:
            theme = _name(report.mentions.aspects.label(point.aspect), "bold")
            yield Padding.indent(Text.assemble(theme, f": {point_words(point, finding.speakers)}"), 4)
            source = ", ".join(filter(None, (point.quotation.speaker, point.quotation.thread)))
            quoted = Text.assemble(_name(f"“{point.quotation.text}”"), " ", _name(f"({source})", "dim"))
            yield Padding.indent(quoted, 6)


def _comparison(summary: Overview, top: int) -> Iterator[RenderableType]:
    if not summary.compared:
        return
    mentions = summary.report.mentions
    names = (tidy(mentions.products.label(code)) for code in summary.compared)
    table = new_table("Theme", *names, numbers_from=1)
    for aspect, counts in islice(summary.comparison.items(), top + 1):
        cells = (f"{pos:,} for, {neg:,} against" if pos or neg else "·" for pos, neg in counts)
        table.add_row(_name("(any theme)" if aspect is None else mentions.aspects.label(aspect)), *cells)
    yield Text.assemble(("Compared", "bold"), (": people for and against", "dim"))
    yield table
    if (more := len(summary.comparison) - top - 1) > 0:
        yield Text(f"and {counted(more, 'more theme')}; raise --top to see them.", "dim")


def _stars(summary: Overview) -> Iterator[RenderableType]:
    table = new_table("Stars", "Posts", "No complaint", "Mentions", "Net ", numbers_from=0)
    for row in summary.stars:
        counts = (f"{row[key]:,}" for key in ("posts", "no_complaint", "mentions"))
        table.add_row(f"{row['stars']:g}", *counts, _net(row | {"thin": False}) if row["mentions"] else "· ")
    if table.rows:
        yield table


def _products(report: Report, title: str, products: pd.DataFrame, known: int) -> Iterator[RenderableType]:
    if products.empty:
        return
    counts = ("mentions", "speakers", "pos", "neg", "other")
    headings = ("Product", "Mentions", "Speakers", "Pos", "Neg", "Other", "Net ", "By speaker ")
    table = new_table(*headings, title=title, numbers_from=1)
    table.collapse_padding = True
    table.columns[0].max_width = NAME_WIDTH
    for row in products.to_dict("records"):
        name = _name(report.mentions.products.label(row["product"]))
        table.add_row(name, *(f"{row[count]:,}" for count in counts), _net(row), _net(row, "speaker_net"))
    yield table
    if more := known - len(products):
        yield Text(f"and {counted(more, 'more product')}; raise --top to see them.", "dim")


def _matrix(report: Report, products: pd.DataFrame, width: int) -> Iterator[RenderableType]:
    """The products' most mentioned themes, as many as fit the width."""
    if products.empty:
        return
    names, aspects = report.mentions.products, report.mentions.aspects
    cells = report.cells[report.cells["product"].isin(products["product"])]
    weights = cells.groupby("aspect")["mentions"].sum()
    ranked = weights.sort_values(ascending=False, kind="stable").index
    labels = [_name(names.label(code)) for code in products["product"]]
    room = width - min(NAME_WIDTH, max(len("Product"), *(label.cell_len for label in labels)))
    columns: dict[int, dict[int, Text]] = {}
    for aspect in sorted(ranked, key=lambda code: code != UNNAMED):
        column = {
            row["product"]: Text.assemble(_net(row), (f"({row['mentions']}/{row['speakers']})", "dim"))
            for row in cells[cells["aspect"] == aspect].to_dict("records")
        }
        heading = min(NAME_WIDTH, _name(aspects.label(aspect)).cell_len)
        room -= 2 + max(heading, *(text.cell_len for text in column.values()))
        if room < 0 and columns.keys() - {UNNAMED}:
            break
        columns[aspect] = column
    order = sorted(columns, key=lambda code: code == UNNAMED)
    table = new_table("Product", *(_name(aspects.label(code)).plain for code in order), numbers_from=1)
    table.collapse_padding = True
    for table_column in table.columns:
        table_column.max_width = NAME_WIDTH
    for label, product in zip(labels, products["product"], strict=True):
        table.add_row(label, *(columns[aspect].get(product, Text("·", "dim")) for aspect in order))
    yield Text.assemble(("Products by theme", "bold"), (": net (mentions/speakers)", "dim"))
    yield table
    if more := len(ranked) - len(columns):
        yield Text(f"and {counted(more, 'more theme')}; see --aspect, --html or --format csv.", "dim")


def _extremes(report: Report, title: str, sign: int, count: int) -> Iterator[RenderableType]:
    table = new_table("Product", "Theme", "Net ", "Speakers", "Quotation", title=title)
    table.collapse_padding = True
    for column in table.columns[2:4]:
        column.justify, column.no_wrap = "right", True
    for cell, quotation in quoted_extremes(report, sign, count):
        source = _name(f"({', '.join(filter(None, (quotation.speaker, quotation.thread)))})", "dim")
        table.add_row(
            _name(report.mentions.products.label(cell["product"])),
            _name(report.mentions.aspects.label(cell["aspect"])),
            _net(cell),
            f"{cell['speakers']:,}",
            Text.assemble(_name(f"“{quotation.text}”"), " ", source),
        )
    if table.rows:
        yield table


def _merged(report: Report, top: int) -> Iterator[RenderableType]:
    table = new_table("Name", "Spellings (mentions)", title="Counted as one name")
    more = 0
    for names in (report.mentions.products, report.mentions.aspects):
        groups = report.spellings(names)
        more += max(0, len(groups) - top)
        for code, group in islice(groups.items(), top):
            spelled = ", ".join(
                f"{spelling} ({count:,})" for spelling, count in islice(group.items(), SPELLINGS)
            )
            rest = f" and {len(group) - SPELLINGS:,} more" * (len(group) > SPELLINGS)
            table.add_row(_name(names.label(code)), _name(spelled + rest))
    if table.rows:
        yield table
    if more:
        yield Text(
            f"and {counted(more, 'more name')}; --write-aliases and --format json list them all.", "dim"
        )
