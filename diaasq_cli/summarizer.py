"""The class that users call to summarise dialogues, which gives each to the model that suits it."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, TypeVar

from diaasq_cli import digest
from diaasq_cli.dialogue import Dialogue
from diaasq_cli.errors import DiaasqError, RecordError, notice_once
from diaasq_cli.model_folder import bundled_models
from diaasq_cli.summarization.method import Options, Summary
from diaasq_cli.summarization.models import DIGEST, chat_models, ignore_knowledge, open_method
from diaasq_cli.words import LANGUAGES, detect_language, split_words

if TYPE_CHECKING:
    from diaasq_cli.extraction.extractor import Extractor

Places = Mapping[int, Dialogue]
"""Some dialogues of a batch, by their place in it."""
Value = TypeVar("Value")
_OWN_KEYS = ("summary_parts", "summary_posts", "summary_statements")


def _has_opinions(dialogue: Dialogue) -> bool:
    """Whether it comes with labels or `extract`'s results. An empty list alone may be a placeholder."""
    return bool(dialogue.quadruples) or (dialogue.quadruples is not None and "model" in dialogue.extra)


def _with_unread(dialogue: Dialogue, extracted: Dialogue) -> Dialogue:
    """The dialogue with the extractor's note of the posts whose language it could not read."""
    noted = {
        key: value for key, value in extracted.extra.items() if key in ("post_languages", "skipped_posts")
    }
    return replace(dialogue, extra={**dialogue.extra, **noted})


def _explanation(summary: Summary) -> list[dict[str, Any]]:
    """The concepts, most attended first. `attention` is the mean of the utterances' own."""
    concepts = sorted(summary.concepts.items(), key=lambda item: -fmean(item[1].values()))
    return [
        {
            "concept": name,
            "utterances": list(attention),
            "attention": round(fmean(attention.values()), 4),
            "attention_by_utterance": [round(weight, 4) for weight in attention.values()],
        }
        for name, attention in concepts
    ]


def _result(dialogue: Dialogue, model: str, summary: Summary | digest.Digest, explain: bool) -> Dialogue:
    extra = {key: value for key, value in dialogue.extra.items() if key not in _OWN_KEYS}
    extra["summary_model"] = model
    if isinstance(summary, digest.Digest):
        extra["summary_statements"] = [statement.as_json() for statement in summary.statements]
    elif summary.parts > 1:
        extra["summary_parts"] = summary.parts
        notice_once(f"Dialogues that are too long for {model} to read at once are summarised in parts.")
    elif summary.read:
        extra["summary_posts"] = list(summary.read)
        notice_once(
            f"Of a dialogue that is too long for {model}, it reads the start, the end and the most central "
            "posts. The JSON lists them as summary_posts."
        )
    if explain:
        extra["concepts"] = _explanation(summary) if isinstance(summary, Summary) else []
    return replace(dialogue, summaries=(summary.text,), extra=extra)


