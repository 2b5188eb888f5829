"""The settings and preset of the `spert` architecture."""

from pydantic import Field

from diaasq_cli.extraction.document import LONGEST_SPAN
from diaasq_cli.extraction.recipe import BaselineRecipe


class SpertRecipe(BaselineRecipe):
    """The sizes are the paper's."""

    architecture: str = "spert"
    longest_span: int = Field(default=10, ge=1, le=LONGEST_SPAN)
    """In words."""
    negative_spans: int = Field(default=100, ge=1)
    """How many unlabelled spans a step draws for each post."""


PRESETS = {"spert": SpertRecipe()}
