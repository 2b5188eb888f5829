"""The class that users call to summarise dialogues."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from diaasq_cli.architectures import code, of_recipe, untrained
from diaasq_cli.backbones.seq2seq import Seq2SeqFiles
from diaasq_cli.dialogue import Dialogue
from diaasq_cli.errors import DiaasqError, RecordError, notice_once
from diaasq_cli.model_folder import ModelFolder, bundled_models
from diaasq_cli.summarization.architectures.seq2seq import Seq2Seq
from diaasq_cli.summarization.method import Method, Options, Summary
from diaasq_cli.words import detect_language, split_words

DEFAULT_MODEL, FALLBACK_MODEL = "d-hgn", "textrank"


def _refusal(dialogue: Dialogue) -> RecordError | None:
    texts = [post.text for post in dialogue.utterances]
    name = f"dialogue {dialogue.id!r}"
    if not any(split_words(text, "en") for text in texts):
        return RecordError(f"{name} is empty, so there is nothing to summarise. Give an utterance some text.")
    language = detect_language(texts)
    if language != "en":
        found = "is in Chinese" if language == "zh" else "is not in English"
        return RecordError(f"{name} {found}, and summaries are for English only. Translate it first.")
    return None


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


class Summarizer:
    """Summarise English dialogues.

    `model` is `d-hgn`, `textrank`, `longest-3`, a folder made by `diaasq train`, or a Hugging Face
    sequence-to-sequence model. `knowledge` is an index made by `diaasq knowledge build`, to use in place of
    the model's own. Weights load on first use.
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
        bundled, by_name = bundled_models(), untrained("summaries")
        model = model or (DEFAULT_MODEL if DEFAULT_MODEL in bundled else FALLBACK_MODEL)
        self.name = str(model)
        options = Options(Path(knowledge) if knowledge else None, beam, device, full_precision)
        self._method: Method
        if model in by_name:
            self._method = code(by_name[self.name].load)(options)
        elif model not in bundled and (files := Seq2SeqFiles.find(self.name)):
            self._method = Seq2Seq(files, options)
        elif model not in bundled and "/" not in self.name and not Path(model).exists():
            names = ", ".join([name for name in (DEFAULT_MODEL,) if name in bundled] + sorted(by_name))
            raise DiaasqError(
                f"There is no model {self.name!r}. Name one of {names}, a folder made by diaasq train, "
                "or a Hugging Face repo."
            )
        else:
            stored = ModelFolder.open(model, "summaries")
            load = code(of_recipe("summaries", stored.config.recipe).load)
            self._method = load(stored, options)
            return
        if knowledge:
            notice_once(f"{self.name} uses no knowledge index, so --knowledge has no effect on it.")

    @cached_property
    def fingerprint(self) -> str:
        """Covers the weights, the search settings and the knowledge index."""
        return hashlib.sha256(self._method.fingerprint().encode()).hexdigest()

    def summarize(self, dialogue: Dialogue, explain: bool = False) -> Dialogue:
        """The dialogue with its summary as `summaries[0]`. One that cannot be summarised raises an error."""
        (result,) = self.summarize_batch([dialogue], explain)
        if isinstance(result, RecordError):
            raise result
        return result

    def summarize_batch(
        self, dialogues: Iterable[Dialogue], explain: bool = False
    ) -> list[Dialogue | RecordError]:
        """Summarise many at once, which is faster. An empty or non-English dialogue gives its error.

        `extra` gains `summary_model`; `summary_parts` if the dialogue was divided; and with `explain`,
        `concepts`.
        """
        checked = [_refusal(dialogue) or dialogue for dialogue in dialogues]
        usable = [dialogue for dialogue in checked if isinstance(dialogue, Dialogue)]
        summaries = iter(self._method.summarize(usable) if usable else ())
        return [
            self._result(item, next(summaries), explain) if isinstance(item, Dialogue) else item
            for item in checked
        ]

    def _result(self, dialogue: Dialogue, summary: Summary, explain: bool) -> Dialogue:
        extra = {**dialogue.extra, "summary_model": self.name}
        extra.pop("summary_parts", None)
        if summary.parts > 1:
            extra["summary_parts"] = summary.parts
            notice_once(
                f"Dialogues that are too long for {self.name} to read at once are summarised in parts."
            )
        if explain:
            extra["concepts"] = _explanation(summary)
        return replace(dialogue, summaries=(summary.text,), extra=extra)
