"""The values in a JSON or JSONL file, each with its place. JSONL is read a line at a time."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from diaasq_cli.errors import DiaasqError, RecordError
from diaasq_cli.formats import limits
from diaasq_cli.formats.source import ENCODING_FIX, Source

# Data frames write a missing value as NaN, and people paste tabs into strings.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_SPACE = re.compile(r"[\s\ufeff]*")


def json_values(source: Source) -> Iterator[tuple[int, Any]]:
    """Yield each top-level value with its line, or a `RecordError` for a line of JSONL that is broken."""
    text = io.TextIOWrapper(source.stream, source.json_encoding(), "surrogateescape")
    try:
        if source.suffix == ".json" and source.head().lstrip().startswith(b"["):
            limits.check_held(source.size, source.name)
        lines = _lines(text, source.name)
        opening = list(islice(lines, 1))
        if opening and isinstance(first := _line_value(*opening[0], source.name), RecordError):
            opening += islice(lines, 3)
            if not _is_jsonl(opening, source):
                yield from _document(opening, text, source)
                return
        if opening:
            yield opening[0][0], first
        for number, line in chain(opening[1:], lines):
            yield number, _line_value(number, line, source.name)
    finally:
        if not text.closed:
            text.detach()


def _lines(text: io.TextIOWrapper, name: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    for number, line in enumerate(iter(lambda: text.readline(limits.MAX_HELD_BYTES + 1), ""), 1):
        limits.check_held(len(line), f"{name}, line {number},")
        if _skip(line, 0) < len(line):
            yield number, line


def _is_jsonl(opening: list[tuple[int, str]], source: Source) -> bool:
    """Whether a first line that is not JSON by itself is a bad record, not the start of a document."""
    if opening[0][1].strip() in ("{", "[", "[{"):
        return False
    whole = [isinstance(_line_value(*line, ""), dict) for line in opening[1:]]
    return source.suffix in (".jsonl", ".ndjson") or (any(whole) and (all(whole) or sum(whole) > 1))


def _line_value(number: int, line: str, name: str) -> Any:
    try:
        values = list(_values(line.rstrip(), number, name))
    except RecordError as error:
        return error
    if len(values) > 1:
        return RecordError(
            f"{name}, line {number}: it holds {len(values)} JSON values. Put one on each line."
        )
    return values[0][1]


def _document(
    opening: list[tuple[int, str]], rest: io.TextIOWrapper, source: Source
) -> list[tuple[int, Any]]:
    limits.check_held(source.size, source.name)
    text, last = io.StringIO(), 0
    for number, line in opening:
        text.write("\n" * (number - last - 1) + line)
        last = number
    while block := rest.read(1 << 20):
        text.write(block)
        limits.check_held(text.tell(), source.name)
    try:
        return list(_values(text.getvalue(), 1, source.name))
    except RecordError as error:
        raise DiaasqError(str(error)) from None


def _values(text: str, first_line: int, name: str) -> Iterator[tuple[int, Any]]:
    """One value, or several in a row as `jq` prints them."""
    try:
        text.encode()  # bytes that could not be decoded stand as surrogates, which this refuses
    except UnicodeEncodeError as bad:
        line = first_line + text.count("\n", 0, bad.start)
        raise RecordError(f"{name}, line {line}: the text is not UTF-8. {ENCODING_FIX}") from None
    line, counted, position = first_line, 0, _skip(text, 0)
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            try:
                value, position = _DECODER.raw_decode(text, position)
            except RecursionError:
                value, position = _decode_deep(text, position)
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            near = text[error.pos : error.pos + 24].partition("\n")[0]
            raise RecordError(
                f"{name}, line {first_line + error.lineno - 1}: not valid JSON at column {error.colno}, "
                f"{f'near {near!r}' if near else 'where it breaks off'} ({cause}). "
                "Mend the quotes, commas or brackets there."
            ) from None
        except ValueError:
            raise RecordError(f"{name}, line {line}: a number is too long. Put it in quotes.") from None
        except RecursionError:
            raise RecordError(
                f"{name}, line {line}: it is nested over the limit of {limits.MAX_JSON_DEPTH:,} levels. "
                "Export the posts as flat rows with parent ids."
            ) from None
        yield line, value
        position = _skip(text, position)


def _skip(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _decode_deep(text: str, position: int) -> tuple[Any, int]:
    """Decode without recursion. The standard decoder stops about 200 replies down a Reddit listing."""
    top: list[Any] = []
    stack: list[Any] = [top]
    while True:
        holder, key = stack[-1], None
        if isinstance(holder, dict):
            key, end = (
                _DECODER.raw_decode(text, position) if text.startswith('"', position) else (None, position)
            )
            if key is None or not text.startswith(":", end := _skip(text, end)):
                raise json.JSONDecodeError("Expecting a quoted key and ':'", text, position)
            position = _skip(text, end + 1)
        opens = text.startswith(("{", "["), position)
        value: Any
        if opens:
            value, position = {} if text[position] == "{" else [], position + 1
            stack.append(value)
            if len(stack) > limits.MAX_JSON_DEPTH + 1:
                raise RecursionError
        else:
            value, position = _DECODER.raw_decode(text, position)
        if key is None:
            holder.append(value)
        else:
            holder[key] = value
        position = _skip(text, position)
        while len(stack) > 1 and text.startswith("}" if isinstance(stack[-1], dict) else "]", position):
            stack.pop()
            position, opens = _skip(text, position + 1), False
        if len(stack) == 1:
            return top[0], position
        if not opens:
            if not text.startswith(",", position):
                raise json.JSONDecodeError("Expecting ',' delimiter", text, position)
            position = _skip(text, position + 1)
