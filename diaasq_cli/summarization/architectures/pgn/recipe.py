"""The settings and preset of the `pgn` architecture."""

from pydantic import Field

from diaasq_cli.summarization.recipe import Layout, PointerRecipe


class PgnRecipe(PointerRecipe):
    """`width` is that of the decoder, and of the encoder's two directions together."""

    architecture: str = "pgn"
    width: int = Field(default=256, ge=2, multiple_of=2)
    attention_width: int = Field(default=64, ge=1)
    coverage: float = Field(default=1.0, ge=0)
    """The weight of the coverage loss."""
    coverage_share: float = Field(default=0.25, gt=0, le=1)
    """The last share of training, which has that loss."""

    @property
    def layout(self) -> Layout:
        return Layout(joined=True)


PRESETS = {"pgn": PgnRecipe()}
