"""Choose what a model with a limit reads of a long dialogue, in linear time."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from diaasq_cli import syntax
from diaasq_cli.dialogue import Dialogue, Utterance
from diaasq_cli.summarization.method import Part, divide, speaker_name
from diaasq_cli.words import split_words

_STRETCH = 60
"""A long post competes in stretches of at most this many words."""
_GAP = " ... "


def _stretches(
    dialogue: Dialogue, size: Callable[[str, str], int], most: int
) -> Iterator[tuple[int, str, int]]:
    """Each one's post, text and size. One that is too large even so, such as a run of marks, is halved."""
    for part, (post,) in divide(dialogue, turns=1, words=_STRETCH):
        name, texts = speaker_name(part.utterances[0]), [part.utterances[0].text.strip()]
        while texts:
            text = texts.pop()
            if (own := size(name, text)) > most and len(text) > 1:
                texts += text[len(text) // 2 :], text[: len(text) // 2]
            else:
                yield post, text, own


def _centrality(texts: list[str]) -> list[float]:
    """How much of what the others speak of each text holds, for its length."""
    stop_words = syntax.english_stop_words()
    bags = [{w.text.lower() for w in split_words(text, "en") if w.text.isalnum()} for text in texts]
    counts = Counter(word for bag in bags for word in bag - stop_words)
    return [
        sum(math.log(counts[word]) for word in sorted(bag - stop_words)) / math.sqrt(len(bag) + 4)
        for bag in bags
    ]


def condense(dialogue: Dialogue, size: Callable[[str, str], int], room: int) -> Part:
    """The dialogue itself if it fits. `size` measures a speaker's name with a text.

    Otherwise its opening and its close, and then the most central stretches that fit, in their own order.
    A reply whose parent is left out answers its nearest ancestor that is not.
    """
    posts = dialogue.utterances
    if sum(size(speaker_name(post), post.text) for post in posts) <= room:
        return Part(dialogue, tuple(range(len(posts))))
    stretches = list(_stretches(dialogue, size, room // 3))
    ranks = _centrality([text for _, text, _ in stretches])
    chosen, said = [], set()
    for index in sorted(range(len(ranks)), key=lambda at: (0 < at < len(ranks) - 1, -ranks[at])):
        _, text, own = stretches[index]
        if own <= room and text not in said:
            room -= own
            chosen.append(index)
            said.add(text)
    texts: dict[int, str] = {}
    kept = set(chosen)
    for index in sorted(kept):
        post, text, _ = stretches[index]
        texts[post] = texts[post] + (" " if index - 1 in kept else _GAP) + text if post in texts else text
    places = {post: place for place, post in enumerate(texts)}
    parents = {
        post: next((places[up] for up in dialogue.tree.ancestors(post) if up in places), None)
        for post in texts
    }
    utterances = tuple(Utterance(text, posts[post].speaker, parents[post]) for post, text in texts.items())
    return Part(replace(dialogue, utterances=utterances, quadruples=None, spans={}), tuple(texts))
