"""Training ParaPhrase on a graph cache, of which it reads only the words and the labels."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from torch import Tensor

from diaasq_cli.backbones.encoder_files import stored_name
from diaasq_cli.backbones.seq2seq import Seq2SeqFiles
from diaasq_cli.errors import DiaasqError
from diaasq_cli.extraction.architectures.paraphrase.network import Paraphraser
from diaasq_cli.extraction.architectures.paraphrase.recipe import ENGLISH_T5
from diaasq_cli.extraction.data.dataset import load_split
from diaasq_cli.extraction.training.validation import pooled, validation
from diaasq_cli.graph_cache import GraphCache
from diaasq_cli.model_folder import ModelConfig
from diaasq_cli.nn.devices import autocast
from diaasq_cli.training.job import Job, Validation
from diaasq_cli.training.setup import Setup


class ParaphraseJob(Job):
    """Its examples are the windows that the other extractors learn from."""

    model: Paraphraser

    def __init__(self, cache: GraphCache, setup: Setup) -> None:
        language, start, self.device = cache.manifest.language, setup.start, setup.device
        if not setup.recipe.encoder and language != "en":
            raise DiaasqError(f"{ENGLISH_T5} reads only English. Name an mT5 model with --encoder.")
        name = stored_name(setup.recipe.encoder or ENGLISH_T5)
        if start and not (
            setup.continues and (start.config.language, start.config.encoder) == (language, name)
        ):
            raise DiaasqError(
                f"{start.name} is not a {language} paraphrase model on {name}. Leave out --init or --encoder."
            )
        self.recipe = setup.recipe.model_copy(update={"encoder": name})
        if start:
            tokenizer, t5 = Paraphraser.parts(start.path)
        elif files := Seq2SeqFiles.find(name):
            wrapper, t5 = files.load("cpu", full_precision=True)
            tokenizer = wrapper.backend_tokenizer
        else:
            raise DiaasqError(f"{name} is not a T5 model. Name a Hugging Face repo or a folder with one.")
        self.model = setup.build(tokenizer, t5, self.recipe).to(self.device)
        self.precision = "bfloat16" if setup.precision == "bfloat16" else "float32"

        self.valid = cache.split("valid")
        self.valid_windows = load_split(self.valid, language)
        self.examples = [document for _, document in load_split(cache.split("train"), language)]
        self.lengths = [len(document.words) for document in self.examples]
        self.config = ModelConfig(
            task="quadruples",
            preset=setup.preset,
            language=language,
            encoder=name,
            recipe=self.recipe.model_dump(mode="json"),
        )

    def loss(self, examples: Sequence[int], randoms: Sequence[Random]) -> Tensor:
        with autocast(self.device, self.precision == "bfloat16"):
            return self.model.loss([self.examples[index] for index in examples])

    def validate(self) -> Validation:
        found = self.model.predict([document for _, document in self.valid_windows])
        pools = pooled(self.valid.dialogues, [window for window, _ in self.valid_windows], found)
        return validation(pools, anchored=True)

    def weights(self) -> dict[str, Tensor]:
        """The frozen embeddings too."""
        return {name: parameter.detach().half() for name, parameter in self.model.named_parameters()}

    def save_assets(self, folder: Path) -> None:
        self.model.save_parts(folder)
