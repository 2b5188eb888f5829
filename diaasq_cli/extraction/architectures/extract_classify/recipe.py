"""The settings and preset of the `extract-classify` architecture."""

from pydantic import Field

from diaasq_cli.extraction.recipe import BaselineRecipe


class ExtractClassifyRecipe(BaselineRecipe):
    """`pair_width` is that of the classifier's hidden layer."""

    architecture: str = "extract-classify"
    pair_width: int = Field(default=128, ge=1)


PRESETS = {"extract-classify": ExtractClassifyRecipe()}
