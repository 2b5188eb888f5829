"""Choose what a digest says. However long the thread, it has at most a few statements and quotations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import TypeVar

from diaasq_cli.dialogue import Dialogue, Polarity, Span
from diaasq_cli.digest import framing
from diaasq_cli.digest.passages import clause, size
from diaasq_cli.digest.products import Evidence
from diaasq_cli.digest.statements import Digest, Kind, Statement
from diaasq_cli.digest.verdicts import Person, Verdict, person, verdicts
from diaasq_cli.digest.wording import Wording, quoted, short
from diaasq_cli.names.keys import aspect_key, product_key
from diaasq_cli.words import detect_language

PRODUCTS = 3
"""How many get statements of their own."""
QUOTES = 6
"""How many opinions are quoted before the lesser ones are left out."""
ALONE = 0.85
"""The confidence at which one person's opinion is enough for a statement on a product."""
CROWD = 3
"""How many people it takes to count opinions that cannot be credited to a product. Fewer are just quoted."""
CANDIDATES = 12
"""How many of a statement's opinions are tried for each quotation."""
_KINDS: dict[Polarity, Kind] = {"pos": "praise", "neg": "criticism"}
Key = TypeVar("Key", bound=Hashable)


def _people(some: Iterable[Verdict]) -> set[Person]:
    return {one.person for one in some}


def _posts(some: Iterable[Verdict]) -> tuple[int, ...]:
    return tuple(sorted({one.post for one in some}))


def _ranked(some: Iterable[Verdict], key: Callable[[Verdict], Key]) -> dict[Key, list[Verdict]]:
    """Groups, those with the most people first."""
    groups: dict[Key, list[Verdict]] = defaultdict(list)
    for one in some:
        groups[key(one)].append(one)
    return dict(sorted(groups.items(), key=lambda item: (-len(_people(item[1])), -len(item[1]))))


def _by_aspect(some: Iterable[Verdict]) -> Iterator[tuple[str, list[Verdict]]]:
    """Each named aspect that several people judge, the commonest first."""
    for group in _ranked(some, lambda one: one.aspect and aspect_key(one.aspect.text)).values():
        if (aspect := group[0].aspect) and len(_people(group)) > 1:
            yield short(aspect.text), group


def _telling(one: Verdict) -> float:
    """Its confidence, with more for saying what it is about."""
    return (
        one.confidence
        + 0.1 * bool(one.aspect)
        + 0.15 * bool(one.name)
        + min(size(one.opinion.text), 20) / 200
    )


def _well_founded(group: Sequence[Verdict]) -> bool:
    """Whether one side on a product is enough to speak of. The same mistake is seldom made twice."""
    return len(_people(group)) > 1 or any(
        one.confidence >= ALONE or one.evidence is Evidence.GIVEN for one in group
    )


