"""Read results into one table of numbers with a row for each quadruple."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diaasq_cli import collector
from diaasq_cli.dialogue import ROLES, Dialogue
from diaasq_cli.errors import DiaasqError, notice
from diaasq_cli.names.keys import UNNAMED, Names
from diaasq_cli.report.coverage import Coverage, find_stars
from diaasq_cli.report.naming import Naming, name_aspects, name_products
from diaasq_cli.report.threads import ThreadStore
from diaasq_cli.report.times import find_time, to_seconds

SIGNS = {"pos": 1, "neg": -1, "other": 0}
SPAN_COLUMNS = tuple(f"{role}_{part}" for role in ROLES for part in ("post", "start", "end"))
_SPELLINGS = ("product_spelling", "aspect_spelling", "wording", "reviewed")
_COLUMNS = ("thread", "post", *_SPELLINGS, "speaker", "sign", *SPAN_COLUMNS)
_NO_SPAN = (-1, -1, -1)
_NUMBERED = re.compile(r"((?:(?:u|user|speaker|用户|说话人)[ _]?)?)([01])", re.IGNORECASE)
_NOBODY = (None, "", "[deleted]", "[removed]")


@dataclass(frozen=True)
class Mentions:
    """Opinions, and what their codes stand for.

    `rows` has: `product` and `aspect`, codes of `Names`, and `product_spelling` and `aspect_spelling`;
    `inferred`, whether the aspect comes from the opinion's words; `wording`, an index into `wordings`;
    `reviewed`, the spelling of the post's default target; `speaker`, an index into `speakers`; `sign`, a
    value of `SIGNS`; `confidence`, `time` and `stars`, NaN if unknown; `thread`, a number in `threads`;
    `post`, where the opinion stands; and `SPAN_COLUMNS`. Whatever is missing is -1.
    """

    rows: pd.DataFrame
    products: Names
    aspects: Names
    wordings: list[str]
    speakers: list[str | None]
    threads: ThreadStore
    coverage: Coverage
    aside: dict[int, str]
    """Why a product is not among the leading ones: `MENTIONED` or `OTHERS`."""
    ungrouped: str | None
    """What could not be put into themes, and why."""


class _Reader:
    """Collects the rows in flat arrays, which take 92 bytes a quadruple."""

    def __init__(self, threads: ThreadStore, naming: Naming) -> None:
        self.threads, self.naming = threads, naming
        self.numbers, self.measures = array("i"), array("d")
        self.products: dict[str, int] = {}
        self.aspects: dict[str, int] = {}
        self.wordings: dict[str, int] = {}
        self.sightings: dict[str, list[int]] = defaultdict(list)
        self.people: dict[Hashable, int] = {}
        self.speakers: list[str | None] = []
        self.seen: set[int] = set()
        self.coverage = Coverage()
        self.doubts: Counter[str] = Counter()
        self.bad_time: object = None

    def add(self, dialogue: Dialogue) -> None:
        self.coverage.add(dialogue)
        if not dialogue.quadruples:
            self.doubts["unread"] += dialogue.quadruples is None
            return
        thread = self.threads.add(dialogue)
        identity = hash((dialogue.id, *(post.text for post in dialogue.utterances)))
        self.doubts["repeated"] += identity in self.seen
        self.seen.add(identity)
        scope = thread if _numbered(dialogue) else None
        posts: dict[int, tuple[str, float, float]] = {}
        named = {(span.text, span.utterance) for span in dialogue.spans.get("target", ())}
        for quadruple in dialogue.quadruples:
            target, aspect, opinion = spans = quadruple.spans
            anchor = opinion or aspect or target
            if anchor is None or quadruple.polarity is None:
                self.doubts["unjudged"] += 1
                continue
            post = anchor.utterance
            if post not in posts:
                default = _default_target(dialogue, post)
                posts[post] = default, self._time(dialogue, post), find_stars(dialogue, post)
            default, time, stars = posts[post]
            name = quadruple.speaker or dialogue.utterances[post].speaker
            person = self.people.setdefault(
                (thread, post) if name in _NOBODY else name if scope is None else (scope, name),
                len(self.speakers),
            )
            if person == len(self.speakers):
                self.speakers.append(name)
            product = reviewed = _code(self.products, default)
            if reviewed != UNNAMED:
                named.add((default, post))
            if target and not (self.naming.target_decides and reviewed != UNNAMED):
                product = _code(self.products, target.text)
                named.add((target.text, target.utterance))
            about = _code(self.aspects, aspect.text if aspect else "")
            wording = _code(self.wordings, opinion.text if opinion else "")
            numbers = [thread, post, product, about, wording, reviewed, person, SIGNS[quadruple.polarity]]
            for span in spans:
                numbers += (span.utterance, span.start, span.end) if span else _NO_SPAN
            self.numbers.fromlist(numbers)
            self.measures.fromlist(
                [math.nan if quadruple.confidence is None else quadruple.confidence, time, stars]
            )
        for spelling, _ in named:
            self.sightings[spelling].append(thread)

    def table(self) -> pd.DataFrame:
        """The rows, which share the arrays' memory."""
        rows = pd.DataFrame(np.asarray(self.numbers).reshape(-1, len(_COLUMNS)), columns=_COLUMNS, copy=False)
        rows["confidence"], rows["time"], rows["stars"] = np.asarray(self.measures).reshape(-1, 3).T
        return rows

    def _time(self, dialogue: Dialogue, post: int) -> float:
        written = find_time(dialogue.utterances[post].extra) or find_time(dialogue.extra)
        if written is None:
            return math.nan
        if math.isnan(seconds := to_seconds(written)):
            self.doubts["undated"] += 1
            self.bad_time = written
        return seconds

    def give_notices(self) -> None:
        messages = {
            "unread": "Records with no quadruples, which `diaasq extract` would add, are left out",
            "unjudged": "Quadruples with no polarity or no span are left out",
            "repeated": "Threads that come more than once, with the same id and text, count each time",
            "undated": f"Posts with a time like {str(self.bad_time)[:40]!r}, and not like 2026-03-04 or "
            "1772582400, are left out of sentiment over time",
        }
        for doubt, message in messages.items():
            if self.doubts[doubt]:
                notice(f"{message} ({self.doubts[doubt]:,}).")


