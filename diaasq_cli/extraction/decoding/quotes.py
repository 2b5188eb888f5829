"""Find the text in a reply that is somebody else's words."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from diaasq_cli.dialogue import Dialogue, Span

_ANCESTORS = 8
_MARKED = re.compile(
    r"^[ \t]*(?:>|&gt;|＞)(?![!\d.=<_]).*"  # Markdown and email, but not a spoiler, ">50%" or ">_<"
    r"|//@.*"  # Weibo
    r"|(?P<open>\[quote\b[^\[\]]*\]|<blockquote\b[^<>]*>)|(?P<close>\[/quote\]|</blockquote>)",
    re.IGNORECASE | re.MULTILINE,
)
_IN_QUOTATION_MARKS = re.compile(r'"[^"\n]+"|“[^“”\n]+”|「[^「」\n]+」|«[^«»\n]+»')
_NOT_A_LETTER = re.compile(r"[\W_]+")


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).casefold()


def _marked(text: str) -> Iterator[tuple[int, int]]:
    opened: list[int] = []
    for match in _MARKED.finditer(text):
        if match["open"]:
            opened.append(match.start())
        elif not match["close"]:
            yield match.span()
        elif opened:
            yield opened.pop(), match.end()


class Quotes:
    """A reply quotes by a mark (`>`, `[quote]`, `<blockquote>`, `//@`), or repeats a post above it in
    quotation marks."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        self._regions: dict[int, list[tuple[int, int]]] = {}
        self._letters = cache(lambda post: _letters(dialogue.utterances[post].text))

    def hold(self, span: Span) -> bool:
        """Whether a span is inside a quotation."""
        if span.utterance not in self._regions:
            self._regions[span.utterance] = self._find(span.utterance)
        return any(start <= span.start < end for start, end in self._regions[span.utterance])

    def _find(self, post: int) -> list[tuple[int, int]]:
        utterance = self._dialogue.utterances[post]
        if utterance.reply_to is None:
            return []
        above = list(islice(self._dialogue.tree.ancestors(post), _ANCESTORS))
        repeated = (
            match.span()
            for match in _IN_QUOTATION_MARKS.finditer(utterance.text)
            if any(_letters(match[0]) in self._letters(ancestor) for ancestor in above)
        )
        return [*_marked(utterance.text), *repeated]
