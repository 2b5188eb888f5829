"""The settings that every training run has, and the default paths in `diaasq.toml`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from diaasq_cli.errors import DiaasqError

TaskName = Literal["quadruples", "summaries"]
PROJECT_FILE = Path("diaasq.toml")


class Recipe(BaseModel):
    """How to train. Each architecture adds its model's settings; a preset is an instance of the result."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    epochs: int = Field(default=10, ge=1)
    minutes: float = Field(default=0.0, ge=0)
    """Above 0, train for this long, not counting validation. An epoch is then an equal share of the time."""
    seed: int = Field(default=0, ge=0)
    batch_size: int = Field(default=4, ge=1)
    """Dialogues in a step, over all processes together."""
    learning_rate: float = Field(default=1e-3, gt=0)
    weight_decay: float = Field(default=0.01, ge=0)
    warmup: float = Field(default=0.06, ge=0, le=1)
    """The share of steps over which the rate rises. It then falls linearly to zero."""
    clip: float = Field(default=2.0, gt=0)
    averaging: float = Field(default=0.0, ge=0, lt=1)
    """Validate and save a moving average of the weights that spans this share of the steps taken so far."""
    dropout: float = Field(default=0.1, ge=0, lt=1)
    without: tuple[str, ...] = ()
    """Parts of the model to leave out."""

    def without_effect(self) -> str | None:
        """Why a setting would do nothing beside the others, if one would. A new run is then refused."""
        return None

    @field_validator("without", mode="before")
    @classmethod
    def _split(cls, parts: Any) -> Any:
        return [part for part in parts.split(",") if part] if isinstance(parts, str) else parts

    @field_validator("without")
    @classmethod
    def _sorted(cls, parts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(parts)))


class Project(BaseModel):
    """`diaasq.toml`: the paths and training settings that commands use when given none."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    data: Path | None = None
    cache: Path = Path("runs/cache")
    model: Path = Path("runs/model")
    train: dict[str, Any] = {}
    """Settings for a bare `diaasq train`. They do not apply when the command names a cache."""


Settings = TypeVar("Settings", bound=BaseModel)


def validated(kind: type[Settings], values: Mapping[str, Any], where: object) -> Settings:
    """Build settings, turning the first complaint into a message for the user."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            known = ", ".join(sorted(kind.model_fields))
            raise DiaasqError(f"{where}: there is no setting {name!r}. Choose from: {known}.") from None
        raise DiaasqError(f"{where}: {name or 'the content'} is not valid. {first['msg']}.") from None


def load_project() -> Project:
    """Read `diaasq.toml` in the working folder, if there is one."""
    import tomlkit

    if not PROJECT_FILE.exists():
        return Project()
    try:
        values = tomlkit.parse(PROJECT_FILE.read_text(encoding="utf-8-sig")).unwrap()
    except ValueError as error:
        raise DiaasqError(f"{PROJECT_FILE} is not valid TOML: {error}") from None
    return validated(Project, values, PROJECT_FILE)
