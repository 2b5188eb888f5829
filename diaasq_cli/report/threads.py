"""The threads behind the counts, parked in a temporary file until it is known which of them are quoted."""

import marshal
from array import array
from functools import lru_cache
from typing import IO, Any, NamedTuple

from diaasq_cli.dialogue import Dialogue, Quadruple, Span, Utterance
from diaasq_cli.report.times import find_time


class StoredPost(NamedTuple):
    text: str
    speaker: str | None
    reply_to: int | None
    time: str
    """As the user wrote it, or empty."""


class Thread(NamedTuple):
    id: str
    summary: str | None
    posts: list[StoredPost]


def _place(span: Span | None) -> tuple[int, int, int] | None:
    return (span.utterance, span.start, span.end) if span else None


def _opinions(dialogue: Dialogue) -> tuple[list[Any], list[str]]:
    """The quadruples as plain values, and each post's default target."""
    rows = [
        (_place(row.target), _place(row.aspect), _place(row.opinion), row.polarity, row.confidence)
        for row in dialogue.quadruples or ()
        if row.opinion and not row.extra.get("part")
    ]
    shared = dialogue.extra.get("default_target") or ""
    return rows, [str(post.extra.get("default_target") or shared) for post in dialogue.utterances]


class ThreadStore:
    """Threads by number. Results are read once, so they may come from a pipe, and no text stays in memory."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._ends = array("q", [0])
        self.get = lru_cache(maxsize=4)(self._get)
        """The thread with this number."""

    def add(self, dialogue: Dialogue) -> int:
        """Keep a thread and give its number. Every `add` comes before the first `get` or `dialogue`."""
        posts = [
            (post.text, post.speaker, post.reply_to, str(find_time(post.extra) or ""))
            for post in dialogue.utterances
        ]
        digested = dialogue.extra.get("summary_model") == "digest"  # the page writes that afresh
        summary = None if digested else next(iter(dialogue.summaries), None)
        opinions = _opinions(dialogue) if len(posts) > 1 else None
        packed = marshal.dumps((dialogue.id, summary, posts, opinions))
        self._ends.append(self._ends[-1] + self._scratch.write(packed))
        return len(self._ends) - 2

    def _read(self, number: int) -> Any:
        self._scratch.seek(start := self._ends[number])
        return marshal.loads(self._scratch.read(self._ends[number + 1] - start))

    def _get(self, number: int) -> Thread:
        name, summary, posts, _ = self._read(number)
        return Thread(name, summary, [StoredPost(*post) for post in posts])

    def dialogue(self, number: int) -> Dialogue | None:
        """A thread with what its digest needs, whatever the report's filters. A lone post needs no digest."""
        name, _, posts, opinions = self._read(number)
        if opinions is None:
            return None
        rows, reviewed = opinions

        def span(post: int, start: int, end: int) -> Span:
            return Span(post, start, end, posts[post][0][start:end])

        utterances = tuple(
            Utterance(text, speaker, parent, {"default_target": product})
            for (text, speaker, parent, _), product in zip(posts, reviewed, strict=True)
        )
        quadruples = tuple(
            Quadruple(
                target and span(*target), aspect and span(*aspect), span(*opinion), polarity, confidence
            )
            for target, aspect, opinion, polarity, confidence in rows
        )
        return Dialogue(name, utterances, quadruples)
