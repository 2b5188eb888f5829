"""The settings and preset of the `mvqpn` architecture."""

from typing import Literal

from pydantic import Field

from diaasq_cli.extraction.recipe import BaselineRecipe


class MultiViewRecipe(BaselineRecipe):
    """`without` takes the paper's ablations."""

    architecture: str = "mvqpn"
    without: tuple[Literal["reply", "rotary", "speaker", "thread"], ...] = ()
    pair_width: int = Field(default=128, ge=4, multiple_of=4)
    """Of each label's row and column vectors."""

    def without_effect(self) -> str | None:
        return None


PRESETS = {"mvqpn": MultiViewRecipe(learning_rate=1e-3)}