def _numbered(dialogue: Dialogue) -> bool:
    """Whether the speakers are just 0, 1, 2 or u1, u2, u3, which mean other people in the next thread."""
    names = {post.speaker or "" for post in dialogue.utterances}
    if not (word := _NUMBERED.fullmatch(min(names))):
        return False
    first = int(word[2])
    return bool(word[1] or not first) and names == {f"{word[1]}{first + n}" for n in range(len(names))}


def _default_target(dialogue: Dialogue, post: int) -> str:
    own = dialogue.utterances[post].extra.get("default_target")
    return str(own or dialogue.extra.get("default_target") or "")


def _code(codes: dict[str, int], spelling: str) -> int:
    return UNNAMED if not spelling or spelling.isspace() else codes.setdefault(spelling, len(codes))


def read_mentions(dialogues: Iterable[Dialogue], threads: ThreadStore, naming: Naming) -> Mentions:
    """One pass over results or labels. A post with no speaker's name counts as a speaker of its own."""
    reader = _Reader(threads, naming)
    for dialogue in dialogues:
        reader.add(dialogue)
    reader.give_notices()
    rows, speakers, coverage = reader.table(), reader.speakers, reader.coverage
    if naming.target_decides and len(rows) and rows["reviewed"].max() == UNNAMED:
        raise DiaasqError(
            "--target-decides needs each post's product. Add --target NAME or --target-column NAME."
        )
    products, aside = name_products(rows, list(reader.products), reader.sightings, naming)
    spellings, wordings = list(reader.aspects), list(reader.wordings)
    del reader  # its indexes make room for the encoder
    collector.release()
    aspects, ungrouped = name_aspects(rows, spellings, wordings, naming)
    collector.release()
    return Mentions(rows, products, aspects, wordings, speakers, threads, coverage, aside, ungrouped)
