"""The native record: one format for input, output and labels."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from diaasq_cli.dialogue import ROLES, Dialogue, Quadruple, Span, Utterance
from diaasq_cli.errors import RecordError, notice, notice_once
from diaasq_cli.formats import fields
from diaasq_cli.formats.fields import as_integer, as_list, as_name, as_object, as_text, without
from diaasq_cli.formats.limits import check_post_count
from diaasq_cli.storage import check_version

FORMAT_VERSION = 1
DIALOGUE_KEYS = ("format_version", "id", "utterances", "quadruples", "spans", "summary")
UTTERANCE_KEYS = ("speaker", "text", "reply_to")


class _Unaligned(Exception):
    """A label gives only its text, and that text does not stand in exactly one place."""


def from_record(
    record: Mapping[str, Any], default_id: str = "dialogue", on_orphan: Callable[[str], None] | None = None
) -> Dialogue:
    """Check a native record and build its dialogue. `on_orphan` hears of each parent id that is missing."""
    record = as_object(record, "the record")
    name = as_name(record.get("id"), "id") or default_id
    version = as_integer(record.get("format_version", FORMAT_VERSION), "format_version")
    check_version(version, FORMAT_VERSION, f"dialogue {name!r}")
    posts = as_list(record.get("utterances"), "utterances")
    utterances = _utterances(posts, on_orphan or _note_orphan, versioned="format_version" in record)
    extra = without(record, *DIALOGUE_KEYS)
    unaligned: list[Any] = []

    def aligned(
        key: str, labels: Any, build: Callable[[Any, str, Sequence[Utterance]], Any]
    ) -> tuple[Any, ...]:
        built = []
        for index, label in enumerate(as_list(labels, key)):
            try:
                built.append(build(label, f"{key}[{index}]", utterances))
            except _Unaligned:
                unaligned.append({"field": key, "label": label})
        return tuple(built)

    labels = record.get("quadruples")
    quadruples = None if labels is None else aligned("quadruples", labels, _quadruple)
    loose = as_object(record.get("spans") or {}, "spans")
    if unknown := without(loose, *ROLES):
        raise fields.wrong("a key of spans", next(iter(unknown)), "target, aspect or opinion")
    spans = {role: aligned(f"spans.{role}", loose[role], _span) for role in ROLES if role in loose}
    if unaligned or "unaligned" in extra:
        extra["unaligned"] = as_list(extra.get("unaligned") or [], "unaligned") + unaligned
    return Dialogue(name, utterances, quadruples, spans, read_summaries(record.get("summary")), extra)


def read_summaries(value: Any) -> tuple[str, ...]:
    """No summary, one, or a list of them."""
    listed = value if isinstance(value, list) else [] if value is None else [value]
    return tuple(as_text(summary, "summary") for summary in listed)


def _note_orphan(parent: str) -> None:
    notice(f"No post has the id {parent!r}, and the reply to it stays in its thread.")


def _utterances(posts: list[Any], on_orphan: Callable[[str], None], versioned: bool) -> tuple[Utterance, ...]:
    if not posts:
        raise RecordError('it has no utterances. Add at least one, as {"text": "..."}.')
    check_post_count(len(posts))
    if not all(type(post) is dict for post in posts):
        posts = [
            {"text": post} if isinstance(post, str) else as_object(post, f"utterance {index}")
            for index, post in enumerate(posts)
        ]
    ids = {
        as_name(post["id"], f"the id of utterance {index}") if "id" in post else None: index
        for index, post in enumerate(posts)
    }
    links = [_link(post, index) for index, post in enumerate(posts)]
    if not versioned and _are_ids(links, posts):
        if all(not isinstance(link, int) or 0 <= link < index for index, link in enumerate(links)):
            notice_once(
                "Whole numbers in reply_to that match ids are read as ids. "
                'If they are positions, add "format_version": 1 to the record.'
            )
        links = [
            str(link) if "reply_to" in post and link is not None else link
            for post, link in zip(posts, links, strict=True)
        ]
    root = links.index(None) if links.count(None) == 1 else None
    utterances = []
    for index, (post, link) in enumerate(zip(posts, links, strict=True)):
        extra = without(post, *UTTERANCE_KEYS)
        if not isinstance(link, str):
            parent = link
        elif link in ids:
            parent = ids[link]
        elif ids.keys() == {None}:
            if not (link.isdecimal() and len(link) < 10):
                wanted = "an index or null, or give each utterance an id"
                raise fields.wrong(f"reply_to in utterance {index}", link, wanted)
            parent = int(link)
        else:
            on_orphan(link)
            extra.setdefault("parent_id", link)
            parent = root
        text, speaker = post.get("text"), post.get("speaker")
        if not (isinstance(text, str) and isinstance(speaker, str)):
            text = as_text(text, f"the text of utterance {index}")
            author = post["author"] if isinstance(post.get("author"), str) else None
            speaker = as_name(post.get("speaker", author), f"the speaker of utterance {index}")
        utterances.append(Utterance(text, speaker, parent, extra))
    return tuple(utterances)


def _are_ids(links: Sequence[int | str | None], posts: Sequence[Mapping[str, Any]]) -> bool:
    """Whether every number in `reply_to` is another post's id, and not all of them are its position too."""
    ids = {
        str(post["id"]).removesuffix(".0"): n
        for n, post in enumerate(posts)
        if isinstance(post.get("id"), str | int | float)
    }
    given = [
        (n, link) for n, link in enumerate(links) if ids and isinstance(link, int) and "reply_to" in posts[n]
    ]
    return all(ids.get(str(link), n) != n for n, link in given) and any(
        ids[str(link)] != link for _, link in given
    )


