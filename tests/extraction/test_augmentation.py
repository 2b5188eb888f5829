from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diaasq_cli.backbones.pieces import MASKED_WORD
from diaasq_cli.extraction.data.augmentation import augment, obscure, own_products, product_names, rewrite
from diaasq_cli.extraction.data.labels import align
from diaasq_cli.extraction.data.parsing import documents
from diaasq_cli.extraction.data.windows import windows
from diaasq_cli.extraction.document import LONGEST_SPAN
from diaasq_cli.extraction.recipe import GraphRecipe
from diaasq_cli.formats import read_dialogues
from diaasq_cli.words import LANGUAGES, split_words

KINDS = ("swap_names", "vary_typing", "drop_targets", "drop_syntax", "mask_words")
seeds = st.integers(0, 1 << 32)


def only(**shares):
    return GraphRecipe(architecture="opinions", **{**dict.fromkeys(KINDS, 0), **shares})


@pytest.fixture(scope="module", params=LANGUAGES)
def corpus(request, sample_data):
    """A language, and its sample dialogues as parsed and labelled documents."""
    language, result = request.param, []
    for dialogue in read_dialogues(sample_data / language / "train.jsonl"):
        parts = list(windows(dialogue, language))
        for document, labels in zip(
            documents(parts, language, parse=True), align(dialogue, parts)[0], strict=True
        ):
            result.append(replace(document, labels=labels))
    return language, result


def told(document, roles=(0, 1, 2)):
    """Each row's spans as (post, text), and its polarity."""

    def read(span):
        return span and (document.post_of(span[0]), "".join(document.words[span[0] : span[1] + 1]))

    return [(*(read(row.spans[role]) for role in roles), row.polarity) for row in document.labels.rows]


def test_a_rewrite_worked_by_hand(document):
    before = document(["my pixel pro lags", "poor"], [None, 0], [("pixel pro", None, "poor", 1)])
    after = rewrite(before, {(1, 2): ["it"], (4, 4): ["very", "bad"]})
    assert (after.posts, after.heads) == ([["my", "it", "lags"], ["very", "bad"]], [0, 0, 1, 4, 4])
    assert told(after) == [((0, "it"), None, (1, "verybad"), 1)]


@given(seed=seeds, data=st.data())
def test_any_variant_is_a_whole_document(corpus, seed, data):
    language, originals = corpus
    original = originals[data.draw(st.integers(0, len(originals) - 1))]
    before = (list(original.words), told(original))
    recipe = only(**dict.fromkeys(KINDS, 0.5))
    variant = augment(original, language, recipe, Random(seed))
    assert (original.words, told(original)) == before
    assert variant.words == augment(original, language, recipe, Random(seed)).words
    assert variant.bounds[-1] == len(variant.words) == len(variant.heads) == variant.syntax_graph.sources
    assert variant.tags is None or len(variant.tags) == len(variant.words)
    for start, end in pairwise(variant.bounds):
        assert all(start <= head < end for head in variant.heads[start:end])
    for role, spans in enumerate(variant.labels.spans):
        assert {row.spans[role] for row in variant.labels.rows} <= {None, *spans}
        for first, last in spans:
            assert 0 <= last - first < LONGEST_SPAN and variant.post_of(first) == variant.post_of(last)


def test_new_names_change_only_the_targets_and_each_product_keeps_one_name(corpus):
    language, originals = corpus
    renamed = 0
    for seed, original in enumerate(originals):
        variant = augment(original, language, only(swap_names=1), Random(seed))
        assert told(variant, (1, 2)) == told(original, (1, 2))
        names = {
            (old[0][1].lower(), new[0][1].lower())
            for old, new in zip(told(original), told(variant), strict=True)
            if old[0]
        }
        assert len(names) == len(dict(names))
        renamed += any(old != new for old, new in names)
    assert renamed > len(originals) / 2


def test_dropping_targets_leaves_every_opinion(corpus):
    language, originals = corpus
    for seed, original in enumerate(originals):
        variant = augment(original, language, only(drop_targets=1), Random(seed))
        assert told(variant) == [(None, *row[1:]) for row in told(original) if row[2]]
        assert not variant.labels.spans[0]


def test_other_typing_leaves_each_label_on_its_words(corpus):
    """A typo swaps, doubles or drops an inner letter."""
    language, originals = corpus
    for seed, original in enumerate(originals):
        variant = augment(original, language, only(vary_typing=1), Random(seed))
        for old_row, new_row in zip(told(original), told(variant), strict=True):
            for (old_post, old), (new_post, new) in filter(all, zip(old_row[:3], new_row[:3], strict=True)):
                assert (old_post, old[0].lower()) == (new_post, new[0].lower())
                assert set(new.lower()) <= set(old.lower()) and abs(len(new) - len(old)) <= 2


def test_masking_and_dropping_the_parse_move_nothing(branching):
    variant = obscure(branching, only(mask_words=0.5, drop_syntax=1), Random(0))
    assert (variant.tags, variant.labels, variant.bounds) == (None, branching.labels, branching.bounds)
    assert MASKED_WORD in variant.words and set(variant.words) <= {MASKED_WORD, *branching.words}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_product_name_fits_a_span(language):
    assert all(0 < len(split_words(name, language)) <= LONGEST_SPAN for name in product_names(language))


@given(seed=seeds)
def test_new_names_can_be_the_corpus_s_own(corpus, seed):
    language, originals = corpus
    products = own_products(originals)
    renamed = augment(originals[0], language, only(swap_names=1, own_names=1), Random(seed), products)
    assert len(products) > 3 and set(own_products([renamed])) <= set(products)
    assert told(renamed, (1, 2)) == told(originals[0], (1, 2))


@given(seed=seeds)
def test_a_review_with_no_product_goes_under_a_post_that_names_one(document, seed):
    review = document(
        ["love it but lid cracked"], [None], [(None, None, "love", 0), (None, "lid", "cracked", 1)]
    )
    recipe = only(thread_reviews=1, own_names=1)
    thread = augment(review, "en", recipe, Random(seed), [("Acme", "2")])
    last = len(thread.parents) - 1
    assert thread.posts[last] == review.words and list(thread.tree.ancestors(last))[-1] == 0
    assert told(thread) == [
        ((0, "Acme2"), None, (last, "love"), 0),
        ((0, "Acme2"), (last, "lid"), (last, "cracked"), 1),
    ]
    silent_on_targets = replace(review, convention="triplets")
    assert augment(silent_on_targets, "en", recipe, Random(seed), [("Acme",)]) is silent_on_targets
