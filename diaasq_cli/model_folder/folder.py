"""Find, open and save model folders."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from diaasq_cli import storage
from diaasq_cli.config import TaskName, validated
from diaasq_cli.errors import DiaasqError
from diaasq_cli.model_folder.card import model_card
from diaasq_cli.model_folder.hub import REPO_NAME, hub_folder
from diaasq_cli.model_folder.schema import FORMAT_VERSION, ModelConfig

if TYPE_CHECKING:
    from torch import Tensor, nn

BUNDLED = Path(__file__).parent.parent / "models"
CONFIG, WEIGHTS, CARD = "config.json", "model.safetensors", "README.md"


def bundled_models() -> dict[str, Path]:
    """The models in the package, by name."""
    return {path.parent.name: path.parent for path in sorted(BUNDLED.glob(f"*/{CONFIG}"))}


def _locate(model: str | Path) -> Path:
    if isinstance(model, str) and model in bundled_models():
        return BUNDLED / model
    path = Path(model)
    if (path / CONFIG).is_file():
        return path
    if path.exists():
        raise DiaasqError(
            f"{model} is not a model: it holds no {CONFIG}. Name a folder made by diaasq train."
        )
    if REPO_NAME.fullmatch(str(model)) and not path.parent.exists():
        return hub_folder(str(model), None, ["*"], [CONFIG, WEIGHTS])
    raise DiaasqError(
        f"There is no model {str(model)!r}. Name a folder made by diaasq train, a Hugging Face repo, or a "
        f"bundled model: {', '.join(bundled_models())}."
    )


@dataclass(frozen=True)
class ModelFolder:
    """A stored model. Opening one reads only its config."""

    name: str
    path: Path
    config: ModelConfig

    @classmethod
    def open(cls, model: str | Path, task: TaskName | None = None) -> "ModelFolder":
        """Open a bundled name, a folder or a Hugging Face repo, refusing a model for another task."""
        path = _locate(model)
        try:
            values = json.loads((path / CONFIG).read_bytes())
        except ValueError as error:
            raise DiaasqError(f"{path / CONFIG} is damaged ({error}). Restore it from a copy.") from None
        if not isinstance(values, dict) or "format_version" not in values:
            raise DiaasqError(f"{model} is not a diaasq model. Name a folder made by diaasq train.")
        storage.check_version(values["format_version"], FORMAT_VERSION, f"The model {model}")
        config = validated(ModelConfig, values, path / CONFIG)
        if task not in (None, config.task):
            raise DiaasqError(
                f"{model} makes {config.task}, not {task}. Run diaasq models to see the choices."
            )
        return cls(str(model), path, config)

    def digest(self) -> str:
        """A fingerprint of the weights."""
        return storage.file_digest(self.path / WEIGHTS)

    def weights(self) -> "dict[str, Tensor]":
        """The stored tensors, checked against the config's checksum where it has one."""
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        with suppress(OSError, SafetensorError):
            if self.config.weights_sha256 is None or self.config.weights_sha256 == self.digest():
                return load_file(self.path / WEIGHTS)
        raise DiaasqError(f"{self.path / WEIGHTS} is missing or damaged. Restore it from a copy.")

    def lend_to(self, model: "nn.Module") -> None:
        """Fill those parameters of another architecture that this model has too."""
        shapes = {name: parameter.shape for name, parameter in model.named_parameters()}
        shared = {name: value for name, value in self.weights().items() if shapes.get(name) == value.shape}
        model.load_state_dict(shared, strict=False)

    def load_into(
        self, model: "nn.Module", weights: "Mapping[str, Tensor] | None" = None, *, skip: tuple[str, ...] = ()
    ) -> None:
        """Fill every trainable parameter of `model`, except those whose names start with one of `skip`.

        `weights` are this folder's, where the caller has read them already.
        """
        weights = {
            name: value for name, value in (weights or self.weights()).items() if not name.startswith(skip)
        }
        wanted = {n for n, p in model.named_parameters() if p.requires_grad and not n.startswith(skip)}
        try:
            fits = not model.load_state_dict(weights, strict=False).unexpected_keys and wanted <= set(weights)
        except RuntimeError:
            fits = False
        if not fits:
            raise DiaasqError(
                f"The weights of {self.name} do not fit these settings: its architecture differs."
            )


def save_model(path: Path, config: ModelConfig, weights: "Mapping[str, Tensor] | None" = None) -> None:
    """Write the weights, if given, then the card and the config, each atomically."""
    if weights is not None:
        from safetensors.torch import save

        with storage.atomic_path(path / WEIGHTS) as scratch:
            scratch.write_bytes(save({name: value.cpu().contiguous() for name, value in weights.items()}))
    config = config.model_copy(update={"weights_sha256": storage.file_digest(path / WEIGHTS)})
    storage.write_text(path / CARD, model_card(path.resolve().name, config))
    storage.write_json(path / CONFIG, config.model_dump(mode="json"))
