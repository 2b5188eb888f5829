"""Which names are one product, judged by their words and by the threads that they share.

A wrong merge is worse than a missed one, so a short name joins a longer one only if no other has a claim.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from diaasq_cli.names.keys import product_key
from diaasq_cli.names.parts import part_fit
from diaasq_cli.names.short_forms import LONGEST, Fit, find_makers, short_forms, slips
from diaasq_cli.names.words import LINES, Words, numbers_in, singular, squeezed, wordings_of

CLEAR_LEAD = 0.85
"""The share of the evidence that one product needs, among all that a short name fits."""
COMPANY = {Fit.POSSIBLE: 0.5, Fit.LIKELY: 0.1, Fit.SURE: 0.1}
"""The share of a short name's threads that must have the long one, where its words alone do not decide."""
RARER = 4
"""A name that has one letter for another is a slip only if it comes once, or is this many times rarer."""


class _Name:
    """The spellings that have the same words, in any order, singular or plural."""

    def __init__(self, wordings: list[Words]) -> None:
        self.wordings, self.text = wordings, squeezed(wordings[0])
        self.keys: set[str] = set()
        self.threads: Counter[int] = Counter()
        """The posts in each thread that use it, or a name that has joined it."""
        self.posts = 0
        self.fits: dict[_Name, Fit] = {}
        """The longer names that it may stand for."""
        self.parent = self

    @property
    def root(self) -> "_Name":
        return self if self.parent is self else self.parent.root

    def company(self, other: "_Name") -> set[int]:
        """The threads that have both."""
        return self.threads.keys() & other.threads.keys()

    def may_be(self, other: "_Name") -> bool:
        """Whether it may yet be another name of that product, and so is no rival to it."""
        return any(fit and name.root is other for name, fit in self.fits.items())

    def meaning(self) -> "_Name | None":
        """The one product that this is short for, if the evidence is clear."""
        fits: dict[_Name, Fit] = {}
        rivals: Counter[_Name] = Counter()
        for name, fit in self.fits.items():
            if (root := name.root) is not self:
                fits[root] = max(fit, fits.get(root, fit))
                if fit >= Fit.LIKELY or name.text.endswith(self.text):
                    rivals[root] += name.posts
        best = _clear_leader(rivals)
        if not fits or (best and fits[best] is Fit.SURE):
            return best
        near = {root: sum(root.threads[thread] for thread in self.company(root)) for root in fits}
        top = max(near, key=near.__getitem__)
        kin = {root for root in near if root is not top and (root.may_be(top) or top.may_be(root))}
        best = _clear_leader({root: posts for root, posts in near.items() if root not in kin})
        if best and fits[best] and len(self.company(best)) >= COMPANY[fits[best]] * len(self.threads):
            return best
        return None


def _clear_leader(weights: Mapping[_Name, int]) -> _Name | None:
    best = max(weights, key=weights.__getitem__, default=None)
    return best if best and weights[best] >= max(1, CLEAR_LEAD * sum(weights.values())) else None


def _collect(sightings: Mapping[str, Collection[int]], fixed: Collection[str]) -> dict[str, _Name]:
    """Each name under every one of its squeezed wordings."""
    names: dict[str, _Name] = {}
    unordered: dict[Words, _Name] = {}
    wordings = {spelling: wordings_of(spelling) for spelling in {*sightings, *fixed}}
    for spelling in sorted(
        wordings, key=lambda text: (text not in fixed, len("".join(wordings[text][0])), len(text), text)
    ):
        if not (words := wordings[spelling][0]):
            continue
        seen, key = sightings.get(spelling, [-1]), product_key(spelling)
        bag = tuple(sorted(words)) if len(numbers_in(words)) == 1 else words
        known = (names.get(squeezed(wording)) for wording in wordings[spelling])
        name = next(filter(None, known), None) or unordered.get(bag)
        if name is None and (one := names.get(squeezed(singular(spelling)))):
            name = None if one.threads.keys().isdisjoint(seen) else one
        if name is None or (spelling in fixed and key not in name.keys):
            name = _Name(wordings[spelling])
        name.wordings += [words] * (words not in name.wordings)
        for wording in name.wordings:
            names.setdefault(squeezed(wording), name)
        unordered.setdefault(bag, name)
        name.keys.add(key)
        name.threads.update(seen)
        name.posts += len(seen)
    return names


