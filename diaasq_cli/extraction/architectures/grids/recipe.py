"""The settings and presets of the `grids` architecture."""

from diaasq_cli.extraction.recipe import GraphRecipe


class GridsRecipe(GraphRecipe):
    """`pair_width` is that of each label's row and column vectors."""

    architecture: str = "grids"


PRESETS = {
    "paper": GridsRecipe(
        epochs=30,
        batch_size=1,
        learning_rate=1e-3,
        weight_decay=0,
        warmup=0.1,
        clip=1,
        dropout=0.4,
        adapter_rank=0,
        encoder_learning_rate=1e-5,
        tag_width=100,
        lstm_width=300,
        graph_width=768,
        pair_width=256,
        swap_names=0,
        vary_typing=0,
        drop_targets=0,
        drop_syntax=0,
        mask_words=0,
    ),
}
