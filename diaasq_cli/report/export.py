"""The report's numbers for programs and spreadsheets."""

import csv
from collections.abc import Mapping
from dataclasses import asdict
from typing import IO, Any

import pandas as pd

from diaasq_cli.formats.spreadsheet import BYTE_ORDER_MARK, safe_cell
from diaasq_cli.names.keys import KEYS, UNNAMED, Groups, Names, tidy
from diaasq_cli.report.findings import Point
from diaasq_cli.report.naming import MENTIONED, OTHERS
from diaasq_cli.report.quotes import quoted_extremes
from diaasq_cli.report.summary import Overview
from diaasq_cli.report.tables import COUNTS, Report

FORMAT_VERSION = 1
_SIDES = ("before", "since")
_NOTHING = {**dict.fromkeys(COUNTS, 0), "net": None, "speaker_net": None, "thin": True}


def _label(names: Names, code: int | None) -> str | None:
    return None if code is None or code == UNNAMED else names.label(code)


def _opening(summary: Overview) -> dict[str, Any]:
    mentions = summary.report.mentions
    products, aspects, coverage = mentions.products, mentions.aspects, mentions.coverage

    def points(found: list[Point]) -> list[dict[str, Any]]:
        return [asdict(point) | {"aspect": aspects.label(point.aspect)} for point in found]

    return {
        "findings": [
            {
                "product": _label(products, finding.product),
                "speakers": finding.speakers,
                "complaints": points(finding.complaints),
                "praises": points(finding.praises),
            }
            for finding in summary.findings
        ],
        "changes": [
            {
                "product": _label(products, change.product),
                "aspect": _label(aspects, change.aspect),
                "polarity": "pos" if change.sign > 0 else "neg",
                "date": change.date,
                **{
                    side: dict(zip(("speakers", "of"), getattr(change, side), strict=True)) for side in _SIDES
                },
            }
            for change in summary.changes or ()
        ],
        "comparison": [
            {
                "aspect": _label(aspects, aspect),
                "product": _label(products, product),
                "for": pos,
                "against": neg,
            }
            for aspect, counts in summary.comparison.items()
            for product, (pos, neg) in zip(summary.compared, counts, strict=True)
        ],
        "coverage": {
            "posts": coverage.posts,
            "no_opinion": coverage.silent,
            "unextracted_posts": coverage.unextracted,
            "skipped_records": coverage.skipped,
            "stars": summary.stars,
            "low_rated": coverage.low_rated(),
            "ungrouped": mentions.ungrouped,
        },
    }


def to_json(summary: Overview, top: int) -> dict[str, Any]:
    """Every table in full, and the `top` most praised and criticised. A missing name is null."""
    report = summary.report
    aside = report.mentions.aside
    both = (report.mentions.products, report.mentions.aspects)

    def named(row: dict[str, Any]) -> dict[str, Any]:
        codes = ((names, row[names.kind]) for names in both if names.kind in row)
        labels = {names.kind: _label(names, code) for names, code in codes}
        return labels | {count: row[count] for count in COUNTS}

    def records(table: pd.DataFrame) -> list[dict[str, Any]]:
        return list(map(named, table.to_dict("records")))

    def extremes(sign: int) -> list[dict[str, Any]]:
        quoted = quoted_extremes(report, sign, top)
        return [named(cell) | {"quotation": asdict(quotation)} for cell, quotation in quoted]

    return {
        "format_version": FORMAT_VERSION,
        "min_speakers": report.min_speakers,
        "total": {"threads": report.threads, **next(iter(records(report.total)), _NOTHING)},
        **_opening(summary),
        "products": records(report.products),
        "only_mentioned": [
            both[0].label(code) for code in report.products["product"] if aside.get(code) == MENTIONED
        ],
        "aspects": records(report.aspects),
        "cells": records(report.cells),
        "praised": extremes(1),
        "criticised": extremes(-1),
        "merged": {
            f"{names.kind}s": {names.label(code): group for code, group in report.spellings(names).items()}
            for names in both
        },
        "inferred": {both[1].label(code): wordings for code, wordings in report.inferred.items()},
    }


def alias_groups(report: Report, given: Mapping[str, Groups]) -> dict[str, Groups]:
    """The groups of more than one name, after those that the user gave, as an alias file has them."""
    groups: dict[str, Groups] = {}
    for names in (report.mentions.products, report.mentions.aspects):
        key, own = KEYS[names.kind], dict(given.get(names.kind, {}))
        taken = {key(alias) for name, others in own.items() for alias in (name, *others)}
        for code, spellings in report.spellings(names).items():
            label = names.label(code)
            distinct = {key(text): tidy(text) for text in reversed(spellings) if key(text) not in taken}
            distinct.pop(key(label), None)
            if distinct and (names.kind, report.mentions.aside.get(code)) != ("product", OTHERS):
                own[label] = [*own.get(label, ()), *reversed(distinct.values())]
        groups[names.kind] = own
    return groups


def write_csv(report: Report, stream: IO[str]) -> None:
    """One table. `level` tells the rows for the total, a product, an aspect and a cell apart."""
    both = (report.mentions.products, report.mentions.aspects)
    stream.write(BYTE_ORDER_MARK)
    writer = csv.writer(stream)
    writer.writerow(["level", "product", "aspect", *COUNTS])
    levels = {
        "total": report.total,
        "product": report.products,
        "aspect": report.aspects,
        "cell": report.cells,
    }
    for level, table in levels.items():
        for row in table.to_dict("records"):
            labels = (safe_cell(names.label(row[names.kind])) if names.kind in row else "" for names in both)
            writer.writerow([level, *labels, *(row[count] for count in COUNTS)])
