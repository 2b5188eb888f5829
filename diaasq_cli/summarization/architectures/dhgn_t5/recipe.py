"""The adapter's settings, its preset, and the settings of its search."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from diaasq_cli.config import Recipe


class AdapterRecipe(Recipe):
    """How to build and train `d-hgn-t5`."""

    architecture: Literal["d-hgn-t5"] = "d-hgn-t5"
    without: tuple[Literal["graph", "knowledge", "replies"], ...] = ()
    epochs: int = Field(default=1, ge=1)
    batch_size: int = Field(default=8, ge=1)
    learning_rate: float = Field(default=7e-4, gt=0)
    averaging: float = Field(default=0.3, ge=0, lt=1)

    encoder: str = "google/flan-t5-base"
    """A T5 or FLAN-T5, by Hugging Face name or folder."""
    prompt: str = Field(default="Summarize: {}", pattern=r"\{\}", max_length=200)
    """The dialogue stands at `{}`."""
    most_pieces: int = Field(default=768, ge=128)
    """Of a longer dialogue, the most central posts that fit are read."""
    adapter_rank: int = Field(default=8, ge=1)
    frozen_layers: int = Field(default=6, ge=0)
    """How many of the encoder's lowest layers get no adapter."""
    graph_width: int = Field(default=200, ge=1)
    graph_heads: int = Field(default=8, ge=1)
    swap_names: float = Field(default=0.25, ge=0, le=1)
    """The share of dialogues whose speakers become other names, handles, numbers, roles and companies."""

    def without_effect(self) -> str | None:
        if "graph" in self.without and len(self.without) > 1:
            return "with no graph there are no other parts to leave out. Use --without graph alone."
        return None

    @property
    def uses_knowledge(self) -> bool:
        """Whether it has concept nodes."""
        return not {"graph", "knowledge"} & set(self.without)

    @model_validator(mode="after")
    def _fits(self) -> "AdapterRecipe":
        if self.graph_width % self.graph_heads:
            raise ValueError("graph_width must be a multiple of graph_heads")
        return self


PRESETS = {"d-hgn-t5": AdapterRecipe()}


class Search(BaseModel):
    """How summaries are searched for. A model stores these under `decoding` in its `config.json`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    beam: int = Field(default=4, ge=1)
    max_length: int = Field(default=110, ge=2)
    """In word pieces."""
    length_penalty: float = Field(default=1.3, ge=0)
    """A finished summary's log-probability is divided by its length to this power."""
    agreement: float = Field(default=0.5, ge=0)
    """The weight of how far a finished summary's words are shared by the other finished ones."""
