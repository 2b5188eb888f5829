"""D-HGN's settings and presets."""

from typing import Literal

from pydantic import Field, model_validator

from diaasq_cli.summarization.recipe import Layout, PointerRecipe

PARTS = ("knowledge", "speaker", "message-fusion", "node-embedding")


class SummaryRecipe(PointerRecipe):
    """D-HGN's architecture and training. The defaults are the `default` preset, also called `d-hgn`."""

    parts = PARTS

    epochs: int = Field(default=30, ge=1)
    batch_size: int = Field(default=64, ge=1)
    learning_rate: float = Field(default=2e-3, gt=0)
    dropout: float = Field(default=0.3, ge=0, lt=1)

    node_width: int = Field(default=384, ge=2, multiple_of=2)
    node_layers: int = Field(default=2, ge=1)
    joined_utterances: bool = True
    """The node encoder reads the utterances as one text, each after its speaker's name, not one by one."""
    graph: Literal["hgt", "gat", "gcn", "rgcn"] = "hgt"
    graph_width: int = Field(default=200, ge=1)
    graph_heads: int = Field(default=8, ge=1)
    graph_layers: int = Field(default=1, ge=1)
    decoder_width: int = Field(default=256, ge=1)
    input_feeding: bool = False
    """The paper's decoder, which must run a step at a time, in place of the stacked one."""

    @property
    def layout(self) -> Layout:
        return Layout(self.joined_utterances, "speaker" not in self.without, "knowledge" not in self.without)

    def without_effect(self) -> str | None:
        if "message-fusion" in self.without and self.graph in ("gcn", "rgcn"):
            return f"a {self.graph} layer has no message fusion to leave out. Drop --without message-fusion."
        return None

    @model_validator(mode="after")
    def _fits(self) -> "SummaryRecipe":
        if self.graph_width % self.graph_heads:
            raise ValueError("graph_width must be a multiple of graph_heads")
        return self


_PAPER = SummaryRecipe(
    epochs=20,
    batch_size=32,
    learning_rate=1e-3,
    weight_decay=0,
    warmup=0,
    averaging=0,
    dropout=0.5,
    vocabulary=50_000,
    generated_words=50_000,
    word_width=100,
    node_width=300,
    node_layers=1,
    joined_utterances=False,
    decoder_width=300,
    input_feeding=True,
    word_dropout=0,
    label_smoothing=0,
)
PRESETS = {
    "default": SummaryRecipe(),
    "d-hgn": SummaryRecipe(),
    "d-gat": SummaryRecipe(graph="gat"),
    "d-gcn": SummaryRecipe(graph="gcn"),
    "d-rgcn": SummaryRecipe(graph="rgcn"),
    "paper": _PAPER,
    "tiny": SummaryRecipe(
        epochs=40,
        batch_size=8,
        learning_rate=8e-3,
        averaging=0,
        dropout=0.1,
        encoder=None,
        word_width=32,
        node_width=48,
        node_layers=1,
        graph_width=32,
        graph_heads=4,
        decoder_width=48,
    ),
}
