"""The settings and preset of the `summarunner` architecture."""

from pydantic import BaseModel, ConfigDict, Field

from diaasq_cli.summarization.recipe import WordRecipe


class SummaRunnerRecipe(WordRecipe):
    """`width` is that of each encoder's two directions together."""

    architecture: str = "summarunner"
    learning_rate: float = Field(default=1e-3, gt=0)
    dropout: float = Field(default=0.3, ge=0, lt=1)
    width: int = Field(default=400, ge=2, multiple_of=2)
    segments: int = Field(default=10, ge=1)
    """An utterance's relative position is which of this many stretches of the dialogue it is in."""


PRESETS = {"summarunner": SummaRunnerRecipe()}


class Selection(BaseModel):
    """What the model stores under `decoding`."""

    model_config = ConfigDict(frozen=True)

    utterances: int = Field(default=3, ge=1)
    """How many are quoted."""
