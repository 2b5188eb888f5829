"""Tell each JSON record's format from its keys, and hand it to that format's reader."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from diaasq_cli.dialogue import Dialogue
from diaasq_cli.errors import DiaasqError, RecordError, notice
from diaasq_cli.formats import limits
from diaasq_cli.formats.diaasq import from_diaasq
from diaasq_cli.formats.fields import as_object, shown
from diaasq_cli.formats.intake import Intake, Items
from diaasq_cli.formats.json_values import json_values
from diaasq_cli.formats.native import from_record
from diaasq_cli.formats.options import InputFormat, ReadOptions
from diaasq_cli.formats.posts import Orphans
from diaasq_cli.formats.records import chat, convokit, reddit
from diaasq_cli.formats.records.layout import RecordLayout, read_messages
from diaasq_cli.formats.records.platforms import PLATFORMS, find_messages
from diaasq_cli.formats.records.samsum import from_samsum
from diaasq_cli.formats.source import Source
from diaasq_cli.formats.tables.cells import words
from diaasq_cli.formats.tables.columns import find_columns
from diaasq_cli.formats.tables.rows import Table, read_rows

_WRAPPERS = ("data", "dialogues", "conversations", "threads", "records", "results", "items", "reviews")
_SINGLE_POSTS = (InputFormat.reddit, InputFormat.convokit, InputFormat.rows)


def read_json(source: Source, intake: Intake) -> Items:
    """The dialogues in a JSON or JSONL file."""
    yield from read_records(_records(source, intake.options), source, intake)


def _records(source: Source, options: ReadOptions) -> Iterator[tuple[str, Any]]:
    """Each record with its place, taken out of any list, or any object such as `{"data": [...]}`."""
    for line, value in json_values(source):
        place = f"{source.name}, line {line}"
        may_wrap = isinstance(value, list) or (
            isinstance(value, dict) and any(_objects(value[key]) for key in value.keys() & _WRAPPERS)
        )
        if not may_wrap or _platform(value, options):
            yield place, value
            continue
        if isinstance(value, dict) and not options.input_format:
            key = next(key for key in _WRAPPERS if _objects(value.get(key)))
            if _keyed_format(value[key][0]) if _keyed_format(value) else not _is_row(value, key, options):
                value = value if "utterances" in value else value[key]
        one_chat = options.input_format in (None, InputFormat.chat) and chat.is_message_list(value)
        if isinstance(value, list) and not one_chat:
            where = source.name if line == 1 else place
            yield from ((f"{where}, record {index}", record) for index, record in enumerate(value, 1))
        else:
            yield place, value


def read_records(
    records: Iterable[tuple[str, Any]], source: Source, intake: Intake, table: str = "rows"
) -> Items:
    """Whole dialogues as they are read. Single posts go on piles. `table` is what to call a file of rows."""
    options, orphans, stubs = intake.options, Orphans(), reddit.Stubs()
    last: InputFormat | None = None
    in_table = table != "rows"
    layout: RecordLayout | None = None
    with closing(Table()) as rows:
        for number, (place, record) in enumerate(records, 1):
            if isinstance(record, RecordError):
                yield record
                continue
            try:
                found = None if last in _SINGLE_POSTS else _platform(record, options)
                if not found and layout and "" in layout.lists.split("|") and _is_bare(record, layout):
                    found = layout, [({}, [record])]
                if found:
                    layout = found[0]
                    for holder, messages in found[1]:
                        yield from read_messages(layout, holder, messages, place, source, intake)
                    continue
                listed = source.suffix != ".json" or not place.endswith(", line 1")
                last = kind = InputFormat(
                    options.input_format or _format(record, last, options, listed, in_table)
                )
                if kind in (InputFormat.rows, InputFormat.parquet, InputFormat.twitter):
                    rows.add((place, as_object(record, "the record")))
                    continue
                intake.reading.read_as(source.name, kind.value)
                if kind is InputFormat.reddit:
                    yield from reddit.read_things(record, place, stubs, intake)
                elif kind is InputFormat.convokit:
                    convokit.read_utterance(record, place, source, intake)
                else:
                    yield _dialogue(
                        kind, record, f"{source.stem}-{number}", partial(orphans.add, place), intake
                    )
            except RecordError as error:
                name = record.get("id", record.get("doc_id")) if isinstance(record, dict) else None
                yield RecordError(f"{place}{'' if name is None else f' (id {shown(name)})'}: {error}")
            except DiaasqError as error:
                raise DiaasqError(f"{place}: {error}") from None
        orphans.report()
        stubs.report(source.name)
        if rows.head:
            for key in ("replies", "children", "comments"):
                if any(_objects(row.get(key)) for row in rows.head):
                    notice(
                        f"{source.name}: posts nested in {key!r} are not read. "
                        "Give each a row and a parent_id."
                    )
            yield from read_rows(rows, source, intake, table)


def _objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _names_columns(options: ReadOptions) -> bool:
    return bool(
        options.text_column or options.thread_column or options.parent_column or options.author_column
    )


def _platform(record: Any, options: ReadOptions) -> tuple[RecordLayout, list[tuple[Any, list[Any]]]] | None:
    """A platform's messages in a record. Flags that name columns make flat messages plain rows."""
    asked = options.input_format
    if (asked and asked not in PLATFORMS) or (isinstance(record, dict) and "utterances" in record):
        return None
    found = find_messages(record, asked)
    return None if found and not asked and not found[1][0][0] and _names_columns(options) else found


