"""The settings that the summarisers with a vocabulary of words share, and those of their search."""

from typing import ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, field_validator

from diaasq_cli.config import Recipe

GENERATED_WORDS = 3_000


class Layout(NamedTuple):
    """What a model reads of a dialogue. With nothing set: each utterance alone, after its speaker's name."""

    joined: bool = False
    """The utterances are one text."""
    speakers: bool = False
    """Each speaker is a node."""
    concepts: bool = False
    listeners: bool = False
    """Each utterance ends with the other speakers' names."""


class WordRecipe(Recipe):
    """For a model that reads words."""

    parts: ClassVar[tuple[str, ...]] = ()
    """What `without` may name."""

    epochs: int = Field(default=6, ge=1)
    batch_size: int = Field(default=32, ge=1)
    learning_rate: float = Field(default=3e-3, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    averaging: float = Field(default=0.1, ge=0, lt=1)
    dropout: float = Field(default=0.2, ge=0, lt=1)

    encoder: str | None = "sentence-transformers/all-MiniLM-L12-v2"
    """The pretrained encoder whose table starts the word vectors, or `none`. Only training reads it."""
    vocabulary: int = Field(default=11_000, ge=10)
    word_width: int = Field(default=160, ge=2)
    word_dropout: float = Field(default=0.05, ge=0, lt=1)
    name_dropout: float = Field(default=0.2, ge=0, lt=1)
    """The share of speakers whose name is read as an unknown word."""

    @property
    def layout(self) -> Layout:
        """What the model reads."""
        return Layout()

    @property
    def vocabulary_sizes(self) -> tuple[int, int]:
        """How many words are known, and how many of them a decoder can write without copying them."""
        return self.vocabulary, GENERATED_WORDS

    @field_validator("encoder")
    @classmethod
    def _optional(cls, name: str | None) -> str | None:
        return None if name in ("", "none") else name

    @field_validator("without")
    @classmethod
    def _known(cls, parts: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [part for part in parts if part not in cls.parts]:
            advice = f"Choose from: {', '.join(cls.parts)}" if cls.parts else "This model has none"
            raise ValueError(f"there is no part {unknown[0]!r} to leave out. {advice}")
        return parts


class PointerRecipe(WordRecipe):
    """For one that also writes them, by generating or copying each."""

    generated_words: int = Field(default=GENERATED_WORDS, ge=10)
    """How many of the vocabulary's words the decoder can write without copying them."""
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)
    consistency: float = Field(default=0.0, ge=0)
    """The weight of the divergence between two passes with different dropout (R-Drop): twice the work."""

    @property
    def vocabulary_sizes(self) -> tuple[int, int]:
        return self.vocabulary, self.generated_words


class Search(BaseModel):
    """How summaries are searched for. A model stores these under `decoding` in its `config.json`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    min_length: int = Field(default=0, ge=0)
    """No summary ends before this many tokens, or before `min_share` of its dialogue's if that is fewer."""
    min_share: float = Field(default=0.5, ge=0, le=1)
    max_length: int = Field(default=80, ge=2)
    length_penalty: float = Field(default=1.0, ge=0)
    """A finished summary's log-probability is divided by its length to this power."""
    coverage_penalty: float = Field(default=0.0, ge=0)
    """The cost of each unit of attention beyond the first that a source word has received."""
    repeat_penalty: float = Field(default=0.0, ge=0)
    """The cost of each bigram that the summary already holds."""
