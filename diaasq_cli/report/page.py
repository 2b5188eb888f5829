"""The report as one HTML file, which runs only its own script and can fetch nothing."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

import jinja2

from diaasq_cli import __version__
from diaasq_cli.report.export import FORMAT_VERSION
from diaasq_cli.report.page_data import page_data
from diaasq_cli.report.summary import Overview, whole
from diaasq_cli.storage import atomic_path

_AT_ONCE = 1000
_STYLES = ("page.css", "findings.css", "charts.css", "evidence.css", "print.css")
_SCRIPTS = (
    *("common.js", "counts.js", "search.js", "address.js", "findings.js", "heatmap.js", "charts.js"),
    *("compare.js", "thread.js", "quotes.js", "panel.js", "main.js"),
)


def _assets(*names: str) -> str:
    folder = files("diaasq_cli.report") / "assets"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _source_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _text(value: Any) -> str:
    """With no "<" in it, users' text cannot end the element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def _json(parts: Iterable[tuple[str, Any]]) -> Iterator[str]:
    """One JSON object, in pieces, so that no column is held whole as text."""
    yield "{"
    for place, (key, value) in enumerate(parts):
        yield f"{',' * bool(place)}{_text(key)}:"
        if isinstance(value, dict):
            yield from _json(value.items())
        elif isinstance(value, list) and value:
            for start in range(0, len(value), _AT_ONCE):
                yield ("," if start else "[") + _text(value[start : start + _AT_ONCE])[1:-1]
            yield "]"
        else:
            yield _text(value)
    yield "}"


def write_page(
    summary: Overview, path: Path, *, sources: Sequence[str], filters: str, per_cell: int | None
) -> None:
    """Write the page, with up to `per_cell` quotations for each cell of its heat map."""
    style, script, report = _assets(*_STYLES), _assets(*_SCRIPTS), summary.report
    template = jinja2.Template(_assets("page.html"), autoescape=True, undefined=jinja2.StrictUndefined)
    page = template.generate(
        policy=f"default-src 'none'; style-src {_source_hash(style)}; script-src {_source_hash(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
        style=style,
        script=script,
        data=_json(chain([("format_version", FORMAT_VERSION)], page_data(summary, per_cell))),
        total=len(report.mentions.rows),
        changes=list(summary.change_lines()),
        coverage=list(summary.coverage_lines()),
        stars=summary.stars,
        whole=whole,
        sources=sources,
        filters=filters,
        min_speakers=report.min_speakers,
        version=__version__,
    )
    with atomic_path(path) as scratch, scratch.open("wb") as stream:
        # Half an emoji, as cut-off posts have, becomes the escape that JSON reads it back from.
        stream.writelines(piece.encode("utf-8", "backslashreplace") for piece in page)
