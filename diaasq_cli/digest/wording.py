"""The digest's own words, in English and Chinese."""

import re
from collections.abc import Collection, Iterable

from diaasq_cli.dialogue import Span
from diaasq_cli.digest.verdicts import Person
from diaasq_cli.names.keys import tidy

LONGEST_NAME = 60
_PHRASES = {
    "someone": ("Someone", "有人"),
    "numbered": ("Speaker {}", "用户{}"),
    "people": ("{:,} people", "{:,}人"),
    "posts": ("{:,} posts", "{:,}条帖子"),
    "at least": ("At least {}", "至少{}"),
    "asked": ("{} asked {}", "{}问：{}"),
    "opened": ("{} opened with {}", "{}发帖说：{}"),
    "opened and asked": ("{} opened with {} and asked {}", "{}发帖说：{}，并问：{}"),
    "wrote": ("{} wrote {}", "{}写道：{}"),
    "replied": ("{} replied {}", "{}回复：{}"),
    "outcome": ("{} later wrote {}", "{}后来说：{}"),
    "pos": ("{} praised {}: {}", "{}称赞{}：{}"),
    "neg": ("{} criticised {}: {}", "{}批评{}：{}"),
    "pos unnamed": ("{} had praise: {}", "{}给出好评：{}"),
    "neg unnamed": ("{} had criticism: {}", "{}提出批评：{}"),
    "pos other": ("{} had other praise: {}", "{}另有好评：{}"),
    "neg other": ("{} had other criticism: {}", "{}另有批评：{}"),
    "pos various": ("{} had praise, perhaps for different things: {}", "{}给出好评，对象未必相同：{}"),
    "neg various": ("{} had criticism, perhaps of different things: {}", "{}提出批评，对象未必相同：{}"),
    "pos it": ("{} praised it: {}", "{}称赞它：{}"),
    "neg it": ("{} criticised it: {}", "{}批评它：{}"),
    "shared": ("{} ({:,} on {})", "{}（{:,}人谈到{}）"),
    "disagreed": (
        "People disagreed about the {aspect} of {product}, "
        "{pos:,} for ({praise}) and {neg:,} against ({blame})",
        "对{product}的{aspect}看法不一：{pos:,}人肯定（{praise}），{neg:,}人否定（{blame}）",
    ),
    "mentions": ("Also mentioned: {}", "还提到：{}"),
    "more": ("{} and {:,} more", "{}及另外{:,}个"),
    "nothing": ("No clear praise or criticism of a product was found", "未发现对产品的明确褒贬"),
    "quotes": ("; ", "；"),
    "names": (", ", "、"),
    "stop": (".", "。"),
    "space": (" ", ""),
}
_ENDED = re.compile(r"[.!?。！？]\"?”$")


def quoted(quote: Span) -> str:
    """A quotation on one line."""
    text = " ".join(quote.extra["shown"].split())
    tokenized = len(tidy(text)) < 0.8 * len(text)  # otherwise a space between Chinese words is a pause
    return f"“{tidy(text) if tokenized else text}”"


def short(name: str) -> str:
    """A name, unless it is as long as a shop's listing."""
    name = tidy(name)
    return name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}…"


class Wording:
    """Phrases in one language."""

    def __init__(self, language: str | None) -> None:
        self._column = int(language == "zh")

    def __call__(self, phrase: str, *values: object, **named: object) -> str:
        return _PHRASES[phrase][self._column].format(*values, **named)

    def sentence(self, phrase: str, *values: object, **named: object) -> str:
        """A phrase with its full stop, unless its last quotation brings one."""
        text = self(phrase, *values, **named)
        return text if _ENDED.search(text) else text + self("stop")

    def listed(self, kind: str, items: Iterable[str]) -> str:
        """`quotes` or `names` in a row."""
        return self(kind).join(items)

    def who(self, people: Collection[Person], *, at_least: bool = False) -> str:
        """One person by name, or several by number. Where names are missing, only posts can be counted."""
        if len(people) > 1:
            counted = self("people" if all(isinstance(one, str) for one in people) else "posts", len(people))
            return self("at least", counted) if at_least else counted
        (one,) = people
        if isinstance(one, int):
            return self("someone")
        return self("numbered", short(one)) if one.isdecimal() else short(one)
