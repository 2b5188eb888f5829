"""Check the values in a user's record, with messages that quote the value and give the fix."""

import re
import reprlib
from collections.abc import Mapping
from typing import Any

from diaasq_cli.dialogue import Polarity
from diaasq_cli.errors import RecordError

_POLARITIES: dict[str, Polarity] = {
    **dict.fromkeys(("pos", "positive"), "pos"),
    **dict.fromkeys(("neg", "negative"), "neg"),
    **dict.fromkeys(("other", "neu", "neutral", "amb", "doubt", "mixed"), "other"),
}
_SHORT = reprlib.Repr()
_SHORT.maxlevel, _SHORT.maxstring = 2, 60


def shown(value: Any) -> str:
    """A value of any size, short enough for a message."""
    return "null or missing" if value is None else _SHORT.repr(value)


def wrong(what: str, value: Any, wanted: str) -> RecordError:
    """The error for a value of the wrong kind."""
    return RecordError(f"{what} is {shown(value)}. Make it {wanted}.")


def as_list(value: Any, what: str) -> list[Any]:
    """A list."""
    if not isinstance(value, list):
        raise wrong(what, value, "a list")
    return value


def as_object(value: Any, what: str) -> dict[str, Any]:
    """A JSON object."""
    if not isinstance(value, dict):
        raise wrong(what, value, "a JSON object")
    return value


def as_text(value: Any, what: str) -> str:
    """A string."""
    if not isinstance(value, str):
        raise wrong(what, value, "a string")
    return value


def as_integer(value: Any, what: str) -> int:
    """A whole number. Data frames write 3 as 3.0, and some exports as "3"."""
    if isinstance(value, str) and re.fullmatch(r"-?\d{1,18}", value.strip()):
        return int(value)
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise wrong(what, value, "a whole number")


def as_name(value: Any, what: str) -> str | None:
    """An id or a speaker: a string, a number written as one, or None."""
    if value is None or isinstance(value, str):
        return value
    if type(value) not in (int, float):
        raise wrong(what, value, "a string")
    return str(value).removesuffix(".0")


def as_polarity(value: Any, what: str) -> Polarity | None:
    """One of the three polarities, or None where there is no judgement."""
    if isinstance(value, str) and (polarity := _POLARITIES.get(value.strip().lower())):
        return polarity
    if value not in (None, "", -1, "-1"):
        raise wrong(what, value, "pos, neg or other")
    return None


def without(record: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    """The user's other keys."""
    others = dict(record)
    for key in keys:
        others.pop(key, None)
    return others


def set_aside(extra: Mapping[str, Any], reserved: tuple[str, ...]) -> dict[str, Any]:
    """Another format's keys, with `source_` before any that mean something else in a native record."""
    return {f"source_{key}" if key in reserved else key: value for key, value in extra.items()}


def counted(count: int, noun: str) -> str:
    """`1 row` or `2 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
