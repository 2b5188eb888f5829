"""The stated limits on size and nesting. Input past them is refused before any model sees it."""

from typing import Any

from diaasq_cli.dialogue import Dialogue
from diaasq_cli.errors import DiaasqError, RecordError

MAX_POSTS = 100_000
MAX_POST_CHARACTERS = 1_000_000
MAX_DIALOGUE_CHARACTERS = 50_000_000
MAX_HELD_BYTES = 1_000_000_000
"""For a JSON document, one line, a table, a transcript, or what is read of an archive."""
MAX_WAITING_BYTES = 10_000_000_000
MAX_WAITING_POSTS = 5_000_000
"""For posts that wait on disk until their threads are known to be whole."""
MAX_JSON_DEPTH = 100_000
"""Reddit's listings take five levels for each reply."""
MAX_KEPT_DEPTH = 100
"""For the user's own keys, which are written out again."""
_NESTED = (dict, list)


def check_held(size: int, name: str) -> None:
    """Refuse a file that would have to be held in memory and is too large."""
    if size > MAX_HELD_BYTES:
        raise DiaasqError(
            f"{name} is over the limit of {MAX_HELD_BYTES:,} bytes for input that is read whole. "
            "Split it by thread, or convert it to JSONL with one dialogue a line, which may be any size."
        )


def check_waiting(posts: int, size: int) -> None:
    """Refuse more single posts than can be sorted into threads."""
    if posts > MAX_WAITING_POSTS or size > MAX_WAITING_BYTES:
        raise DiaasqError(
            f"The input is over the limit of {MAX_WAITING_POSTS:,} rows or single posts, or of "
            f"{MAX_WAITING_BYTES:,} bytes of them. Filter it, or read a part of its threads at a time."
        )


def too_deep() -> RecordError:
    """The error for keys that could not be written out again."""
    return RecordError(
        f"one of its keys is nested over the limit of {MAX_KEPT_DEPTH} levels. Remove that key."
    )


def check_post_count(posts: int) -> None:
    """Refuse a dialogue with too many posts."""
    if posts > MAX_POSTS:
        raise RecordError(f"it has {posts:,} posts and the limit is {MAX_POSTS:,}. Split it into threads.")


def check_dialogue(dialogue: Dialogue) -> None:
    """Refuse a dialogue that is too long, or whose own keys are nested too deeply to write out."""
    check_post_count(len(dialogue.utterances))
    lengths = [len(utterance.text) for utterance in dialogue.utterances]
    if (longest := max(lengths, default=0)) > MAX_POST_CHARACTERS:
        raise RecordError(
            f"utterance {lengths.index(longest)} has {longest:,} characters and the limit is "
            f"{MAX_POST_CHARACTERS:,}. Split it into several posts."
        )
    if sum(lengths) > MAX_DIALOGUE_CHARACTERS:
        raise RecordError(
            f"it has {sum(lengths):,} characters and the limit is {MAX_DIALOGUE_CHARACTERS:,}. "
            "Split it into threads."
        )
    quadruples = dialogue.quadruples or ()
    parts: list[Any] = [dialogue, *dialogue.utterances, *quadruples]
    for spans in (*[quadruple.spans for quadruple in quadruples], *dialogue.spans.values()):
        parts += spans
    level = [value for part in parts if part and part.extra for value in part.extra.values()]
    for _ in range(MAX_KEPT_DEPTH + 1):
        level = [value for value in level if isinstance(value, _NESTED)]
        if not level:
            return
        level = [inner for value in level for inner in (value.values() if isinstance(value, dict) else value)]
    raise too_deep()
