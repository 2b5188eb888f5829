"""A digest and its parts."""

from dataclasses import dataclass
from typing import Any, Literal

from diaasq_cli.dialogue import Span

Kind = Literal[
    "question", "opening", "praise", "criticism", "disagreement", "remark", "mentions", "outcome", "nothing"
]


@dataclass(frozen=True)
class Statement:
    """One sentence, the posts that it rests on, and where its quotations stand."""

    kind: Kind
    text: str
    posts: tuple[int, ...]
    quotes: tuple[Span, ...] = ()
    product: str | None = None
    people: int | None = None
    """How many hold the opinion. None if it is no opinion, or one of them has no name."""

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "text": self.text,
            "product": self.product,
            "people": self.people,
            "posts": list(self.posts),
            "quotes": [
                {"text": quote.text, "utterance": quote.utterance, "start": quote.start, "end": quote.end}
                for quote in self.quotes
            ],
        }


@dataclass(frozen=True)
class Digest:
    """A paragraph, and the statements that make it up."""

    text: str
    statements: tuple[Statement, ...]
