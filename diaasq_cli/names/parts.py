"""Whether some of a name's words, in any order, stand for the whole."""

import re

from diaasq_cli.names.short_forms import LINKS, Fit
from diaasq_cli.names.words import GRADES, LINES, Words, is_model, numbers_in

_TRADES = re.compile(
    r"\b(?:inn|resort|suites|lodge|bar|grill|pub|deli|diner|bistro|bakery|pizza|pizzeria|steak|bbq|coffee"
    "|brewery|cent(?:er|re)|mall|outlets?|market|store|shop|museum|theat(?:er|re)|park|rink|cruises?"
    "|rail|bank|group|labs?|games|software|browser|series|ai|io|js|exe"
    "|店|馆|館|楼|火 锅|火 鍋|超 市|银 行|集 团|科 技|汽 车|快 递|浏 览 器|牌)(?: |$)"
)
"""Words that name a line of business, and that people leave off once it is known."""


def _numbered_fit(part: Words, words: Words, before: Words, inside: Words, after: Words) -> Fit | None:
    own, numbers = numbers_in(part), numbers_in(words)
    if own != [number for number in numbers if number in own] or numbers_in(before):
        return None
    if lines := LINES.intersection((*before, *inside, *after)):
        # A grade before a model's code names its range, and the code is enough: "Arc Pro B60".
        coded = is_model(part) and part[0].isalpha() and len(part[0]) < 3
        return Fit.POSSIBLE if coded and lines <= GRADES and not (inside or after) else None
    if after:  # a word after the number makes another model, unless a second number has said which
        return Fit.POSSIBLE if len(own) > 1 and len(after[0]) > 1 else None
    return Fit.POSSIBLE if inside else Fit.LIKELY


def part_fit(part: Words, words: Words) -> Fit | None:
    """How surely "Opus 4" stands for "Claude 4 Opus", or 西数 for 西部数据. None if it is another model."""
    places = [place for place, word in enumerate(words) if word in part]
    before, after = words[: places[0]], words[places[-1] + 1 :]
    inside = tuple(word for word in words[places[0] : places[-1]] if word not in part)
    if LINKS.intersection(before[-1:]) or any(re.fullmatch("[a-z]", word) for word in inside):
        return None
    if numbers_in(part):
        return _numbered_fit(part, words, before, inside, after)
    slight = GRADES.issuperset(part) or len("".join(part).encode()) < 3
    if slight or numbers_in(after):
        return Fit.NEVER
    if LINES.intersection((*before, *inside, *after)):
        return None
    if before or inside or not after:
        return Fit.POSSIBLE
    # How a name begins is usually its maker or its range, unless the name is long or the rest is a trade.
    long = len(part) > 1 and sum(len(word) > 1 for word in words) > 3
    return Fit.POSSIBLE if long or _TRADES.search(" ".join(after)) else Fit.NEVER
