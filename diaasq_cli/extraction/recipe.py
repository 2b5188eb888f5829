"""The extractor's settings that every architecture on an encoder has, and those that several share."""

from typing import Literal

from pydantic import Field

from diaasq_cli.config import Recipe

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
BASE_ENCODERS = {"en": "FacebookAI/roberta-base", "zh": "google-bert/bert-base-chinese"}
NO_PARTS = "this architecture has no part to leave out. Drop --without."


class ExtractionRecipe(Recipe):
    """How to build and train a quadruple model. `learning_rate` is that of the layers above the encoder.

    A stored recipe takes a field's default for a setting that it lacks, so change a preset and not those.
    """

    architecture: str

    encoder: str | None = None
    """A Hugging Face name or a folder. Default: the language's base-size one."""
    adapter_rank: int = Field(default=32, ge=0)
    """The rank of the adapter on each of the encoder's linear layers. 0 tunes the layers themselves."""
    frozen_layers: int = Field(default=0, ge=0)
    """How many of the encoder's lowest layers stay as they are. No gradient passes them, which saves time."""
    encoder_learning_rate: float | None = Field(default=None, gt=0)
    """Default: 5e-4 for an adapter and 5e-5 without one."""
    encoder_dropout: float = Field(default=0.1, ge=0, lt=1)

    batch_pieces: int = Field(default=0, ge=0)
    """Fill each step with about this many word pieces. 0 takes `batch_size` dialogues instead."""
    diaasq_share: float = Field(default=1.0, gt=0, le=1)
    """The share of the DiaASQ dialogues that an epoch reads. Epochs take them in turn."""
    triplets_share: float = Field(default=1.0, gt=0, le=1)
    """The same for the reviews of triplet files."""

    swap_names: float = Field(default=0.4, ge=0, le=1)
    """The share of dialogues whose products are renamed."""
    own_names: float = Field(default=0.0, ge=0, le=1)
    """The share of new names that are drawn from the train split's own products."""
    thread_reviews: float = Field(default=0.0, ge=0, le=1)
    """The share of reviews with no product that become a reply to a post that names one."""
    vary_typing: float = Field(default=0.25, ge=0, le=1)
    """The share of dialogues that get other letter case, spacing or typos."""
    drop_targets: float = Field(default=0.08, ge=0, le=1)
    """The share of dialogues whose products go unnamed."""
    mask_words: float = Field(default=0.05, ge=0, lt=1)
    """The share of words hidden behind the encoder's mask token."""

    @property
    def passes(self) -> int:
        """How often a step reads each of its documents."""
        return 1

    @property
    def parses(self) -> bool:
        """Whether the network reads a parse."""
        return False


class GraphRecipe(ExtractionRecipe):
    """For an architecture with the three graph networks of Triple GNNs."""

    without: tuple[Literal["speaker", "structure", "syntax"], ...] = ()

    tag_width: int = Field(default=32, ge=1)
    lstm_width: int = Field(default=64, ge=1)
    """Of each direction."""
    graph_width: int = Field(default=128, ge=2, multiple_of=2)
    pair_width: int = Field(default=192, ge=1)

    drop_syntax: float = Field(default=0.2, ge=0, le=1)
    """The share of dialogues seen unparsed, so that the model works without spaCy."""

    @property
    def parses(self) -> bool:
        return "syntax" not in self.without


class BaselineRecipe(ExtractionRecipe):
    """For a system that the paper compares with. None of them augments its data, though each can."""

    batch_size: int = Field(default=2, ge=1)
    learning_rate: float = Field(default=2e-3, gt=0)
    encoder_learning_rate: float | None = Field(default=1e-3, gt=0)
    warmup: float = Field(default=0.1, ge=0, le=1)
    clip: float = Field(default=1.0, gt=0)
    swap_names: float = Field(default=0.0, ge=0, le=1)
    vary_typing: float = Field(default=0.0, ge=0, le=1)
    drop_targets: float = Field(default=0.0, ge=0, le=1)
    mask_words: float = Field(default=0.0, ge=0, lt=1)

    def without_effect(self) -> str | None:
        return NO_PARTS if self.without else None


class TaggingRecipe(GraphRecipe):
    """For an architecture that finds its spans with `Tagger`."""

    consistency: float = Field(default=0.0, ge=0)
    """The weight of the divergence between two passes with different noise (R-Drop): twice the work."""

    @property
    def passes(self) -> int:
        return 2 if self.consistency else 1
