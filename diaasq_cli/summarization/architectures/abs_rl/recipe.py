"""The settings and presets of the `abs-rl` architecture."""

from pydantic import Field

from diaasq_cli.summarization.recipe import Layout, PointerRecipe, Search


class AbsRlRecipe(PointerRecipe):
    """`width` is that of every recurrent network, in both the extractor and the rewriter."""

    architecture: str = "abs-rl"
    width: int = Field(default=256, ge=2, multiple_of=2)
    filters: int = Field(default=64, ge=1)
    """For each of the extractor's windows."""
    listeners: bool = False
    """End each utterance with the other speakers' names (Gliwa et al., 2019)."""
    policy_share: float = Field(default=0.25, ge=0, le=1)
    """The last share of training, in which the rewriter is fixed and the extractor learns from rewards."""
    discount: float = Field(default=0.95, ge=0, le=1)

    @property
    def layout(self) -> Layout:
        return Layout(listeners=self.listeners)


PRESETS = {"abs-rl": AbsRlRecipe(), "abs-rl-enhance": AbsRlRecipe(listeners=True)}


class SentenceSearch(Search):
    """The search for one utterance's rewrites."""

    diversity: float = Field(default=1.0, ge=0)
    """What a word pays for each likelier sibling, in the contest for the beam."""