class _Writer:
    def __init__(self, dialogue: Dialogue, language: str | None) -> None:
        self.dialogue, self.say = dialogue, Wording(language)
        self.all = verdicts(dialogue)
        self.by_post = _ranked(self.all, lambda one: one.post)
        self.monologue = len({person(dialogue, post) for post in range(len(dialogue.utterances))}) == 1
        self.used: list[Span] = []

    def quote(
        self, some: Iterable[Verdict], heard: Iterable[Span] = (), *, whole: bool = False
    ) -> Span | None:
        """The best that is not yet quoted, by somebody not `heard` if possible, and by nobody thrice.

        Unless it is to be `whole`, it stops short of an opinion of another polarity.
        """
        times = Counter(person(self.dialogue, quote.utterance) for quote in heard)
        fresh = (
            one
            for one in some
            if (times[one.person] < 2 or self.monologue) and not any(map(one.opinion.overlaps, self.used))
        )
        for one in sorted(fresh, key=lambda one: (times[one.person], -_telling(one)))[:CANDIDATES]:
            others = () if whole else self.by_post[one.post]
            avoided = [*self.used, *(other.opinion for other in others if other.polarity != one.polarity)]
            quote = clause(self.dialogue, one.opinion, list(filter(None, (one.name, one.aspect))), avoided)
            if all(quote.text.casefold() != other.text.casefold() for other in self.used):
                self.used.append(quote)
                return quote
        return None

    def scattered(self, some: Sequence[Verdict]) -> bool:
        """Whether a reader would be wrong to take them all for verdicts on the opening post's subject."""
        aimed, root = [one for one in some if one.target], framing.opener(self.dialogue)
        return len({one.target for one in aimed}) > 1 or (
            bool(aimed) and not self.monologue and all(one.named_at != root for one in aimed)
        )

    def side(self, some: Sequence[Verdict], phrase: str, product: str | None, count: int) -> list[Statement]:
        """Who takes one side, with `count` quotations. Those on an aspect that several raise come first."""
        people, polarity = _people(some), some[0].polarity
        named = all(isinstance(one, str) for one in people)
        shared = islice(_by_aspect(some), count if named else 0)
        quotes: list[Span] = []
        shown = []
        for aspect, group in chain(shared, [("", list(some))] * count):
            if len(quotes) < count and (quote := self.quote(group, quotes)):
                quotes.append(quote)
                text = quoted(quote)
                shown.append(self.say("shared", text, len(_people(group)), aspect) if aspect else text)
        if not quotes:
            return []
        likely = (one for one in self.all if (one.polarity, one.target) == (polarity, product))
        who = self.say.who(people, at_least=not product or bool(_people(likely) - people))
        subject = [] if phrase or not product else [short(product)]
        if not product and self.scattered(some):
            phrase = "various"
        text = self.say.sentence(
            f"{polarity} {phrase}".strip(), who, *subject, self.say.listed("quotes", shown)
        )
        total = len(people) if named else None
        return [Statement(_KINDS[polarity], text, _posts(some), tuple(quotes), product, total)]

    def disagreement(self, product: str, some: Sequence[Verdict]) -> list[Statement]:
        """The aspect on which most people take opposite sides. Whoever takes both is on neither."""
        splits = []
        for aspect, group in _by_aspect(one for one in some if isinstance(one.person, str)):
            sides = [[one for one in group if one.polarity == polarity] for polarity in _KINDS]
            torn = _people(sides[0]) & _people(sides[1])
            pos, neg = ([one for one in side if one.person not in torn] for side in sides)
            splits.append((min(len(_people(pos)), len(_people(neg))), aspect, pos, neg))
        fewer, aspect, pos, neg = max(splits, key=lambda split: split[0], default=(0, "", [], []))
        if not (fewer and (praise := self.quote(pos)) and (blame := self.quote(neg))):
            return []
        text = self.say.sentence(
            "disagreed",
            aspect=aspect,
            product=short(product),
            pos=len(_people(pos)),
            neg=len(_people(neg)),
            praise=quoted(praise),
            blame=quoted(blame),
        )
        both = pos + neg
        return [Statement("disagreement", text, _posts(both), (praise, blame), product, len(_people(both)))]

    def sides(self, some: Sequence[Verdict], phrase: str, product: str | None, room: int) -> list[Statement]:
        """Praise and criticism, the larger side first, with `room` quotations between them."""
        groups = list(_ranked(some, lambda one: one.polarity).values())
        counts = [min(room, 3)] if len(groups) == 1 else [(room + 1) // 2, max(room // 2, 1)]
        found: list[Statement] = []
        for group, count in zip(groups, counts, strict=False):
            found += self.side(group, "it" if product and found else phrase, product, count)
        return found

    def remarks(self, some: Sequence[Verdict], room: int) -> list[Statement]:
        """Opinions that are quoted with no word on their polarity or product, in the thread's order."""
        quotes: list[Span] = []
        while len(quotes) < room and (quote := self.quote(some, quotes, whole=True)):
            quotes.append(quote)
        return [
            framing.quoting(self.dialogue, self.say, "remark", "wrote", *own)
            for _, own in groupby(sorted(quotes), lambda quote: quote.utterance)
        ]

    def crowd(self, some: Sequence[Verdict], phrase: str, room: int) -> list[Statement]:
        """Opinions with no product, if enough people take one side. A small other side is quoted too."""
        sides = list(_ranked(some, lambda one: one.polarity).values())
        large = [side for side in sides if len(_people(side)) >= CROWD or self.monologue]
        if len(large) == len(sides):
            return self.sides(some, phrase, None, room)
        return self.sides(large[0], phrase, None, room) + self.remarks(sides[1], 1) if large else []

    def opinions(self) -> list[Statement]:
        """The leading products, what cannot be credited to any, and single remarks. A crowd comes first."""
        stated = [one for one in self.all if one.one_sided]
        sides = _ranked((one for one in stated if one.product), lambda one: (one.product, one.polarity))
        credited = [one for side in sides.values() if _well_founded(side) for one in side]
        groups = _ranked(credited, lambda one: one.product or "")
        products = list(groups)
        leading, limit = products[:PRODUCTS], len(self.used) + QUOTES
        rest = [one for one in stated if one.product not in groups and one.target not in leading]
        found: list[Statement] = []
        most = len(_people(groups[leading[0]])) if leading else 0
        if most < min(len(_people(rest)), CROWD):
            found = self.crowd(rest, "unnamed", 2 if leading[1:] else 3 if leading else 5)
        rest = [] if found else rest
        for name in leading:
            split = self.disagreement(name, groups[name]) if len(self.used) < limit else []
            room = 1 if found else 3 if split or rest or leading[1:] else 4
            found += self.sides(groups[name], "", name, room) + split
        if len(self.used) < limit:
            found += self.crowd(rest, "other", min(limit - len(self.used), 3))
        told = {id(one) for name in leading for one in groups[name]}
        left = [one for one in self.all if one.sure and id(one) not in told]
        if self.monologue:
            left = [one for one in left if not one.one_sided]
        elif found:
            cited = {quote.utterance for quote in self.used}
            dissent = [one for one in left if one.one_sided and one.product in leading]
            found += self.remarks(dissent, 1)
            left = [one for one in left if one.post not in cited and _telling(one) >= 1]
        found += self.remarks(left, min(limit - len(self.used), 2 if found else 3))
        said = product_key(" ".join(quote.text for quote in self.used))
        others = [name for name in products[PRODUCTS:] if product_key(name) not in said]
        if others:
            names = self.say.listed("names", map(short, others[:PRODUCTS]))
            text = self.say("more", names, len(others) - PRODUCTS) if others[PRODUCTS:] else names
            posts = _posts(one for name in others for one in groups[name])
            found.append(Statement("mentions", self.say.sentence("mentions", text), posts))
        return found

    def statements(self) -> list[Statement]:
        dialogue, say = self.dialogue, self.say
        root, posts = framing.opener(dialogue), range(len(dialogue.utterances))
        opening = outcome = []
        if root is not None and len(posts) > 1:
            opening, outcome = framing.opening(dialogue, say, root), framing.outcome(dialogue, say, root)
        self.used += (quote for statement in opening + outcome for quote in statement.quotes)
        body = self.opinions()
        if len(posts) == 1:
            body = body or framing.opening(dialogue, say, 0)
        elif (heard := len({quote.utterance for one in body for quote in one.quotes} - {root})) < 2:
            cited = {quote.utterance for quote in self.used}
            asker = None if root is None else person(dialogue, root)
            others = [post for post in posts if post not in cited and person(dialogue, post) != asker]
            body += framing.replies(dialogue, say, others, 2 - heard)
        found = opening + body + outcome
        if not any(one.sure for one in self.all):
            found.append(Statement("nothing", say.sentence("nothing"), tuple(posts)))
        return found


def digest(dialogue: Dialogue, language: str | None = None) -> Digest:
    """What a dialogue's quadruples say it concluded: in Chinese if it is in Chinese, and else in English."""
    writer = _Writer(dialogue, language or detect_language(post.text for post in dialogue.utterances))
    statements = writer.statements()
    return Digest(writer.say("space").join(one.text for one in statements), tuple(statements))