def _is_bare(record: Any, layout: RecordLayout) -> bool:
    """Among a platform's messages, whether it is one without the telling keys, or a lost one's null."""
    return record is None or (
        isinstance(record, dict)
        and any(key in record for key in layout.id.split("|"))
        and not _keyed_format(record)
    )


def _is_row(record: dict[str, Any], besides: str | None, options: ReadOptions) -> bool:
    return "text" in find_columns((key for key in record if key != besides), options)


def _keyed_format(record: dict[str, Any]) -> InputFormat | None:
    if "utterances" in record:
        return InputFormat.native
    if "sentences" in record and record.keys() & {"doc_id", "replies", "speakers", "triplets"}:
        return InputFormat.diaasq
    if isinstance(record.get("dialogue"), str):
        return InputFormat.samsum
    if any(isinstance(record.get(key), list) for key in chat.LIST_KEYS):
        return InputFormat.chat
    if reddit.is_reddit(record):
        return InputFormat.reddit
    return InputFormat.convokit if convokit.is_convokit(record) else None


def _format(
    record: Any, last: InputFormat | None, options: ReadOptions, listed: bool, in_table: bool
) -> InputFormat:
    """A record with no telling keys goes to the last one's reader, which names what it lacks.

    One of several, which is `listed`, may be a row whose text has an unknown name.
    """
    if isinstance(record, list) and _objects(record):
        return InputFormat.reddit if reddit.is_reddit(record[0]) else InputFormat.chat
    record = as_object(record, "the record")
    kind = _keyed_format(record)
    if kind in _SINGLE_POSTS and (_names_columns(options) or last is InputFormat.rows):
        return InputFormat.rows
    if known := kind or last:
        return known
    if record.keys() >= {"extractor", "id", "title"} and not options.text_column:
        raise RecordError("the video has no comments. Download it again with yt-dlp's --write-comments.")
    if (
        in_table
        or options.text_column
        or _is_row(record, None, options)
        or (listed and any(words(cell) >= 3 for cell in record.values()))
    ):
        return InputFormat.rows
    raise RecordError(
        f"it is in no known format: its keys are {shown(list(record))}. "
        'Write {"utterances": [{"text": "..."}]}, or name the key that holds the text with --text-column.'
    )


def _dialogue(
    kind: InputFormat, record: Any, default_id: str, on_orphan: Callable[[str], None], intake: Intake
) -> Dialogue:
    if kind in PLATFORMS:
        raise RecordError(f"it holds no {kind.value} message. Leave out --input-format.")
    if kind is InputFormat.chat:
        record = chat.chat_to_native(record if isinstance(record, list) else as_object(record, "the record"))
    if kind is InputFormat.diaasq:
        dialogue, unlinked = from_diaasq(as_object(record, "the record"), default_id), 0
    elif kind is InputFormat.samsum:
        dialogue = from_samsum(as_object(record, "the record"), default_id)
        unlinked = len(dialogue.utterances) - 1
    else:
        dialogue = from_record(record, default_id, on_orphan)
        unlinked = sum(
            isinstance(p, str) or not ("reply_to" in p or "parent_id" in p) for p in record["utterances"][1:]
        )
    limits.check_dialogue(dialogue)
    intake.reading.in_order += unlinked
    return dialogue
