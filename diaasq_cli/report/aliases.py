"""The user's own groups of names, in a list or a JSON object."""

import csv
import io
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from diaasq_cli.errors import DiaasqError
from diaasq_cli.formats.source import open_source
from diaasq_cli.formats.spreadsheet import BYTE_ORDER_MARK, safe_cell
from diaasq_cli.names.keys import KEYS, Groups, aspect_key, product_key
from diaasq_cli.storage import atomic_path

Rows = dict[str | None, list[list[str]]]
"""The groups for each kind of name, and under None those for both kinds."""

_SEPARATOR = re.compile('(?:^|(?<=[,;\t，；、]))( *"(?:[^"]|"")*")|[;\t，；、]', re.MULTILINE)
_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")
_HEADINGS = {f"[{kind}s]": kind for kind in KEYS}


def _from_lines(text: str) -> Rows:
    lines = io.StringIO(_SEPARATOR.sub(lambda match: match[1] or ",", text), newline=None)
    rows: Rows = {None: []}
    section = rows[None]
    for row in csv.reader(lines, skipinitialspace=True):
        names = [_GUARD.sub("", cell.strip()) for cell in row if cell.strip()]
        if len(names) == 1 and (kind := _HEADINGS.get(names[0].lower())):
            section = rows.setdefault(kind, [])
        elif names:
            section.append(names)
    return rows


def _json_groups(groups: Any) -> list[list[str]]:
    if isinstance(groups, dict) and all(isinstance(others, list) for others in groups.values()):
        rows = [[first, *others] for first, others in groups.items()]
        if all(isinstance(cell, str) and cell.strip() for row in rows for cell in row):
            return [[cell.strip() for cell in row] for row in rows]
    raise ValueError('it must give each name a list of other names, as in {"iPhone 13": ["ip13"]}')


def _from_json(text: str) -> Rows:
    groups = json.loads(text)
    if isinstance(groups, list) and all(isinstance(name, str) for name in groups):
        groups = {name: [] for name in groups}
    kinds = [kind for kind in KEYS if isinstance(groups, dict) and isinstance(groups.get(f"{kind}s"), dict)]
    rows: Rows = {kind: _json_groups(groups.pop(f"{kind}s")) for kind in kinds}
    return rows | {None: _json_groups(groups)}


def _read(path: Path, encoding: str | None) -> tuple[str, Rows]:
    if path.suffix.lower() in (".xlsx", ".xls"):
        raise DiaasqError(f"{path} is a workbook. Save its list of names as CSV, and give that.")
    with open_source(path, encoding) as source:
        text = source.read_text()
    try:
        return source.name, (_from_json if source.suffix == ".json" else _from_lines)(text)
    except (ValueError, csv.Error, RecursionError) as error:
        raise DiaasqError(f"{source.name} cannot be read as groups of names: {error}.") from None


def _groups(name: str, rows: Rows, kind: str) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    owners: dict[str, str] = {}
    for first, *others in (*rows[None], *rows.get(kind, ())):
        groups.setdefault(first, []).extend(others)
        for alias in (first, *others):
            owner = owners.setdefault(product_key(alias), first)
            if aspect_key(owner) != aspect_key(first):
                raise DiaasqError(
                    f"{name} puts {alias!r} in two groups, {owner!r} and {first!r}. "
                    "Keep it in one, or join the two."
                )
    return groups


def read_aliases(path: Path, encoding: str | None = None) -> dict[str, dict[str, list[str]]]:
    """For products and for aspects, each name with its others. A group under no heading serves both."""
    name, rows = _read(path, encoding)
    if len(rows) == 1 and path.suffix.lower() != ".json" and all(len(row) == 1 for row in rows[None]):
        raise DiaasqError(
            f"{name} has no line with two names. Write a group a line, with commas between its names and "
            "the name to show first: iPhone 13, ip13, 苹果13"
        )
    return {kind: _groups(name, rows, kind) for kind in KEYS}


def read_products(path: Path, encoding: str | None = None) -> dict[str, list[str]]:
    """A product a line, with any other names that it has."""
    name, rows = _read(path, encoding)
    if not (products := _groups(name, rows, "product")):
        raise DiaasqError(f"{name} lists no product. Write one on each line.")
    return products


def write_aliases(path: Path, groups: Mapping[str, Groups]) -> None:
    """Write groups that `read_aliases` reads back, as JSON or as lines that a spreadsheet opens."""
    text = io.StringIO()
    if path.suffix.lower() == ".json":
        json.dump({f"{kind}s": own for kind, own in groups.items()}, text, ensure_ascii=False, indent=2)
    else:
        text.write(BYTE_ORDER_MARK)
        writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
        for heading, kind in _HEADINGS.items():
            writer.writerow([heading])
            writer.writerows(map(safe_cell, (name, *others)) for name, others in groups[kind].items())
    with atomic_path(path) as scratch:
        scratch.write_bytes(text.getvalue().encode("utf-8", "backslashreplace"))
