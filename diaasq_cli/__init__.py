"""Opinions and summaries from conversations.

The names exported here are the public API. They load on first use, so importing the package is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from diaasq_cli.dialogue import Dialogue, Quadruple, Span, Utterance
    from diaasq_cli.errors import DiaasqError
    from diaasq_cli.evaluation import evaluate
    from diaasq_cli.extraction.extractor import Extractor
    from diaasq_cli.formats import ReadOptions, read_dialogues, to_record
    from diaasq_cli.summarizer import Summarizer

__version__ = "0.3.1"
__all__ = [
    "DiaasqError",
    "Dialogue",
    "Extractor",
    "Quadruple",
    "ReadOptions",
    "Span",
    "Summarizer",
    "Utterance",
    "evaluate",
    "read_dialogues",
    "to_record",
]

_HOMES = {
    "DiaasqError": "errors",
    "Dialogue": "dialogue",
    "Extractor": "extraction.extractor",
    "Quadruple": "dialogue",
    "ReadOptions": "formats",
    "Span": "dialogue",
    "Summarizer": "summarizer",
    "Utterance": "dialogue",
    "evaluate": "evaluation",
    "read_dialogues": "formats",
    "to_record": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
