"""A thread's opinions, and which of them are safe to state."""

import re
from collections import defaultdict
from dataclasses import dataclass

from diaasq_cli.dialogue import Dialogue, Polarity, Span
from diaasq_cli.digest.passages import is_question, sentence_around
from diaasq_cli.digest.products import Evidence, Products

SURE = 0.7
"""The least confidence that is stated. A label, which has none, is sure."""

_NOBODY = ("", "[deleted]", "[removed]")
_NOT_HELD = re.compile(
    r"\b(?:if|unless|whether|hope|hoping|hopefully|heard?|supposedly|apparently|claims?|reviews|reports"
    r"|she|he|says?|said|told|used to|might|maybe|perhaps|gonna|suspect)\b"
    r"|如果|要是|假如|听说|据说|都说|可能|估计|好像|希望|怕",
    re.IGNORECASE,
)
"""Words that make what follows a supposition, a forecast, or somebody else's view."""
_RATED = re.compile(r"\s+(?:reviews|things about)\b", re.IGNORECASE)
"""After an opinion, words that make it somebody else's."""
_IRONY = re.compile(r"(?<!\S)/s\b|狗头|\[doge\]")
_COMPARES = re.compile(r"\b(?:than|compared|versus|vs)\b|不如|比(?!较|如)(?<!性价比)", re.IGNORECASE)

Person = str | int
"""A speaker's name, or the index of a post that has none."""


def person(dialogue: Dialogue, post: int) -> Person:
    """Who wrote a post."""
    name = " ".join((dialogue.utterances[post].speaker or "").split())
    return post if name in _NOBODY else name


@dataclass(frozen=True)
class Verdict:
    """One opinion. `target` is the extractor's choice of product. `aspect` is in the same sentence."""

    person: Person
    opinion: Span
    polarity: Polarity
    confidence: float
    target: str | None
    named_at: int | None
    """The post whose mention of the target it took."""
    evidence: Evidence
    aspect: Span | None
    name: Span | None
    """Where its sentence names the target."""
    held: bool
    """Whether its author asserts it."""
    compares: bool
    """Whether it ranks products, of which the extractor often takes the winner for the loser."""

    @property
    def post(self) -> int:
        return self.opinion.utterance

    @property
    def sure(self) -> bool:
        """Whether it may be quoted as an opinion."""
        return self.held and self.confidence >= SURE

    @property
    def one_sided(self) -> bool:
        """Whether it may be called praise or criticism."""
        return self.sure and not self.compares and self.polarity != "other"

    @property
    def product(self) -> str | None:
        """What it may be credited to."""
        return self.target if self.evidence.reliable else None


def verdicts(dialogue: Dialogue) -> list[Verdict]:
    """Every quadruple that has an opinion and a polarity."""
    rows = [
        (row, row.opinion, row.polarity)
        for row in dialogue.quadruples or ()
        if row.opinion and row.polarity and not row.extra.get("part")
    ]
    if not rows:
        return []
    sides: dict[Span, set[Polarity]] = defaultdict(set)
    for _, opinion, polarity in rows:
        sides[opinion].add(polarity)
    posts = {opinion.utterance for opinion in sides}
    ironic = {post for post in posts if _IRONY.search(dialogue.utterances[post].text)}
    products, found = Products(dialogue), []
    for row, opinion, polarity in rows:
        post, labelled = opinion.utterance, row.confidence is None
        text = dialogue.utterances[post].text
        start, end = sentence_around(text, opinion)
        name, aspect = (
            span if span and span.utterance == post and start <= span.start < end else None
            for span in (row.target, row.aspect)
        )
        doubt = (
            post in ironic
            or is_question(text[start:end].strip())
            or _NOT_HELD.search(text, start, opinion.end)
            or _RATED.match(text, opinion.end)
        )
        target, evidence = products.credit(row, opinion)
        crowded = evidence in (Evidence.RIVALS, Evidence.PASSING)
        ranks = len(sides[opinion]) > 1 or (crowded and _COMPARES.search(text, start, end))
        found.append(
            Verdict(
                person(dialogue, post),
                opinion,
                polarity,
                1.0 if row.confidence is None else row.confidence,
                target,
                row.target.utterance if row.target else None,
                evidence,
                None if aspect and name and aspect.overlaps(name) else aspect,
                name,
                held=labelled or not doubt,
                compares=not labelled and bool(ranks),
            )
        )
    return found
