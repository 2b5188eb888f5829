"""The settings and preset of the `paraphrase` architecture."""

from pydantic import Field

from diaasq_cli.config import Recipe
from diaasq_cli.extraction.recipe import NO_PARTS

ENGLISH_T5 = "google-t5/t5-small"


class ParaphraseRecipe(Recipe):
    """The whole model is tuned, at `learning_rate`, but for its embeddings."""

    architecture: str = "paraphrase"
    encoder: str | None = None
    """A T5 or mT5 model: a Hugging Face name or a folder. Default, for English alone: `ENGLISH_T5`."""
    epochs: int = Field(default=20, ge=1)
    batch_size: int = Field(default=2, ge=1)
    learning_rate: float = Field(default=5e-4, gt=0)
    weight_decay: float = Field(default=0.0, ge=0)
    clip: float = Field(default=1.0, gt=0)

    def without_effect(self) -> str | None:
        return NO_PARTS if self.without else None


PRESETS = {"paraphrase": ParaphraseRecipe()}
