"""The records that every layer shares, and the reply tree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal

from diaasq_cli.errors import RecordError

Role = Literal["target", "aspect", "opinion"]
Polarity = Literal["pos", "neg", "other"]
ROLES: tuple[Role, ...] = ("target", "aspect", "opinion")
POLARITIES: tuple[Polarity, ...] = ("pos", "neg", "other")
Convention = Literal["rules", "diaasq", "triplets"]
CONVENTIONS: tuple[Convention, ...] = ("rules", "diaasq", "triplets")
"""What counts as an opinion: by the product's own rules, or as the DiaASQ or DMASTE benchmark labels it."""


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """A stretch of one utterance, in code points: `utterances[utterance].text[start:end] == text`."""

    utterance: int
    start: int
    end: int
    text: str
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def overlaps(self, other: "Span") -> bool:
        """Whether the two share a character."""
        return self.utterance == other.utterance and self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Quadruple:
    """One judgement. Any span may be absent; `speaker` wrote the opinion."""

    target: Span | None
    aspect: Span | None
    opinion: Span | None
    polarity: Polarity | None
    confidence: float | None = None
    speaker: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    @property
    def spans(self) -> tuple[Span | None, Span | None, Span | None]:
        """Target, aspect and opinion, in the order of `ROLES`."""
        return self.target, self.aspect, self.opinion

    @property
    def complete(self) -> bool:
        """Whether it has all three spans."""
        return None not in self.spans


@dataclass(frozen=True, slots=True)
class Utterance:
    """One post. `reply_to` is its parent's index, or None for a root; `extra` holds the user's other keys."""

    text: str
    speaker: str | None = None
    reply_to: int | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


class ReplyTree:
    """Who replies to whom. There may be several roots, and a parent may come after its reply."""

    def __init__(self, parents: Sequence[int | None]) -> None:
        self.parents = tuple(parents)
        self.children: list[list[int]] = [[] for _ in parents]
        self.roots: list[int] = []
        for post, parent in enumerate(parents):
            if parent is not None and not 0 <= parent < len(parents):
                raise RecordError(
                    f"utterance {post} replies to {parent}, which does not exist. "
                    f"Set reply_to to an index from 0 to {len(parents) - 1}, or to null."
                )
            (self.roots if parent is None else self.children[parent]).append(post)
        self.order: list[int] = []
        """Depth first: each post is followed by all of its descendants."""
        self.depths = [0] * len(parents)
        stack = self.roots[::-1]
        while stack:
            post = stack.pop()
            self.order.append(post)
            for child in reversed(self.children[post]):
                self.depths[child] = self.depths[post] + 1
                stack.append(child)
        if len(self.order) < len(parents):
            stuck = min(set(range(len(parents))).difference(self.order))
            raise RecordError(
                f"the replies above utterance {stuck} form a cycle. Set the first post's reply_to to null."
            )

    def ancestors(self, post: int) -> Iterator[int]:
        """The parent, its parent, and so on up to the root."""
        while (parent := self.parents[post]) is not None:
            yield parent
            post = parent

    def distance(self, first: int | None, second: int | None) -> int:
        """Replies on the path between two posts. Separate roots count as siblings."""
        steps = 0
        while first != second:
            if first is not None and (second is None or self.depths[first] >= self.depths[second]):
                first = self.parents[first]
            elif second is not None:
                second = self.parents[second]
            steps += 1
        return steps

    def threads(self) -> list[list[int]]:
        """Every path from a root to a leaf."""
        leaves = (post for post in self.order if not self.children[post])
        return [[leaf, *self.ancestors(leaf)][::-1] for leaf in leaves]


@dataclass(frozen=True)
class Dialogue:
    """A conversation with whatever labels or results it has. Building one checks its links and offsets.

    `quadruples` is None when nobody has looked for any. `spans` lists each role's spans that stand in no
    quadruple. `summaries` holds the references, or the one result. `extra` holds the user's other keys.
    """

    id: str
    utterances: tuple[Utterance, ...]
    quadruples: tuple[Quadruple, ...] | None = None
    spans: Mapping[Role, tuple[Span, ...]] = field(default_factory=dict, hash=False)
    summaries: tuple[str, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        posts = len(self.tree.parents)
        for role in ROLES:
            for span in self._spans(role):
                if not 0 <= span.utterance < posts:
                    raise RecordError(
                        f"the {role} {span.text!r} is in utterance {span.utterance}, which does not exist. "
                        f"Use an index from 0 to {posts - 1}."
                    )
                text = self.utterances[span.utterance].text
                if not 0 <= span.start < span.end <= len(text) or text[span.start : span.end] != span.text:
                    raise RecordError(
                        f"the {role} {span.text!r} is not at {span.start}:{span.end} of utterance "
                        f"{span.utterance}, which has {len(text)} characters. "
                        "Set the offsets so that text[start:end] is the span."
                    )

    def _spans(self, role: Role) -> list[Span]:
        return [*filter(None, map(attrgetter(role), self.quadruples or ())), *self.spans.get(role, ())]

    @cached_property
    def tree(self) -> ReplyTree:
        """The reply tree."""
        return ReplyTree([utterance.reply_to for utterance in self.utterances])

    @property
    def convention(self) -> Convention:
        """How its labels were made. Its `convention` key says so, or else the format that it came in."""
        named = self.extra.get("convention")
        return named if named in CONVENTIONS else "diaasq" if "doc_id" in self.extra else "rules"

    def span(self, utterance: int, start: int, end: int) -> Span:
        """The span at these offsets."""
        return Span(utterance, start, end, self.utterances[utterance].text[start:end])

    def role_spans(self, role: Role) -> list[Span]:
        """Every distinct span of a role, in a quadruple or not, in reading order."""
        return sorted(set(self._spans(role)))

    def distance(self, quadruple: Quadruple) -> int:
        """The longest reply-tree path between two of a quadruple's spans."""
        posts = [span.utterance for span in quadruple.spans if span]
        return max((self.tree.distance(a, b) for a in posts for b in posts), default=0)
