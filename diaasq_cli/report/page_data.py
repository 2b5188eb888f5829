"""What the page carries: every opinion in brief, and as many of their posts as keep it quick."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from diaasq_cli.dialogue import Dialogue, ReplyTree
from diaasq_cli.digest import digest
from diaasq_cli.names.keys import UNNAMED, Names, tidy
from diaasq_cli.report import findings
from diaasq_cli.report.quotes import choose_examples, places, reads_well, sentence
from diaasq_cli.report.summary import Overview
from diaasq_cli.report.tables import Report
from diaasq_cli.report.threads import StoredPost
from diaasq_cli.report.times import periods, to_seconds

MAX_QUOTES = 6_000
TEXT_BUDGET = 6_000_000
"""Characters, shared equally by the quoted threads. A thread over its share is carried in part."""
MAX_POSTS = 200
ABOVE = 2
"""How many posts above each quoted one a partly carried thread keeps."""
CITED = 8
"""How many posts are listed after a statement of a digest."""


def _entries(report: Report, table: pd.DataFrame, names: Names) -> list[dict[str, Any]]:
    """The products or the themes, with the spellings that each stands for."""
    spellings = report.spellings(names)
    aside = report.mentions.aside if names.kind == "product" else {}
    return [
        {"code": code, "name": names.label(code)}
        | (
            {"spellings": [[tidy(text), n] for text, n in spellings[code].items()]}
            if code in spellings
            else {}
        )
        | ({"aside": aside[code]} if code in aside else {})
        for code in table[names.kind].tolist()
    ]


def _texts(codes: pd.Series, texts: Sequence[str | None]) -> dict[str, Any]:
    """A column of texts, which holds none that the report's filters left out."""
    indexes, used = pd.factorize(codes)
    return {
        "texts": [None if code == UNNAMED else texts[code] for code in used.tolist()],
        "of": indexes.tolist(),
    }


def _carried_posts(posts: list[StoredPost], quoted: Iterable[int], allowance: int) -> list[dict[str, Any]]:
    """Posts in reading order: all, or else the quoted ones with their nearest ancestors and their roots.

    `parent` is the nearest ancestor that is carried.
    """
    tree = ReplyTree([post.reply_to for post in posts])
    roots: dict[int, int] = {}
    for index in tree.order:
        roots[index] = index if (parent := tree.parents[index]) is None else roots[parent]
    kept = set(tree.order)
    if len(posts) > MAX_POSTS or sum(len(post.text) for post in posts) > allowance:
        kept = {near for post in quoted for near in (post, roots[post], *islice(tree.ancestors(post), ABOVE))}
    return [
        {
            "index": index,
            "text": posts[index].text,
            "speaker": posts[index].speaker,
            "time": None if math.isnan(seconds := to_seconds(posts[index].time)) else int(seconds),
            "parent": next((above for above in tree.ancestors(index) if above in kept), None),
            "depth": tree.depths[index],
        }
        for index in tree.order
        if index in kept
    ]


def _digest(dialogue: Dialogue | None) -> list[tuple[str, tuple[int, ...], int]]:
    """Each statement, its first posts, and how many more it rests on."""
    statements = digest(dialogue).statements if dialogue else ()
    return [(one.text, one.posts[:CITED], len(one.posts[CITED:])) for one in statements]


def _evidence(report: Report, position: pd.Series, per_cell: int) -> dict[str, Any]:
    """The quotations, best first, and their threads. `position` is each mention's place on the page."""
    mentions = report.mentions
    examples = choose_examples(mentions.rows, per_cell, MAX_QUOTES)
    by_thread: dict[int, list[tuple[int, dict[str, Any]]]] = {}
    for rank, row in enumerate(examples.assign(position=position[examples.index]).to_dict("records")):
        by_thread.setdefault(row["thread"], []).append((rank, row))
    quotes: dict[tuple[bool, bool, int], dict[str, Any]] = {}
    threads: list[dict[str, Any]] = []
    for number, own in by_thread.items():
        name, summary, posts = mentions.threads.get(number)
        for rank, row in own:
            text = posts[row["post"]].text
            quotes[not reads_well(text, row), row["inferred"], rank] = {
                "row": row["position"],
                "thread": len(threads),
                "post": row["post"],
                "spans": places(row),
                "sentence": sentence(text, row),
            }
        quoted = (place[0] for _, row in own for place in places(row) if place)
        carried = _carried_posts(posts, quoted, TEXT_BUDGET // len(by_thread))
        said = _digest(mentions.threads.dialogue(number))
        threads.append({"id": name, "summary": summary, "digest": said, "size": len(posts), "posts": carried})
    return {"quotes": [quotes[rank] for rank in sorted(quotes)], "threads": threads}


def page_data(summary: Overview, per_cell: int | None) -> Iterator[tuple[str, Any]]:
    """Everything that the page's script reads, a part at a time. Offsets are code points.

    The opinions come as columns, in the order of their speakers, so that the page counts people in one pass.
    """
    report, mentions = summary.report, summary.report.mentions
    order = mentions.rows["speaker"].sort_values(kind="stable").index

    def column(name: str) -> pd.Series:
        return mentions.rows[name][order]

    yield (
        "settings",
        {
            "minSpeakers": report.min_speakers,
            "above": ABOVE,
            "leading": findings.LEADING,
            "mostChosen": findings.MOST_CHOSEN,
            "points": findings.POINTS,
            "featured": list(summary.featured),
            "compared": list(summary.compared),
        },
    )
    yield "products", _entries(report, report.products, mentions.products)
    yield "aspects", _entries(report, report.aspects, mentions.aspects)
    for name in ("product", "aspect", "sign"):
        yield name, column(name).tolist()
    yield "productWords", _texts(column("product_spelling"), mentions.products.spellings)
    yield "aspectWords", _texts(column("aspect_spelling"), mentions.aspects.spellings)
    yield "opinionWords", _texts(column("wording"), mentions.wordings)
    yield "speaker", _texts(column("speaker"), mentions.speakers)
    yield (
        "confidence",
        np.floor(column("confidence").clip(0, 1).fillna(-0.01) * 100 + 1e-6).astype(int).tolist(),
    )
    if len(times := column("time").dropna()):
        step, labels, period = periods(times)
        yield (
            "timeline",
            {"step": step, "labels": labels, "of": period.reindex(order, fill_value=-1).tolist()},
        )
    yield from _evidence(report, pd.Series(range(len(order)), order), per_cell or MAX_QUOTES).items()
