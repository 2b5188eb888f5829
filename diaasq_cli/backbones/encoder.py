"""What networks expect of an encoder."""

from collections.abc import Mapping
from functools import cached_property

from torch import Tensor, nn

from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.pieces import Pieces

PREFIX = "encoder.model."
"""What the names of the encoder's tensors start with among a model's weights."""


def own_weights(tuned: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A model's encoder tensors, by the names that a bare transformers model gives them."""
    return {name.removeprefix(PREFIX): value for name, value in tuned.items() if name.startswith(PREFIX)}


def merge_adapter(weight: Tensor, name: str, own: Mapping[str, Tensor]) -> None:
    """Add the adapter of the layer with this name, if it has one, to its weight."""
    if f"{name}.lora_A.default.weight" in own:
        weight.addmm_(*(own[f"{name}.lora_{side}.default.weight"].to(weight) for side in "BA"))


class Encoder(nn.Module):
    """From ids [B, L], positions from 0 [B, L] and who sees whom [B, L, L] to float32 states [B, L, H].

    Padding stands at the end of a row, has position 0, and is seen by nothing else.
    """

    def __init__(self, files: EncoderFiles) -> None:
        super().__init__()
        self._files = files
        self.width: int = files.config["hidden_size"]
        self._first_position = files.family.first_position(files.config)
        self._positions: int = files.config["max_position_embeddings"] - self._first_position

    @cached_property
    def pieces(self) -> Pieces:
        """Read when first asked for, as a multilingual tokenizer is larger than the network."""
        return Pieces(self._files)

    def position_ids(self, positions: Tensor) -> Tensor:
        """Rows of the position table. A thread with more pieces than the table is squeezed into it."""
        needed = (positions.amax(dim=1, keepdim=True) + 1).clamp(min=self._positions)
        return positions * self._positions // needed + self._first_position
