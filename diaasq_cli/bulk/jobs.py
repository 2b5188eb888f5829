"""What to do with a batch. A job is its options until first used, so it can travel to a worker."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diaasq_cli import collector
from diaasq_cli.dialogue import Dialogue
from diaasq_cli.errors import RecordError
from diaasq_cli.summarization.method import BEAM

if TYPE_CHECKING:
    from diaasq_cli.extraction.extractor import Extractor
    from diaasq_cli.summarizer import Summarizer

Batch = list[Dialogue]
Results = list[Dialogue | RecordError]
"""One entry for each dialogue of a batch, in its order."""


@dataclass(frozen=True)
class Extraction:
    """Find quadruples."""

    model: str | None = None
    language: str | None = None
    threshold: float | None = None
    complete_only: bool = False
    device: str = "auto"
    full_precision: bool = False

    @cached_property
    @collector.paused()
    def engine(self) -> "Extractor":
        """This process's one extractor."""
        from diaasq_cli.extraction.extractor import Extractor

        return Extractor(
            self.model,
            language=self.language,
            threshold=self.threshold,
            complete_only=self.complete_only,
            device=self.device,
            full_precision=self.full_precision,
        )

    def settings(self) -> dict[str, Any]:
        """What decides the results, each under the name that a user knows it by."""
        return {
            "the command": "extract",
            "--lang": self.language,
            "--threshold": self.threshold,
            "--complete-only": self.complete_only,
            "--full-precision": self.full_precision,
            "the model": _fingerprint(self),
        }

    def formerly(self) -> "Extraction | None":
        """The job that these options meant in earlier releases, if it was another."""
        return None

    def __call__(self, batch: Batch) -> Results:
        return self.engine.extract_batch(batch)

    @staticmethod
    def unread(result: Dialogue | RecordError) -> list[str]:
        """The language of each post that no model read."""
        if isinstance(result, RecordError):
            return list(getattr(result, "languages", ()))
        return [result.extra["post_languages"][post] for post in result.extra.get("skipped_posts", ())]


@dataclass(frozen=True)
class Summarization:
    """Write summaries."""

    model: str | None = None
    knowledge: Path | None = None
    beam: int | None = None
    explain: bool = False
    device: str = "auto"
    full_precision: bool = False

    @cached_property
    @collector.paused()
    def engine(self) -> "Summarizer":
        """This process's one summarizer."""
        from diaasq_cli.summarizer import Summarizer

        return Summarizer(
            self.model,
            knowledge=self.knowledge,
            beam=self.beam,
            device=self.device,
            full_precision=self.full_precision,
        )

    def settings(self) -> dict[str, Any]:
        """What decides the results, each under the name that a user knows it by."""
        return {
            "the command": "summarize",
            "--beam": self.beam or BEAM,  # the fingerprint covers a model's own
            "--explain": self.explain,
            "--full-precision": self.full_precision,
            "the model": _fingerprint(self),
        }

    def formerly(self) -> "Summarization | None":
        """The job that these options meant in earlier releases, if it was another."""
        from diaasq_cli.summarization.models import chat_models

        return None if self.model else replace(self, model=chat_models()[-1])

    def __call__(self, batch: Batch) -> Results:
        return self.engine.summarize_batch(batch, explain=self.explain)

    @staticmethod
    def unread(result: Dialogue | RecordError) -> list[str]:
        """The language of each post that a digest left out. Other models read all of a dialogue or none."""
        digested = isinstance(result, Dialogue) and "summary_statements" in result.extra
        return Extraction.unread(result) if digested else []


Work = Extraction | Summarization


def _fingerprint(job: Work) -> str:
    """With Ray, the GPUs may all be on other machines, so none is asked for here."""
    return (replace(job, device="cpu") if job.device == "cuda" else job).engine.fingerprint