class Summarizer:
    """Summarise dialogues.

    `model` is `digest`, `d-hgn-t5`, `d-hgn`, `textrank`, `longest-3`, a folder made by `diaasq train`, or a
    Hugging Face sequence-to-sequence model. With none, verdicts on products and Chinese get `digest`, and
    the rest a bundled model of chats. `knowledge` is an index made by `diaasq knowledge build`, to use in
    place of the model's own. Weights load on first use.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        knowledge: str | Path | None = None,
        beam: int | None = None,
        device: str = "auto",
        full_precision: bool = False,
    ) -> None:
        if beam is not None and beam < 1:
            raise DiaasqError(f"The beam is {beam}. It must be 1 or more.")
        self._options = Options(Path(knowledge) if knowledge else None, beam, device, full_precision)
        self._chooses = not model
        self._digests = model == DIGEST or (not model and set(LANGUAGES) <= set(bundled_models()))
        models = [] if model == DIGEST else [model] if model else [*chat_models()]
        self._methods = {str(one): open_method(one, self._options) for one in models}
        self.name = next(iter(self._methods), DIGEST)
        self._failures: dict[str, DiaasqError] = {}
        """Why a model, or a language's extractor, could not be loaded. Each is tried once."""
        if model == DIGEST:
            ignore_knowledge(DIGEST, self._options)

    @cached_property
    def _extractor(self) -> "Extractor":
        from diaasq_cli.extraction.extractor import Extractor

        return Extractor(device=self._options.device, full_precision=self._options.full_precision)

    @cached_property
    def fingerprint(self) -> str:
        """Covers the weights, the search settings and the knowledge index of every model that it may use."""
        parts = [self._attempt(name, method.fingerprint) or "" for name, method in self._methods.items()]
        if self._digests:
            parts.append(f"{DIGEST} {digest.VERSION} {self._extractor.fingerprint}")
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()

    def summarize(self, dialogue: Dialogue, explain: bool = False) -> Dialogue:
        """The dialogue with its summary as `summaries[0]`. One that cannot be summarised raises an error."""
        (result,) = self.summarize_batch([dialogue], explain)
        if isinstance(result, RecordError):
            raise result
        return result

    def summarize_batch(
        self, dialogues: Iterable[Dialogue], explain: bool = False
    ) -> list[Dialogue | RecordError]:
        """Summarise many at once, which is faster. A dialogue that cannot be summarised gives its error.

        `extra` gains `summary_model`; `summary_statements` for a digest; `summary_parts` if the dialogue was
        divided, or `summary_posts` if it was not all read; and with `explain`, `concepts`.
        """
        given = list(dialogues)
        results: dict[int, Dialogue | RecordError] = {}
        by_language: dict[str, dict[int, Dialogue]] = {language: {} for language in LANGUAGES}
        for place, dialogue in enumerate(given):
            if isinstance(language := self._language(dialogue), RecordError):
                results[place] = language
            else:
                by_language[language][place] = dialogue
        for language, own in by_language.items() if self._digests else ():
            for place, found in self._opinions(own, language).items():
                if language == "zh" or not self._chooses or digest.suits(found):
                    noted = _with_unread(given[place], found)
                    results[place] = _result(noted, DIGEST, digest.digest(found, language), explain)
        for place in by_language["zh"].keys() - results.keys():
            results[place] = RecordError(
                f"dialogue {given[place].id!r} is in Chinese, which only digest reads. {self._failures['zh']}"
            )
        if chats := {place: one for place, one in by_language["en"].items() if place not in results}:
            model, summaries = self._write(list(chats.values()))
            for place, summary in zip(chats, summaries, strict=True):
                results[place] = _result(given[place], model, summary, explain)
        return [results[place] for place in range(len(given))]

    def _language(self, dialogue: Dialogue) -> str | RecordError:
        """A dialogue's language, or why it cannot be summarised."""
        texts = [post.text for post in dialogue.utterances]
        name = f"dialogue {dialogue.id!r}"
        if not any(split_words(text, "en") for text in texts):
            return RecordError(
                f"{name} is empty, so there is nothing to summarise. Give an utterance some text."
            )
        language = detect_language(texts)
        if language is None:
            return RecordError(
                f"{name} is not in English or Chinese, which summaries need. Translate it first."
            )
        if language == "zh" and not self._digests:
            return RecordError(f"{name} is in Chinese, and {self.name} reads English. Use --model {DIGEST}.")
        return language

    def _attempt(self, name: str, work: Callable[[], Value]) -> Value | None:
        """What a model gives. If it cannot be loaded the default does without, and does not try again."""
        if name in self._failures:
            return None
        try:
            return work()
        except DiaasqError as error:
            if not self._chooses:
                raise
            self._failures[name] = error
            return None

    def _opinions(self, dialogues: Places, language: str) -> Places:
        """The dialogues with their quadruples. The default leaves out those that it has no extractor for."""
        found = {place: one for place, one in dialogues.items() if _has_opinions(one)}
        if unread := {place: one for place, one in dialogues.items() if place not in found}:
            results = self._attempt(language, partial(self._extractor.extract_batch, list(unread.values())))
            for (place, dialogue), result in zip(unread.items(), results or (), strict=False):
                found[place] = result if isinstance(result, Dialogue) else replace(dialogue, quadruples=())
        return found

    def _write(self, dialogues: list[Dialogue]) -> tuple[str, list[Summary]]:
        """The name of the first model that can be loaded, and its summaries."""
        *preferred, model = self._methods
        for name in preferred:
            if summaries := self._attempt(name, partial(self._methods[name].summarize, dialogues)):
                model = name
                break
        else:
            summaries = self._methods[model].summarize(dialogues)
        if missing := [name for name in ("en", *preferred) if name in self._failures]:
            names = " and ".join(DIGEST if name == "en" else name for name in missing)
            notice_once(f"Summarising with {model} in place of {names}. {self._failures[missing[0]]}")
        return model, summaries
