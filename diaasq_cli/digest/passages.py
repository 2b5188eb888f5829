"""Cut sentences and clauses out of posts. Sizes are UTF-8 bytes: a Chinese character counts as three."""

import re
from collections.abc import Iterator, Sequence

from diaasq_cli.dialogue import Dialogue, Span
from diaasq_cli.languages import HAN

QUOTE = 120
"""The size up to which a quotation takes in more clauses. A single clause may be a third longer."""
REACH = 300
"""How many characters of an opinion's sentence are read on each side of it."""

_SENTENCE_GAP = re.compile(
    r"(?<=[.!?…])(?<!\.[A-Z]\.)(?<!\b(?:vs|Mr|Dr|St)\.)(?<!\b(?:e\.g|i\.e)\.)\s+|(?<=[.!?][\"”)])\s+"
    rf"|(?<=[。！？])(?![。！？”）])|(?<=[!?])(?=[{HAN}])|\n|\s{{3,}}"
)
_CLAUSE_GAP = re.compile(
    r"[,;]\s|[，；]|\s[-–—]+\s|—|\.{2,}|…+|\s(?=(?:but|however|although|though|whereas)\b)"
    rf"|(?=但是|不过|可是)|(?<=[{HAN}]),|(?<=[{HAN}]{{2}})\s(?=[{HAN}]{{2}})",
    re.IGNORECASE,
)
_TURN = re.compile(r"\s(?:but|however|although|though|whereas)\b|但是|不过|可是", re.IGNORECASE)
_LEAD = re.compile(
    r"(?:[\s,;*•#–—\ufffc]|-\s|@\w+:?\s|https?://[!-~]+)*"
    r"(?:(?:and|but|however|also|plus),?\s(?!(?:is|was|has|did|does)\b)|但是|不过|可是)?\s*",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"[?？][\s!！\"”)）]*$|吗\W*$|^(?:请问|请教|为什么|为啥)|^(?:can you|does any|did you|has any|is there)"
    r"|^(?:what|which|where|why|how|who)(?:['’]?s| is| are| do| does| can| should| would)\b"
    r"(?!.* (?:is|was) )[^.!]*$",
    re.IGNORECASE,
)
_WORDS = re.compile(r"\w")
_NOT_OWN = re.compile(r">|&gt;|＞|https?://\S+$")


def size(text: str) -> int:
    """How much a text says."""
    return len(text.encode("utf-8", "replace"))


def is_question(text: str) -> bool:
    """Whether a sentence asks something."""
    return bool(_QUESTION.search(text if len(text) <= 2 * REACH else text[:REACH] + text[-REACH:]))


def sentences(dialogue: Dialogue, post: int) -> Iterator[Span]:
    """A post's sentences, without those that are a link, somebody else's words, or no words."""
    text, start = dialogue.utterances[post].text, 0
    quoted = False
    for end, after in [*(gap.span() for gap in _SENTENCE_GAP.finditer(text)), (len(text), 0)]:
        piece = text[start:end]
        borrowed = bool(_NOT_OWN.match(piece.strip()))
        quoted = quoted or borrowed
        if not quoted and _WORDS.search(piece):
            yield dialogue.span(post, end - len(piece.lstrip()), start + len(piece.rstrip()))
        quoted, start = quoted and "\n" not in text[end:after], after


def sentence_around(text: str, span: Span) -> tuple[int, int]:
    """Where a span's sentence starts and ends, within `REACH`."""
    floor, ceiling = max(span.start - REACH, 0), min(span.end + REACH, len(text))
    start = max((gap.end() for gap in _SENTENCE_GAP.finditer(text, floor, span.start)), default=floor)
    gap = _SENTENCE_GAP.search(text, span.end, ceiling)
    return start, gap.start() if gap else ceiling


def _window(text: str, start: int, end: int, core: tuple[int, int], limit: int) -> tuple[int, int]:
    """At most `limit` around the core. More is kept before it, where a negation would stand."""
    if size(text[start:end]) <= limit:
        return start, end
    per_character = size(text[start:end]) / (end - start)
    room = max(int(limit / per_character) - (core[1] - core[0]), 30)
    first = max(start, core[0] - max(2 * room // 3, room - (end - core[1])))
    last = min(end, core[1] + room - (core[0] - first))
    if first > start:
        first = text.find(" ", first, min(first + 20, core[0])) + 1 or first
    if last < end and (space := text.rfind(" ", max(last - 20, core[1]), last)) > 0:
        last = space
    return first, last


def _quotation(dialogue: Dialogue, post: int, whole: tuple[int, int], kept: tuple[int, int]) -> Span:
    """Its `shown` form has an ellipsis wherever it stops short of the whole."""
    text = dialogue.utterances[post].text[slice(*kept)]
    shown = f"{'…' * (kept[0] > whole[0])}{text}{'…' * (kept[1] < whole[1])}"
    return Span(post, *kept, text, {"shown": shown})


def clipped(dialogue: Dialogue, sentence: Span, limit: int = 3 * QUOTE // 2) -> Span:
    """A sentence as a quotation: whole, or its beginning."""
    post, whole = sentence.utterance, (sentence.start, sentence.end)
    kept = _window(dialogue.utterances[post].text, *whole, (sentence.start, sentence.start), limit)
    return _quotation(dialogue, post, whole, kept)


def clause(dialogue: Dialogue, opinion: Span, subjects: Sequence[Span], avoided: Sequence[Span]) -> Span:
    """An opinion's clause, with as much of its sentence as fits and holds nothing `avoided`.

    It reaches for the `subjects` even if that makes it a little longer.
    """
    post, text = opinion.utterance, dialogue.utterances[opinion.utterance].text
    first, last = sentence_around(text, opinion)
    gaps = [gap.span() for gap in _CLAUSE_GAP.finditer(text, first, last)]
    starts = [first, *(end for _, end in gaps if end <= opinion.start)]
    ends = [*(start for start, _ in gaps if start >= opinion.end), last]
    start, end = starts.pop(), ends.pop(0)
    longest = 4 * QUOTE // 3

    def fits(before: int, after: int) -> bool:
        def gained(span: Span) -> bool:
            return span.utterance == post and any(
                low < high and span.start < high and low < span.end
                for low, high in ((before, start), (end, after))
            )

        limit = longest if any(map(gained, subjects)) else QUOTE
        return size(text[before:after]) <= limit and not any(map(gained, avoided))

    while starts and fits(starts[-1], end):
        start = starts.pop()
    while ends and fits(start, ends[0]):
        end = ends.pop(0)
    if ends and (turn := _TURN.search(text, opinion.end, end)):
        end = turn.start()  # what follows it is left unfinished
    if lead := _LEAD.match(text, start, opinion.start):
        start = lead.end()
    end = opinion.end + len(text[opinion.end : end].rstrip(" \t\r,;.。，；、"))
    kept = _window(text, start, end, (opinion.start, opinion.end), longest)
    return _quotation(dialogue, post, (start, end), kept)
