"""From a model's name to its `Method`."""

from pathlib import Path

from diaasq_cli.architectures import code, of_recipe, untrained
from diaasq_cli.backbones.seq2seq import Seq2SeqFiles
from diaasq_cli.errors import DiaasqError, notice_once
from diaasq_cli.model_folder import ModelFolder, bundled_models
from diaasq_cli.summarization.architectures.seq2seq import Seq2Seq
from diaasq_cli.summarization.method import Method, Options

DIGEST = "digest"
"""No `Method`: it needs the extractor, so `Summarizer` runs it."""
_TRAINED = ("d-hgn-t5", "d-hgn")


def chat_models() -> list[str]:
    """The default for dialogues that a digest does not suit, then its stand-in if it needs a download."""
    offline = "d-hgn" if "d-hgn" in bundled_models() else "textrank"
    return ["d-hgn-t5", offline] if "d-hgn-t5" in bundled_models() else [offline]


def ignore_knowledge(model: str | Path, options: Options) -> None:
    """Tell a user who named an index that this model reads none."""
    if options.knowledge:
        notice_once(f"{model} uses no knowledge index, so --knowledge has no effect on it.")


def open_method(model: str | Path, options: Options) -> Method:
    """Open a bundled name, a baseline, a folder or a Hugging Face repo."""
    name, bundled, by_name = str(model), bundled_models(), untrained("summaries")
    if model in by_name:
        ignore_knowledge(model, options)
        return code(by_name[name].load)(options)
    if model not in bundled and (files := Seq2SeqFiles.find(name)):
        ignore_knowledge(model, options)
        return Seq2Seq(files, options)
    if model not in bundled and "/" not in name and not Path(model).exists():
        names = ", ".join([DIGEST, *filter(bundled.__contains__, _TRAINED), *sorted(by_name)])
        raise DiaasqError(
            f"There is no model {name!r}. Name one of {names}, a folder made by diaasq train, "
            "or a Hugging Face repo."
        )
    stored = ModelFolder.open(model, "summaries")
    return code(of_recipe("summaries", stored.config.recipe).load)(stored, options)
