"""ROUGE over tokens and without stemming: quick enough for labels and rewards. Scores use `metrics.rouge`."""

from collections import Counter
from collections.abc import Iterable, Sequence

from diaasq_cli.summarization.data.tokens import Token

Words = Sequence[str]


def words_of(tokens: Iterable[Token]) -> list[str]:
    """The keys of the tokens that are not punctuation."""
    return [token.key for token in tokens if token.key[:1].isalnum()]


def grams(words: Words, size: int) -> Counter[tuple[str, ...]]:
    """How often each run of this many words occurs."""
    return Counter(zip(*(words[start:] for start in range(size)), strict=False))


def common_length(first: Words, second: Words) -> int:
    """The length of the longest common subsequence, with each row of the table in the bits of one integer."""
    places: dict[str, int] = {}
    for place, word in enumerate(first):
        places[word] = places.get(word, 0) | 1 << place
    row = full = (1 << len(first)) - 1
    for word in second:
        matched = row & places.get(word, 0)
        row = ((row + matched) | (row - matched)) & full
    return len(first) - row.bit_count()


def f1(shared: int, found: int, wanted: int) -> float:
    """From the counts, as a fraction."""
    return 2 * shared / max(found + wanted, 1)


def rouge_n(words: Words, reference: Words, size: int) -> float:
    """ROUGE-N F1."""
    found, wanted = grams(words, size), grams(reference, size)
    return f1((found & wanted).total(), found.total(), wanted.total())


def rouge_l(words: Words, reference: Words) -> float:
    """ROUGE-L F1."""
    return f1(common_length(words, reference), len(words), len(reference))