def _link(post: dict[str, Any], index: int) -> int | str | None:
    """What a post replies to: an index, an id, or nothing."""
    if "reply_to" in post:
        link = post["reply_to"]
        if type(link) is int:
            return link
        if link is None or isinstance(link, str):
            return link or None
        return as_integer(link, f"reply_to in utterance {index}")
    if "parent_id" in post:
        return as_name(post["parent_id"], f"parent_id in utterance {index}") or None
    return index - 1 if index else None


def _span(label: Any, what: str, utterances: Sequence[Utterance]) -> Span:
    if type(label) is dict and len(label) == 4:  # as results have it, a million times over
        post, start, end, text = (
            label.get("utterance"),
            label.get("start"),
            label.get("end"),
            label.get("text"),
        )
        if type(post) is int and type(start) is int and type(end) is int and type(text) is str:
            return Span(post, start, end, text, {})
    label = {"text": label} if isinstance(label, str) else as_object(label, what)
    extra = without(label, "text", "utterance", "start", "end")
    if label.get("start") is None and label.get("end") is None:
        text = as_text(label.get("text"), f"{what}.text")
        found = [
            Span(post, start, start + len(text), text, extra)
            for post, utterance in enumerate(utterances)
            if label.get("utterance") in (None, post)
            for start in {utterance.text.find(text), utterance.text.rfind(text)} - {-1}
        ]
        if len(found) != 1:
            raise _Unaligned
        return found[0]
    post, start, end = (as_integer(label.get(key), f"{what}.{key}") for key in ("utterance", "start", "end"))
    there = utterances[post].text[start:end] if 0 <= post < len(utterances) else ""
    return Span(post, start, end, as_text(label.get("text", there), f"{what}.text"), extra)


def _quadruple(label: Any, what: str, utterances: Sequence[Utterance]) -> Quadruple:
    label = as_object(label, what)
    target, aspect, opinion = [
        None if (span := label.get(role)) is None or span == "" else _span(span, f"{what}.{role}", utterances)
        for role in ROLES
    ]
    if not (target or aspect or opinion):
        raise RecordError(f"{what} has no target, aspect or opinion. Give it one, or remove it.")
    confidence = label.get("confidence")
    if confidence is not None and (type(confidence) not in (int, float) or not 0 <= confidence <= 1):
        raise fields.wrong(f"{what}.confidence", confidence, "a number from 0 to 1")
    return Quadruple(
        target,
        aspect,
        opinion,
        fields.as_polarity(label.get("polarity"), f"{what}.polarity"),
        confidence,
        as_name(label.get("speaker"), f"{what}.speaker"),
        without(label, *ROLES, "polarity", "confidence", "speaker"),
    )


def to_record(dialogue: Dialogue) -> dict[str, Any]:
    """The native record, ready for JSON. `from_record` gives the same dialogue back."""
    record: dict[str, Any] = {"id": dialogue.id}
    posts = [
        {"speaker": post.speaker, "text": post.text, "reply_to": post.reply_to}
        | without(post.extra, *UTTERANCE_KEYS)
        for post in dialogue.utterances
    ]
    if dialogue.quadruples is not None or dialogue.summaries or _are_ids(dialogue.tree.parents, posts):
        record["format_version"] = FORMAT_VERSION
    record["utterances"] = posts
    if dialogue.quadruples is not None:
        record["quadruples"] = [_quadruple_record(quadruple) for quadruple in dialogue.quadruples]
    if dialogue.spans:
        record["spans"] = {role: list(map(_span_record, spans)) for role, spans in dialogue.spans.items()}
    if dialogue.summaries:
        record["summary"] = dialogue.summaries[0] if len(dialogue.summaries) == 1 else [*dialogue.summaries]
    return record | without(dialogue.extra, *DIALOGUE_KEYS)


def _span_record(span: Span) -> dict[str, Any]:
    return {
        "text": span.text,
        "utterance": span.utterance,
        "start": span.start,
        "end": span.end,
        **span.extra,
    }


def _quadruple_record(quadruple: Quadruple) -> dict[str, Any]:
    record: dict[str, Any] = {
        role: span and _span_record(span) for role, span in zip(ROLES, quadruple.spans, strict=True)
    }
    record["polarity"] = quadruple.polarity
    optional = {"confidence": quadruple.confidence, "speaker": quadruple.speaker}
    return record | {key: value for key, value in optional.items() if value is not None} | {**quadruple.extra}
