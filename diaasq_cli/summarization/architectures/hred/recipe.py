"""The settings and preset of the `hred` architecture."""

from pydantic import Field

from diaasq_cli.summarization.recipe import PointerRecipe


class HredRecipe(PointerRecipe):
    """`width` is that of all three recurrent networks."""

    architecture: str = "hred"
    width: int = Field(default=256, ge=2, multiple_of=2)


PRESETS = {"hred": HredRecipe()}
