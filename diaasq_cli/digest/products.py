"""Which product an opinion may be credited to. The extractor's confidence does not cover its target."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import Enum
from functools import cache

from diaasq_cli.dialogue import Dialogue, Quadruple, Span
from diaasq_cli.digest.passages import is_question, sentence_around, sentences
from diaasq_cli.languages import HAN
from diaasq_cli.names.keys import product_key, tidy
from diaasq_cli.names.product_groups import join_products

NEAR = 160
"""How many characters before an opinion's sentence its post may have named the product."""
_LONGEST_NAME = 6
_WORD = re.compile(rf"[{HAN}]|\d+|[^\W\d_{HAN}]+")
_IN_PASSING = re.compile(
    r"(?:\b(?:by|for|from|in|inside|into|on|than|through|under|unlike|until|via|when|instead of|compared to)"
    r"(?: \w+ing)?(?: an?| the| my)?|[在从比给跟和])\s*$",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(rf"\W*(?:(?:it|its|they|their|the|this|these|mine)\b|[{HAN}])", re.IGNORECASE)
_WANTS_VERDICT = re.compile(
    r"\b(?:worth|good|ok|okay|reliable|tried|buy|bought|recommend|experiences?|opinions?|thoughts|think|like"
    r"|how(?:['’]s| is| are| was))\b|怎么样|咋样|如何\W*$|值得|好用|好不好|用过|靠谱",
    re.IGNORECASE,
)
_NAME = re.compile(rf"(?<=[a-z,] )[A-Z]\w*[a-z]|(?<=[{HAN}]) ?[A-Za-z]{{2}}")


class Evidence(Enum):
    """Why an opinion is taken to be about its target."""

    GIVEN = "a label, or the product under review"
    SENTENCE = "the only product in its sentence"
    POST = "named just before and referred back to"
    ANSWER = "the post above asks for a verdict on it alone"
    PASSING = "named in passing"
    RIVALS = "other products are as near"
    FAR = "named further off"

    @property
    def reliable(self) -> bool:
        """Whether the digest credits the product."""
        return self in (Evidence.GIVEN, Evidence.SENTENCE, Evidence.POST, Evidence.ANSWER)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


class Products:
    """A thread's products, each under its fullest common spelling."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        targets = dialogue.role_spans("target")
        reviewed = set(filter(None, map(self._reviewed, range(len(dialogue.utterances)))))
        counts = Counter([*(span.text for span in targets), *reviewed])
        joined = {}
        if len(counts) > 1:
            joined = join_products({spelling: [0] * count for spelling, count in counts.items()}, reviewed)
        groups: dict[str, list[str]] = defaultdict(list)
        for spelling in counts:
            groups[joined.get(key := product_key(spelling), key)].append(spelling)
        self._names: dict[str, str] = {}
        for spellings in groups.values():
            best = max(
                spellings,
                key=lambda s: (s in reviewed, len(_words(s)), counts[s], sum(map(str.isupper, s)), s),
            )
            self._names |= dict.fromkeys(spellings, tidy(best))
        self._by_words = {_words(spelling): name for spelling, name in self._names.items()}
        self._first_words = {words[0] for words in self._by_words if words}
        self._asks_about = cache(self._find_asked)

    def _reviewed(self, post: int) -> str:
        own = self._dialogue.utterances[post].extra.get("default_target")
        return str(own or self._dialogue.extra.get("default_target") or "").strip()

    def named_in(self, text: str) -> Iterator[str]:
        """The products that a text names."""
        words, at = _words(text), 0
        while at < len(words):
            lengths = range(_LONGEST_NAME, 0, -1) if words[at] in self._first_words else ()
            length = next((n for n in lengths if words[at : at + n] in self._by_words), 0)
            if length:
                yield self._by_words[words[at : at + length]]
            at += length or 1

    def _has_rival(self, product: str, text: str) -> bool:
        """Its maker's name alone is no rival."""
        own = set(_words(product))
        return any(name != product and not own.issuperset(_words(name)) for name in self.named_in(text))

    def _find_asked(self, post: int, product: str) -> bool:
        questions = (one.text for one in sentences(self._dialogue, post) if is_question(one.text))
        return any(
            product in self.named_in(one) for one in filter(_WANTS_VERDICT.search, questions)
        ) and not self._has_rival(product, self._dialogue.utterances[post].text)

    def credit(self, row: Quadruple, opinion: Span) -> tuple[str | None, Evidence]:
        """What an opinion seems to be about, and on what evidence."""
        post, target = opinion.utterance, row.target
        text, reviewed = self._dialogue.utterances[post].text, self._reviewed(post)
        if not (name := target.text if target else reviewed):
            return None, Evidence.FAR
        product = self._names[name]
        if row.confidence is None:
            return product, Evidence.GIVEN
        start, end = sentence_around(text, opinion)
        if self._has_rival(product, text[start:end]):
            return product, Evidence.RIVALS
        if not target or product == self._names.get(reviewed):
            return product, Evidence.GIVEN
        if target.utterance == post and start - NEAR <= target.start < end:
            return product, self._in_post(product, text, target, opinion, start)
        if target.utterance == self._dialogue.tree.parents[post] and start <= NEAR:
            if self._has_rival(product, text[:end]) or _NAME.search(text, 0, end):
                return product, Evidence.RIVALS
            digresses = any(mark in text[:start] for mark in "?？")
            if not digresses and self._asks_about(target.utterance, product):
                return product, Evidence.ANSWER
        return product, Evidence.FAR

    def _in_post(self, product: str, text: str, target: Span, opinion: Span, start: int) -> Evidence:
        """`start` is that of the opinion's sentence."""
        since = max(target.start - 30, opinion.end if opinion.end <= target.start else 0)
        if _IN_PASSING.search(text, since, target.start):
            return Evidence.PASSING
        if target.start >= start:
            return Evidence.SENTENCE
        between = text[sentence_around(text, target)[0] : start]
        if self._has_rival(product, between) or _NAME.search(text, target.end + 1, opinion.start):
            return Evidence.RIVALS
        return Evidence.POST if _REFERS_BACK.match(text, start) else Evidence.FAR
