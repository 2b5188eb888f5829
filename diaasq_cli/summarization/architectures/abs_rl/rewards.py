"""What the extractor is taught first (section 3.1), and what it is then rewarded for (section 3.2)."""

from collections.abc import Sequence

from diaasq_cli.summarization.data.overlap import Words, common_length, rouge_l, rouge_n, words_of
from diaasq_cli.summarization.data.tokens import Token
from diaasq_cli.summarization.data.vocabulary import SENTENCE_ENDS

_TITLES = frozenset({"mr", "mrs", "ms", "dr", "prof", "st"})


def _starts_sentence(word: Token, mark: Token, following: Token) -> bool:
    shortened = mark.key == "." and (word.key in _TITLES or (len(word.key) == 1 and word.text.isupper()))
    capital = following.speaker >= 0 or following.text[:1].isupper()
    return mark.key in SENTENCE_ENDS and capital and not shortened


def sentences(summary: list[Token], most: int) -> list[list[Token]]:
    """A summary's sentences. If there are more than `most`, the last takes the rest."""
    cuts = [at for at in range(2, len(summary)) if _starts_sentence(*summary[at - 2 : at + 1])][: most - 1]
    return [summary[start:end] for start, end in zip([0, *cuts], [*cuts, len(summary)], strict=True)]


def proxy_labels(utterances: Sequence[Words], summary: Sequence[Sequence[Token]]) -> list[int]:
    """For each sentence, the utterance with the best ROUGE-L recall that no earlier sentence took."""
    chosen: list[int] = []
    for words in map(words_of, summary):
        shared = [-1 if at in chosen else common_length(words, own) for at, own in enumerate(utterances)]
        chosen.append(shared.index(max(shared)))
    return chosen


def rewards(rewrites: Sequence[Words], summary: Sequence[Words]) -> list[float]:
    """Each rewrite earns its ROUGE-L with the sentence in its place, and stopping the whole's ROUGE-1."""
    earned = [rouge_l(*pair) for pair in zip(rewrites, summary, strict=False)]
    whole, wanted = ([word for words in own for word in words] for own in (rewrites, summary))
    return [*earned, *[0.0] * (len(rewrites) - len(earned)), rouge_n(whole, wanted, 1)]


def returns(earned: Sequence[float], discount: float) -> list[float]:
    """Each step's reward plus the discounted later ones."""
    totals = list(earned)
    for step in reversed(range(len(totals) - 1)):
        totals[step] += discount * totals[step + 1]
    return totals
