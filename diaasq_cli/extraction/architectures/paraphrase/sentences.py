"""Quadruples as sentences, and generated sentences back as spans of the text."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from diaasq_cli.dialogue import POLARITIES, ROLES
from diaasq_cli.extraction.architectures.flat import every_span
from diaasq_cli.extraction.document import LONGEST_SPAN, Document, Findings, Row, WordSpan

SEPARATOR, UNNAMED = "|", "it"
VERDICTS = [{"pos": "great", "neg": "bad", "other": "ok"}[polarity] for polarity in POLARITIES]
_SENTENCE = re.compile(rf"(.+?) is ({'|'.join(VERDICTS)}) because (.+?) is (.+)")


def source_text(document: Document) -> str:
    """The posts in reading order."""
    return f" {SEPARATOR} ".join(" ".join(post) for post in document.posts)


def target_text(document: Document, labels: Findings) -> str:
    """`TARGET is great because ASPECT is OPINION` for each labelled opinion, in the opinions' order."""

    def sentence(row: Row) -> str:
        target, aspect, opinion = (
            " ".join(document.words[span[0] : span[1] + 1]) if span else UNNAMED for span in row.spans
        )
        return f"{target} is {VERDICTS[row.polarity or 0]} because {aspect} is {opinion}"

    rows = dict.fromkeys(row for row in labels.rows if row.spans[2])
    ordered = sorted(rows, key=lambda row: [span or (-1, -1) for span in reversed(row.spans)])
    return f" {SEPARATOR} ".join(map(sentence, ordered))


def _letters(text: str) -> str:
    return "".join(text.split()).casefold()


def _distance(document: Document, opinion: WordSpan, span: WordSpan | None) -> int:
    """In words. Another post is further than any word of the opinion's own, and one below it further yet."""
    if span is None:
        return 0
    post, own = document.post_of(span[0]), document.post_of(opinion[0])
    replies = document.tree.distance(post, own)
    if post != own and post not in document.tree.ancestors(own):
        replies += len(document.parents)
    return replies * len(document.words) + max(span[0] - opinion[1], opinion[0] - span[1], 1)


def align(document: Document, sentences: Iterable[tuple[str, float]]) -> Findings:
    """Rows from generated sentences and their probabilities.

    Words that stand in several places take those that are closest together, and a sentence that comes again
    takes the next such opinion. One that breaks the template, or has words that the text lacks, gives no row.
    """
    places: dict[str, list[WordSpan | None]] = defaultdict(list)
    words = list(map(_letters, document.words))
    for first, last in every_span(document, LONGEST_SPAN):
        places["".join(words[first : last + 1])].append((first, last))
    rows: dict[tuple[WordSpan | None, ...], Row] = {}
    for sentence, score in sentences:
        if not (match := _SENTENCE.fullmatch(sentence.strip())):
            continue
        named = [[None] if text == UNNAMED else places[_letters(text)] for text in match.group(1, 3)]
        choices = []
        for opinion in filter(None, places[_letters(match[4])] if all(named) else ()):
            nearness = partial(_distance, document, opinion)
            target, aspect = (min(mentions, key=nearness) for mentions in named)
            if (target, aspect, opinion) not in rows:
                choices.append((nearness(target) + nearness(aspect), (target, aspect, opinion)))
        if choices:
            _, spans = min(choices, key=lambda choice: choice[0])
            rows[spans] = Row(spans, VERDICTS.index(match[2]), score)
    by_role = ({span: 1.0 for spans in rows if (span := spans[role])} for role in range(len(ROLES)))
    return Findings(tuple(by_role), list(rows.values()))
