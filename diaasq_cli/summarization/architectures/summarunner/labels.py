"""Which utterances to quote, worked out from a written summary."""

from collections.abc import Sequence

from diaasq_cli.summarization.data.overlap import Words, f1, grams


def greedy_labels(utterances: Sequence[Words], summary: Words) -> list[int]:
    """Add the utterance that most raises ROUGE-1 plus ROUGE-2 F1, until none does. The result is 0 or 1."""
    sizes = (1, 2)
    missing = [grams(summary, size) for size in sizes]
    counts = [(0, 0, own.total()) for own in missing]
    left = {post: [grams(words, size) for size in sizes] for post, words in enumerate(utterances)}
    while left:
        rivals = {
            post: [
                (shared + (added & lacking).total(), found + added.total(), wanted)
                for added, lacking, (shared, found, wanted) in zip(own, missing, counts, strict=True)
            ]
            for post, own in left.items()
        }
        scores = {post: sum(f1(*count) for count in own) for post, own in rivals.items()}
        best = max(scores, key=scores.__getitem__)
        if scores[best] <= sum(f1(*count) for count in counts):
            break
        counts = rivals[best]
        missing = [lacking - added for lacking, added in zip(missing, left.pop(best), strict=True)]
    return [int(post not in left) for post in range(len(utterances))]
