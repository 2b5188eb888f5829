"""A stored ParaPhrase model, loaded for use."""

from collections.abc import Sequence

import torch

from diaasq_cli import architectures
from diaasq_cli.backbones.precision import Precision
from diaasq_cli.dialogue import Convention, Dialogue
from diaasq_cli.extraction.architectures.paraphrase.network import Paraphraser
from diaasq_cli.extraction.data.parsing import documents
from diaasq_cli.extraction.data.windows import WINDOW, Window
from diaasq_cli.extraction.decoding.loaded import gather
from diaasq_cli.extraction.decoding.pool import Pool
from diaasq_cli.extraction.document import Findings
from diaasq_cli.model_folder import ModelFolder


class LoadedParaphraser:
    """Stands in for `LoadedExtractor`. It runs in float32, and reads no parse."""

    def __init__(
        self, folder: ModelFolder, device: torch.device, precision: Precision, *, parse: bool = True
    ) -> None:
        self.language, stored = folder.config.language, folder.config.recipe
        recipe = architectures.of_recipe("quadruples", stored).recipe(stored, folder.name)
        self.network = Paraphraser(*Paraphraser.parts(folder.path), recipe)
        folder.load_into(self.network)
        self.network.to(device).eval()

    def pools(
        self, dialogues: Sequence[Dialogue], window: int = WINDOW, convention: Convention = "rules"
    ) -> list[Pool]:
        """Each dialogue's candidates."""
        return gather(dialogues, self.language, window, self._find)

    def _find(self, parts: list[Window]) -> list[Findings]:
        return self.network.predict(documents(parts, self.language, parse=False))
