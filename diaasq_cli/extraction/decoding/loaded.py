"""A stored quadruple model, loaded for use."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

import torch

from diaasq_cli import architectures, syntax
from diaasq_cli.backbones.encoder import PREFIX
from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.loading import load_encoder
from diaasq_cli.backbones.precision import Precision
from diaasq_cli.dialogue import Convention, Dialogue
from diaasq_cli.errors import notice_once
from diaasq_cli.extraction.architectures.layout import row_length
from diaasq_cli.extraction.architectures.network import Network
from diaasq_cli.extraction.data.parsing import documents
from diaasq_cli.extraction.data.windows import WINDOW, Window, windows
from diaasq_cli.extraction.decoding.inference import in_batches
from diaasq_cli.extraction.decoding.pool import Pool
from diaasq_cli.extraction.document import Findings
from diaasq_cli.model_folder import ModelFolder

_WINDOWS_AT_ONCE = 64


def gather(
    dialogues: Sequence[Dialogue], language: str, window: int, find: Callable[[list[Window]], list[Findings]]
) -> list[Pool]:
    """Each dialogue's candidates. Only a few windows are in memory at once, however long it is."""
    pools = [Pool(dialogue) for dialogue in dialogues]
    waiting = ((pool, part) for pool in pools for part in windows(pool.dialogue, language, window, skim=True))
    while group := list(islice(waiting, _WINDOWS_AT_ONCE)):
        for (pool, part), findings in zip(group, find([part for _, part in group]), strict=True):
            pool.add(part, findings)
    return pools


class LoadedExtractor:
    """Finds candidates in dialogues of its own language."""

    def __init__(
        self, folder: ModelFolder, device: torch.device, precision: Precision, *, parse: bool = True
    ) -> None:
        self.language = folder.config.language
        architecture = architectures.of_recipe("quadruples", folder.config.recipe)
        recipe = architecture.recipe(folder.config.recipe, folder.name)
        files, weights = EncoderFiles.of_model(folder), folder.weights()
        encoder = load_encoder(files, weights, precision, device)
        with torch.random.fork_rng(devices=[]):
            self.network: Network = architectures.code(architecture.build)(encoder, recipe).eval()
        folder.load_into(self.network, weights, skip=(PREFIX,))
        self.network.to(device)
        self.parse = parse and recipe.parses
        if self.parse and syntax.pipeline_version(self.language) is None:
            self.parse = False
            notice_once(
                f"{syntax.PIPELINES[self.language]} is not installed, so the syntax graph is left out. "
                f"To add it: {syntax.install_command(self.language)}"
            )

    def pools(
        self, dialogues: Sequence[Dialogue], window: int = WINDOW, convention: Convention = "rules"
    ) -> list[Pool]:
        """Each dialogue's candidates."""

        def find(parts: list[Window]) -> list[Findings]:
            pieces = self.network.encoder.pieces
            lengths = [row_length((word.text for _, word in p.words), len(p.parents), pieces) for p in parts]
            return in_batches(partial(self._find, convention), parts, lengths, self.network.device)

        return gather(dialogues, self.language, window, find)

    def _find(self, convention: Convention, batch: list[Window]) -> list[Findings]:
        """One batch is parsed while another is in the encoder."""
        parsed = documents(batch, self.language, parse=self.parse, convention=convention)
        with torch.inference_mode():
            return self.network.predict(parsed)
