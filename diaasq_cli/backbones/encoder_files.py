"""Where a pretrained encoder is on disk."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from diaasq_cli.backbones.families import FAMILIES, Family
from diaasq_cli.errors import DiaasqError
from diaasq_cli.model_folder import ModelFolder
from diaasq_cli.model_folder.hub import REPO_NAME, hub_folder

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
OWN_ENCODER = "encoder"
"""The subfolder where a fully tuned model keeps its encoder's config and tokenizer."""


@dataclass(frozen=True)
class EncoderFiles:
    """Its folder, the content of its config, and its revision if it was downloaded."""

    folder: Path
    config: dict[str, Any]
    revision: str | None

    @property
    def family(self) -> Family:
        """How it is built and called."""
        return FAMILIES[self.config["model_type"]]

    @classmethod
    def find(
        cls,
        name: str,
        revision: str | None = None,
        *,
        weights: bool = True,
        families: Collection[str] = FAMILIES,
    ) -> "EncoderFiles":
        """Open a folder, or a Hugging Face repo that is downloaded on first use."""
        folder, files = Path(name), [CONFIG, TOKENIZER, *[WEIGHTS] * weights]
        if not folder.is_dir():
            if not REPO_NAME.fullmatch(name):
                raise DiaasqError(f"The encoder's folder {name} does not exist. Put it back there.")
            folder = hub_folder(name, revision, files, files)
            revision = folder.name
        for file in files:
            if not (folder / file).is_file():
                raise DiaasqError(f"The encoder {name} has no {file}. Save it with save_pretrained.")
        try:
            config = dict(json.loads((folder / CONFIG).read_bytes()))
            family = config["model_type"]
        except (ValueError, TypeError, KeyError):
            raise damaged(folder / CONFIG) from None
        if family not in families:
            raise DiaasqError(f"The encoder {name} is a {family} model. Use one of: {', '.join(families)}.")
        if (kind := config.get("position_embedding_type", "absolute")) != "absolute":
            raise DiaasqError(f"The encoder {name} has {kind} positions. Use one with absolute ones.")
        return cls(folder, config, revision)

    @classmethod
    def of_model(cls, model: ModelFolder) -> "EncoderFiles":
        """The encoder that a model was trained on, or a fully tuned model's own."""
        if model.config.recipe.get("adapter_rank"):
            return cls.find(str(model.config.encoder), model.config.encoder_revision)
        return cls.find(str(model.path.resolve() / OWN_ENCODER), model.config.encoder_revision, weights=False)

    def tensors(self) -> dict[str, Tensor]:
        """The pretrained weights, mapped from disk."""
        try:
            return load_file(self.folder / WEIGHTS)
        except (OSError, SafetensorError):
            raise damaged(self.folder / WEIGHTS) from None

    def tokenizer(self) -> Tokenizer:
        """See `read_tokenizer`."""
        return read_tokenizer(self.folder)


def stored_name(encoder: str) -> str:
    """What a model calls its encoder: a folder by its full path, so that it is found from anywhere."""
    return str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder


def read_tokenizer(folder: Path) -> Tokenizer:
    """One that neither pads nor truncates."""
    try:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    except Exception:  # tokenizers raises nothing narrower
        raise damaged(folder / TOKENIZER) from None
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def damaged(path: Path) -> DiaasqError:
    """The error for one of its files."""
    return DiaasqError(f"{path} is damaged. Restore it, or delete its folder if it was downloaded.")