_Claim = tuple[_Name, _Name, Fit]
"""A name, one that it may stand for, and how surely."""


def _shortened(index: Mapping[str, _Name], names: Sequence[_Name], reviewed: set[str]) -> Iterator[_Claim]:
    makers = find_makers(words for name in names for words in name.wordings)
    for name in names:
        for words in name.wordings:
            for form, fit in short_forms(words, makers, reviewed=not reviewed.isdisjoint(name.keys)):
                # "4070s" may be "4070 Super", but not once it has been taken for a plural.
                if (short := index.get(text := squeezed(form))) and text != f"{short.text}s":
                    yield short, name, fit


def _branded(index: Mapping[str, _Name], names: Iterable[_Name]) -> Iterator[_Claim]:
    """Names that follow another name, their maker's, as "Pixel" does in "Google Pixel"."""
    for name in names:
        maker, *own = words = name.wordings[0]
        if len(maker) > 2 and maker in index and not numbers_in(words) and LINES.isdisjoint(words):
            short = index.get(squeezed(tuple(own)))
            if short and short.company(name) and part_fit(tuple(own), words):
                yield short, name, Fit.SURE


def _parts(names: Iterable[_Name]) -> Iterator[_Claim]:
    """Names whose words are all in a longer one."""
    wordings = [(name, words) for name in names for words in name.wordings if len(words) <= LONGEST]
    holders: dict[str, set[int]] = defaultdict(set)
    for place, (_, words) in enumerate(wordings):
        for word in words:
            holders[word].add(place)
    for short, part in wordings:
        for place in set.intersection(*sorted((holders[word] for word in part), key=len)):
            name, words = wordings[place]
            if name is not short and short.company(name) and (fit := part_fit(part, words)) is not None:
                yield short, name, fit


def _misspelt(names: Iterable[_Name]) -> Iterator[_Claim]:
    """Names that are a letter away from a commoner one, or from one as common that fits other names."""
    commonest: dict[str, _Name] = {}
    for name in sorted(names, key=lambda name: (-name.posts, not name.fits)):
        for words in name.wordings:
            for form in (words, *slips(words)) if len(words) <= LONGEST else ():
                right = commonest.setdefault(squeezed(form), name)
                replaced = len(name.text) == len(right.text) and sorted(name.text) != sorted(right.text)
                if not replaced or name.posts == 1 or RARER * name.posts <= right.posts:
                    yield name, right, Fit.LIKELY


def join_products(
    sightings: Mapping[str, Collection[int]], reviewed: Collection[str] = (), listed: Collection[str] = ()
) -> dict[str, str]:
    """From each of a product's keys to one of them.

    `sightings` has, for each spelling, the thread of each post that uses it. The `reviewed` and the `listed`
    spellings are the user's own names for products, and no two of them are joined.
    """
    fixed = {*reviewed, *listed}
    index = _collect(sightings, fixed)
    names = list(dict.fromkeys(index.values()))
    shortened = _shortened(index, names, set(map(product_key, reviewed)))
    for short, name, fit in chain(shortened, _branded(index, names), _parts(names), _misspelt(names)):
        if short is not name:
            short.fits[name] = max(fit, short.fits.get(name, fit))
    fixed_keys = set(map(product_key, fixed))
    named = {name for name in names if not fixed_keys.isdisjoint(name.keys)}
    longest_first = sorted(names, key=lambda name: -len(name.text))
    for name in longest_first * 2:  # two rivals for a short name may since have turned out to be one
        if name.root is name and (product := name.meaning()) and not {name, product} <= named:
            name.parent = product
            product.threads.update(name.threads)
            if name in named:
                named.add(product)
    return {key: min(name.root.keys) for name in names for key in name.keys}
