"""The settings and preset of the `span-aste` architecture."""

from pydantic import Field

from diaasq_cli.extraction.document import LONGEST_SPAN
from diaasq_cli.extraction.recipe import BaselineRecipe


class SpanAsteRecipe(BaselineRecipe):
    """The widths are the paper's."""

    architecture: str = "span-aste"
    longest_span: int = Field(default=8, ge=1, le=LONGEST_SPAN)
    """In words."""
    kept_spans: float = Field(default=0.15, gt=0)
    """The paper's z: how many candidates of each role survive pruning, for each word of the text."""
    pair_width: int = Field(default=150, ge=1)
    """Of the hidden layers, for spans and for pairs."""


PRESETS = {"span-aste": SpanAsteRecipe()}
