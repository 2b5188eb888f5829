"""The themes of opinions that name no aspect."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import combinations_with_replacement

import numpy as np

from diaasq_cli.names.keys import CHINESE, HAN, aspect_key
from diaasq_cli.report.encoders import Embedder
from diaasq_cli.report.likeness import BLOCK, SHARED_WORD, Vectors, centre, find_leaders

MARGIN = 0.05
"""How much more an opinion must be like a theme than like a general judgement."""
LEAST_OPINIONS = 3
"""How many opinions of a kind make a theme of their own."""

_WORD = re.compile(rf"[{HAN}]|(?:[^\W{HAN}]|['’])+")
_TELLING = re.compile(rf"[{HAN}]{{2,}}(?<![不没的很太])|(?=.{{7}})[a-z]{{4,}}(?: [a-z]{{4,}})*")
"""Words that can name a theme though they are no whole opinion: "crashes", but not "a week"."""
_FILLERS = {
    *("after", "been", "even", "from", "have", "that", "this", "with", "your", "very", "really", "extremely"),
    *("absolutely", "completely", "constantly", "非常", "有点", "比较", "特别"),
}


def _holds(opinion: str, theme: str) -> bool:
    """Whether the theme's word is in the opinion. A short one must stand alone, as "ad" does not in "bad"."""
    stem = aspect_key(theme)
    if len(stem) >= (2 if CHINESE.search(stem) else 5):
        return stem in opinion.replace(" ", "")
    return stem in map(aspect_key, opinion.split())


def _name(kind: Mapping[str, int]) -> str:
    """The run of words that covers most of these opinions' text, or if they share none, the commonest one."""
    runs: Counter[str] = Counter()
    for text in kind:
        pairs = combinations_with_replacement([word.span() for word in _WORD.finditer(text)][:16], 2)
        runs.update(list(dict.fromkeys([text[start:end] for (start, _), (_, end) in pairs])))
    least = max(2, 0.4 * len(kind))
    shared = [
        run
        for run, count in runs.items()
        if count >= least and (run in kind or (_TELLING.fullmatch(run) and _FILLERS.isdisjoint(run.split())))
    ]
    return max(shared, key=lambda run: runs[run] * len(run), default=next(iter(kind)))


def place_opinions(
    opinions: Mapping[str, int],
    vectors: Vectors,
    themes: Mapping[str, Vectors],
    general: Vectors,
    encoder: Embedder,
) -> dict[str, str]:
    """An opinion goes to the likest theme, or else where its like go, unless it is a general judgement."""
    texts, names, least = list(opinions), list(themes), encoder.opinions
    known = np.array(list(themes.values())).reshape(-1, vectors.shape[1])
    vague = (vectors @ general.T).max(axis=1)
    bar = np.maximum(least, vague + MARGIN)

    def likest(text: str, likeness: Vectors, needed: float) -> str | None:
        if not names or (best := likeness[index := likeness.argmax()]) + SHARED_WORD < needed:
            return None
        return names[index] if best >= needed or _holds(text, names[index]) else None

    placed = {
        texts[index]: theme
        for start in range(0, len(texts), BLOCK)
        for index, likeness in enumerate(vectors[start : start + BLOCK] @ known.T, start)
        if (theme := likest(texts[index], likeness, bar[index]))
    }
    specific = np.flatnonzero(vague < least - MARGIN)
    leaders = find_leaders(vectors[specific], np.maximum(encoder.kinds, vague[specific] + MARGIN))
    kinds: dict[int, list[int]] = {}
    for index, leader in zip(specific.tolist(), specific[leaders].tolist(), strict=True):
        kinds.setdefault(leader, []).append(index)
    for leader, members in kinds.items():
        kind = {texts[index]: opinions[texts[index]] for index in members if texts[index] not in placed}
        if kind and len(members) > 1:
            theme = placed.get(texts[leader]) or likest("", known @ centre(vectors[members]), least)
        else:
            theme = None
        if theme or sum(kind.values()) >= LEAST_OPINIONS:
            placed |= dict.fromkeys(kind, theme or _name(kind))
    return placed
