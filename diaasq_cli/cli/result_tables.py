"""Quadruples and summaries as a person reads them."""

from collections.abc import Callable, Iterable, Iterator

from rich.console import Console, RenderableType
from rich.text import Text

from diaasq_cli.cli.terminal import POLARITY_STYLES, new_table, plain
from diaasq_cli.dialogue import Dialogue, Quadruple, Span

View = Callable[[Dialogue], Iterator[RenderableType]]
CONTEXT = 60
"""Characters of a post that are quoted on each side of a span."""
CITED = 10
"""How many of a statement's posts are listed."""


def as_text(view: View, console: Console, dialogues: Iterable[Dialogue]) -> Iterator[str]:
    """Each dialogue's id and view, laid out for the console."""
    for index, dialogue in enumerate(dialogues):
        with console.capture() as captured:
            if index:
                console.print()
            for part in (plain(dialogue.id, "bold"), *view(dialogue)):
                console.print(part, overflow="fold")
        yield captured.get()


def quadruples(dialogue: Dialogue) -> Iterator[RenderableType]:
    """A row for each quadruple, then the posts that the rows cite."""
    if not dialogue.quadruples:
        yield Text("No opinions found.", "dim")
        return
    table = new_table("Speaker", "Target", "Aspect", "Opinion", "Polarity", "Confidence", "Posts")
    table.collapse_padding = True
    for column in table.columns[4:6]:
        column.no_wrap = True
    table.columns[5].justify = "right"
    for quadruple in dialogue.quadruples:
        table.add_row(*_row(dialogue, quadruple))
    yield table
    yield from _posts(dialogue, (span for row in dialogue.quadruples for span in row.spans if span))


def _posts(dialogue: Dialogue, spans: Iterable[Span]) -> Iterator[RenderableType]:
    """A blank line, then each post that has one of the spans."""
    cited: dict[int, set[Span]] = {}
    for span in spans:
        cited.setdefault(span.utterance, set()).add(span)
    yield Text()
    for post in sorted(cited):
        utterance = dialogue.utterances[post]
        label = plain(f"[{post}] {utterance.speaker}: " if utterance.speaker else f"[{post}] ", "dim")
        yield Text.assemble(label, _excerpt(utterance.text, cited[post]))


def _row(dialogue: Dialogue, quadruple: Quadruple) -> list[Text]:
    target, aspect, opinion = (plain(span.text) if span else Text("-", "dim") for span in quadruple.spans)
    post = dialogue.utterances[quadruple.opinion.utterance if quadruple.opinion else 0]
    default_target = post.extra.get("default_target", dialogue.extra.get("default_target"))
    if default_target and not quadruple.target:
        target = plain(f"({default_target})", "dim")
    posts = sorted({span.utterance for span in quadruple.spans if span})
    return [
        plain(quadruple.speaker or "-"),
        target,
        aspect,
        opinion,
        Text(quadruple.polarity or "-", POLARITY_STYLES.get(quadruple.polarity or "", "")),
        Text("-" if quadruple.confidence is None else f"{quadruple.confidence:.2f}"),
        Text(", ".join(map(str, posts))),
    ]


def _excerpt(text: str, spans: Iterable[Span]) -> Text:
    """A post on one line with its spans underlined. An ellipsis stands for each long stretch left out."""
    quoted, done = Text(), 0

    def add(stretch: str, style: str = "") -> None:
        quoted.append(plain(stretch.replace("\r\n", " ").replace("\n", " ").replace("\t", " "), style))

    for span in sorted(spans):
        gap = text[done : span.start]
        if len(gap) > 2 * CONTEXT:
            gap = f"{gap[:CONTEXT] if done else ''}…{gap[-CONTEXT:]}"
        add(gap)
        add(text[max(done, span.start) : span.end], "underline")
        done = max(done, span.end)
    rest = text[done:].rstrip()
    add(f"{rest[:CONTEXT]}…" if len(rest) > 2 * CONTEXT else rest)
    return quoted


def summary(dialogue: Dialogue) -> Iterator[RenderableType]:
    """The summary. In a digest, each statement is followed by its posts."""
    if not (statements := dialogue.extra.get("summary_statements")):
        yield from map(plain, dialogue.summaries)
        return
    for statement in statements:
        posts = statement["posts"]
        more = f" and {len(posts) - CITED:,} more" * (len(posts) > CITED)
        cited = f" [{', '.join(map(str, posts[:CITED]))}{more}]"
        yield Text.assemble(plain(statement["text"]), (cited, "dim"))


def explained_summary(dialogue: Dialogue) -> Iterator[RenderableType]:
    """The summary, then the posts that a digest quotes or the concepts that a model drew on."""
    yield from summary(dialogue)
    if statements := dialogue.extra.get("summary_statements"):
        quotes = (quote for statement in statements for quote in statement["quotes"])
        yield from _posts(
            dialogue, (dialogue.span(one["utterance"], one["start"], one["end"]) for one in quotes)
        )
        return
    concepts = dialogue.extra.get("concepts")
    if not concepts:
        yield Text("No concepts were used.", "dim")
        return
    table = new_table("Concept", "Joins utterances", "Attention", numbers_from=2)
    for concept in concepts:
        joined = ", ".join(map(str, concept["utterances"]))
        table.add_row(plain(concept["concept"]), plain(joined), f"{concept['attention']:.3f}")
    yield Text()
    yield table
