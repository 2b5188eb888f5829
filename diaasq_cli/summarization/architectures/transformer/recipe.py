"""The settings and preset of the `transformer` architecture."""

from pydantic import Field, model_validator

from diaasq_cli.summarization.recipe import Layout, PointerRecipe


class TransformerRecipe(PointerRecipe):
    """`word_width` is also that of every layer."""

    architecture: str = "transformer"
    learning_rate: float = Field(default=2e-3, gt=0)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    layers: int = Field(default=2, ge=1)
    """In the encoder, and in the decoder."""
    heads: int = Field(default=4, ge=1)
    feed_forward_width: int = Field(default=512, ge=1)

    @property
    def layout(self) -> Layout:
        return Layout(joined=True)

    @model_validator(mode="after")
    def _fits(self) -> "TransformerRecipe":
        if self.word_width % self.heads:
            raise ValueError("word_width must be a multiple of heads")
        return self


PRESETS = {"transformer": TransformerRecipe()}
