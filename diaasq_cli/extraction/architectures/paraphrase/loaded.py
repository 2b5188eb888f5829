"""A stored ParaPhrase model, loaded for use."""

from collections.abc import Sequence
from itertools import islice

import torch

from diaasq_cli import architectures
from diaasq_cli.backbones.precision import Precision
from diaasq_cli.dialogue import Convention, Dialogue
from diaasq_cli.extraction.architectures.paraphrase.network import Paraphraser
from diaasq_cli.extraction.data.parsing import documents
from diaasq_cli.extraction.data.windows import WINDOW, windows
from diaasq_cli.extraction.decoding.pool import Pool
from diaasq_cli.model_folder import ModelFolder

_WINDOWS_AT_ONCE = 64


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
        """Each dialogue's candidates. Only a few windows are in memory at once."""
        pools = [Pool(dialogue) for dialogue in dialogues]
        waiting = (
            (pool, part)
            for pool in pools
            for part in windows(pool.dialogue, self.language, window, skim=True)
        )
        while group := list(islice(waiting, _WINDOWS_AT_ONCE)):
            found = self.network.predict(documents([part for _, part in group], self.language, parse=False))
            for (pool, part), findings in zip(group, found, strict=True):
                pool.add(part, findings)
        return pools
