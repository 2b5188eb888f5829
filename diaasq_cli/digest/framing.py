"""How a thread began, what was replied and how it ended. These only quote, so they claim nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from diaasq_cli.dialogue import Dialogue, Span
from diaasq_cli.digest.passages import QUOTE, clipped, is_question, sentences, size
from diaasq_cli.digest.statements import Kind, Statement
from diaasq_cli.digest.verdicts import person
from diaasq_cli.digest.wording import Wording, quoted
from diaasq_cli.languages import HAN

BRIEF = 40
"""A first sentence under this size, such as a title or a greeting, seldom says what the thread is about."""
_OUTCOME = re.compile(
    r"\b(?:I|we)(?:['’](?:ve|ll)| have| will| just| finally)* "
    r"(?:order|book|buy|bought|go with|went with|decided|chose|return|cancel|switch)"
    r"|\b(?:solved|fixed|resolved|refunded|works now|working now"
    r"|(?:that|it) worked|ended up|turn(?:s|ed) out)\b"
    r"|已解决|解决了|搞定|下单|入手了|已入|决定|退货了|最后[买选]",
    re.IGNORECASE,
)
_TERM = re.compile(rf"(?=([{HAN}]{{2}}))|(?<![@a-z0-9])([a-z0-9]{{4,}})")


def quoting(dialogue: Dialogue, say: Wording, kind: Kind, phrase: str, *quotes: Span) -> Statement:
    """That somebody wrote these words, which are all in one post."""
    post = quotes[0].utterance
    shown = list(map(quoted, quotes))
    parts = shown if phrase == "opened and asked" else [say.listed("quotes", shown)]
    return Statement(kind, say.sentence(phrase, say.who([person(dialogue, post)]), *parts), (post,), quotes)


def opener(dialogue: Dialogue) -> int | None:
    """The post that all the others stand under."""
    return dialogue.tree.roots[0] if len(dialogue.tree.roots) == 1 else None


def opening(dialogue: Dialogue, say: Wording, post: int) -> list[Statement]:
    """What a post asks, after its first sentence. If it asks nothing, how it begins."""
    if not (own := list(sentences(dialogue, post))):
        return []
    questions = [one for one in own if is_question(one.text) and size(one.text) >= BRIEF // 2]
    asked = max(questions[:3], key=lambda one: min(size(one.text), BRIEF), default=None)
    chosen = own[:1]
    if is_question(own[0].text):
        phrase = "asked"
        if 4 * size(own[0].text) < 3 * BRIEF:
            chosen += (one for one in own[1:2] if is_question(one.text))
    elif asked:
        chosen, phrase = [own[0], asked], "opened and asked"
    else:
        phrase = "opened" if len(dialogue.utterances) > 1 else "wrote"
        if size(own[0].text) < BRIEF:
            chosen += islice((one for one in own[1:] if size(one.text) >= BRIEF // 2), 1)
    quotes = (clipped(dialogue, one) for one in chosen)
    return [quoting(dialogue, say, "question" if "asked" in phrase else "opening", phrase, *quotes)]


def outcome(dialogue: Dialogue, say: Wording, root: int) -> list[Statement]:
    """The opener's last word on what they did or what came of it."""
    who = person(dialogue, root)
    for post in reversed(range(len(dialogue.utterances))):
        if post != root and person(dialogue, post) == who:
            for one in sentences(dialogue, post):
                quote = clipped(dialogue, one)
                if _OUTCOME.search(quote.text) and not is_question(one.text):
                    return [quoting(dialogue, say, "outcome", "outcome", quote)]
    return []


def replies(dialogue: Dialogue, say: Wording, posts: Sequence[int], count: int) -> list[Statement]:
    """Of these posts, those whose first full sentence shares the most with the rest of the thread."""

    def terms(text: str) -> set[str]:
        return {han or latin for han, latin in _TERM.findall(text.casefold())}

    spread = Counter(term for post in dialogue.utterances for term in terms(post.text))
    fullest = (
        max(islice(sentences(dialogue, post), 3), key=lambda one: min(size(one.text), BRIEF), default=None)
        for post in posts
    )
    firsts = [clipped(dialogue, one, QUOTE) for one in fullest if one]

    def weight(quote: Span) -> float:
        own = terms(quote.text)
        return sum(spread[term] > 1 for term in own) / (len(own) + 4) ** 0.5

    answers = (quote for quote in firsts if not is_question(quote.text))
    best = sorted(sorted(answers, key=weight, reverse=True)[:count])
    return [
        quoting(
            dialogue, say, "remark", "wrote" if quote.utterance in dialogue.tree.roots else "replied", quote
        )
        for quote in best
    ]
