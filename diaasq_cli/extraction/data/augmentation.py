"""Vary a labelled document each time it is trained on, so that the model meets more than its corpus."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib import resources
from itertools import accumulate
from random import Random

from diaasq_cli.backbones.pieces import MASKED_WORD
from diaasq_cli.dialogue import ReplyTree
from diaasq_cli.extraction.data.graphs import speaker_graph, structure_graph, syntax_graph
from diaasq_cli.extraction.document import LONGEST_SPAN, Document, Findings, WordSpan
from diaasq_cli.extraction.recipe import ExtractionRecipe, GraphRecipe
from diaasq_cli.syntax import POS_TAGS
from diaasq_cli.words import split_words

_PRONOUNS = {"en": ("it", "this", "this one", "mine"), "zh": ("它", "这个", "这款", "这")}
_OPENINGS = {
    "en": [
        "{}",
        "{} review",
        "Thoughts on the {} ?",
        "Has anyone tried {} ?",
        "How is the {} ?",
        "Is {} worth it?",
        "{} owners, how has it been?",
        "Thinking about {} , any experiences?",
        "What do you all make of {} ?",
        "Just ordered the {}",
        "Question about {}",
        "{} after six months",
        "Should I go with {} ?",
        "{} discussion thread",
    ],
    "zh": [
        "{}",
        "{} 怎么样？",
        "有人用过 {} 吗",
        "{} 值得入手吗",
        "{} 使用感受",
        "大家觉得 {} 如何",
        "想试试 {} ，求意见",
        "聊聊 {}",
    ],
}
_BETWEEN = {
    "en": (
        "Following.",
        "I'd like to know too",
        "Have you had it long?",
        "Any update on this?",
        "Same question",
    ),
    "zh": ("同问", "蹲一个", "用了多久了？", "有后续吗", "具体说说"),
}
Name = Sequence[str]
_ONSETS = "b br c d f fl g k kr l m n p qu r s st t tr v x z".split()  # noqa: SIM905
_RIMES = "a e i o u an ar el en ex ia ion ix o on or um us y".split()  # noqa: SIM905
_SERIES = ("", "", " Pro", " Max", " Lite", " Ultra", " Mini", " Plus")


def rewrite(document: Document, edits: Mapping[WordSpan, Sequence[str]], tag: int | None = None) -> Document:
    """Replace stretches of words that do not overlap, carrying the labels and the parse along.

    New words are never empty. They hang on their last one, which takes the old stretch's place in the tree.
    """
    by_start = {first: (last, new) for (first, last), new in edits.items()}
    words: list[str] = []
    sources: list[int] = []
    moved: list[WordSpan] = []
    while (old := len(moved)) < len(document.words):
        last, new = by_start.get(old, (old, document.words[old : old + 1]))
        moved += [(len(words), len(words) + len(new) - 1)] * (last - old + 1)
        outward = (word for word in range(old, last + 1) if not old <= document.heads[word] <= last)
        sources += [next(outward, last)] * len(new)
        words += new
    heads = [
        moved[document.heads[source]][1] if word == moved[source][1] else moved[source][1]
        for word, source in enumerate(sources)
    ]
    tags = document.tags and [document.tags[source] for source in sources]
    if tags and tag is not None:
        for start in by_start:
            tags[moved[start][0] : moved[start][1] + 1] = [tag] * len(by_start[start][1])

    def move(span: WordSpan) -> WordSpan:
        first = moved[span[0]][0]
        return first, min(moved[span[1]][1], first + LONGEST_SPAN - 1)

    labels = document.labels and Findings(
        tuple({move(span): 1.0 for span in spans} for spans in document.labels.spans),
        [
            row._replace(spans=tuple(span and move(span) for span in row.spans))
            for row in document.labels.rows
        ],
    )
    bounds = [moved[bound][0] if bound < len(moved) else len(words) for bound in document.bounds]
    graph = syntax_graph(heads)
    return replace(
        document, words=words, bounds=bounds, tags=tags, heads=heads, syntax_graph=graph, labels=labels
    )


@cache
def product_names(language: str) -> list[str]:
    """The names that are swapped in."""
    return (resources.files(__package__) / "names" / f"{language}.txt").read_text("utf-8").splitlines()


def _new_name(language: str, random: Random) -> str:
    """A well-known product, or a made-up one that no encoder has met."""
    if random.random() < 0.7:
        name = random.choice(product_names(language))
    else:
        name = "".join(random.choice(_ONSETS) + random.choice(_RIMES) for _ in range(2)).capitalize()
        if random.random() < 0.6:
            name += f" {random.choice(('', '', *'AGSVXZ'))}{random.randint(1, 40)}{random.choice(_SERIES)}"
    return name.lower() if random.random() < 0.2 else name


def _targets(labels: Findings) -> list[WordSpan]:
    """The targets, less any that overlap an earlier one."""
    kept: list[WordSpan] = []
    for span in sorted(labels.spans[0]):
        if not kept or span[0] > kept[-1][1]:
            kept.append(span)
    return kept


def _words(text: str, language: str) -> list[str]:
    return [word.text for word in split_words(text, language)]


def own_products(documents: Iterable[Document]) -> Sequence[Name]:
    """The distinct names that are labelled as targets."""
    named = ((d.words, span) for d in documents if d.labels for span in d.labels.spans[0])
    return sorted({tuple(words[first : last + 1]) for words, (first, last) in named})


def _swap_names(document: Document, labels: Findings, new_name: Callable[[], Name]) -> Document:
    names: dict[str, Name] = {}
    edits = {}
    for first, last in _targets(labels):
        old = "".join(document.words[first : last + 1]).lower()
        edits[first, last] = names.setdefault(old, new_name())
    return rewrite(document, edits)


def _drop_targets(document: Document, labels: Findings, language: str, random: Random) -> Document:
    edits = {span: _words(random.choice(_PRONOUNS[language]), language) for span in _targets(labels)}
    rows = [row._replace(spans=(None, *row.spans[1:])) for row in labels.rows if row.spans[2]]
    unnamed = replace(document, labels=Findings(({}, *labels.spans[1:]), rows))
    return rewrite(unnamed, edits, POS_TAGS.index("PRON"))


def _into_thread(document: Document, labels: Findings, name: Name, language: str, random: Random) -> Document:
    """Put a review under a post that names its product, sometimes a few replies down."""
    before, after = (_words(part, language) for part in random.choice(_OPENINGS[language]).split("{}"))
    between = random.sample(_BETWEEN[language], random.choice((0, 0, 0, 1, 2)))
    above = [[*before, *name, *after], *(_words(post, language) for post in between)]
    words = [word for post in above for word in post]
    target, shift = (len(before), len(before) + len(name) - 1), len(words)

    def move(span: WordSpan) -> WordSpan:
        return span[0] + shift, span[1] + shift

    parents = [None, *range(len(above))]
    speakers = [0, *(random.choice((0, post, post)) for post in range(1, len(parents)))]
    heads = [*range(shift), *(head + shift for head in document.heads)]
    return replace(
        document,
        words=words + document.words,
        bounds=[0, *accumulate(map(len, [*above, document.words]))],
        parents=parents,
        speakers=speakers,
        tags=None,
        heads=heads,
        syntax_graph=syntax_graph(heads),
        speaker_graph=speaker_graph(speakers, range(len(parents))),
        structure_graph=structure_graph(ReplyTree(parents)),
        labels=Findings(
            ({target: 1.0}, *({move(span): 1.0 for span in spans} for spans in labels.spans[1:])),
            [
                row._replace(spans=(target, *(span and move(span) for span in row.spans[1:])))
                for row in labels.rows
            ],
        ),
    )


def _join_latin(document: Document, labels: Findings) -> Document:
    """Write "pro max" as "promax", as Chinese posts often do, unless a label or a post ends between them."""
    edges = {edge for spans in labels.spans for first, last in spans for edge in (first, last + 1)}
    edges.update(document.bounds)
    edits: dict[WordSpan, list[str]] = {}
    for second in range(1, len(document.words)):
        joined = document.words[second - 1] + document.words[second]
        if (
            joined.isascii()
            and joined.isalpha()
            and second not in edges
            and (second - 2, second - 1) not in edits
        ):
            edits[second - 1, second] = [joined]
    return rewrite(document, edits)


def _mistype(word: str, random: Random) -> str:
    if len(word) < 4 or random.random() > 0.04:
        return word
    at = random.randrange(1, len(word) - 1)
    slip = random.choice((word[at + 1] + word[at], word[at + 1], word[at] * 2 + word[at + 1]))
    return word[:at] + slip + word[at + 2 :]


def _vary_typing(document: Document, labels: Findings, language: str, random: Random) -> Document:
    if language == "zh":
        document = _join_latin(document, labels)
    words: list[str] = []
    for post in document.posts:
        case = random.choices((str, str.lower, str.upper, str.capitalize), (25, 65, 6, 4))[0]
        words += (case(_mistype(word, random)) for word in post)
    return replace(document, words=words)


def _is_nameless_review(document: Document, labels: Findings) -> bool:
    one_sided = len({(row.spans[2], row.polarity) for row in labels.rows}) == len(labels.spans[2])
    return document.has_targets and len(document.parents) == 1 and not labels.spans[0] and one_sided


def augment(
    document: Document, language: str, recipe: ExtractionRecipe, random: Random, products: Sequence[Name] = ()
) -> Document:
    """A variant of a labelled document, as the recipe's shares have it. `products` are the corpus's own."""

    def new_name() -> Name:
        if products and recipe.own_names and random.random() < recipe.own_names:
            return random.choice(products)
        return _words(_new_name(language, random), language)

    labels = document.labels
    if labels and recipe.thread_reviews and _is_nameless_review(document, labels):
        if random.random() < recipe.thread_reviews:
            document = _into_thread(document, labels, new_name(), language, random)
    elif labels and random.random() < recipe.drop_targets:
        document = _drop_targets(document, labels, language, random)
    elif labels and random.random() < recipe.swap_names:
        document = _swap_names(document, labels, new_name)
    if document.labels and random.random() < recipe.vary_typing:
        document = _vary_typing(document, document.labels, language, random)
    return document


def obscure(document: Document, recipe: ExtractionRecipe, random: Random) -> Document:
    """Hide some words, and sometimes the parse. Every word keeps its place."""
    words = [MASKED_WORD if random.random() < recipe.mask_words else word for word in document.words]
    unparsed = isinstance(recipe, GraphRecipe) and random.random() < recipe.drop_syntax
    return replace(document, words=words, tags=None if unparsed else document.tags)
