"""A quadruple model with its training and validation data."""

import math
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from torch import Tensor

from diaasq_cli import storage
from diaasq_cli.backbones.encoder_files import CONFIG, OWN_ENCODER, TOKENIZER, EncoderFiles, stored_name
from diaasq_cli.backbones.tunable_encoder import TunableEncoder
from diaasq_cli.dialogue import CONVENTIONS
from diaasq_cli.errors import DiaasqError
from diaasq_cli.extraction.architectures.layout import row_length
from diaasq_cli.extraction.architectures.network import Network
from diaasq_cli.extraction.data.augmentation import augment, obscure, own_products
from diaasq_cli.extraction.data.dataset import load_split
from diaasq_cli.extraction.decoding.inference import predict
from diaasq_cli.extraction.recipe import BASE_ENCODERS, ExtractionRecipe
from diaasq_cli.extraction.training.validation import pooled, validation
from diaasq_cli.graph_cache import GraphCache
from diaasq_cli.model_folder import ModelConfig
from diaasq_cli.training.batches import epoch_batches, filled_batches
from diaasq_cli.training.job import Job, Validation
from diaasq_cli.training.setup import Setup


class ExtractionJob(Job):
    """Its examples are windows: one for each dialogue that fits an encoder pass."""

    model: Network
    recipe: ExtractionRecipe

    def __init__(self, cache: GraphCache, setup: Setup) -> None:
        self.language, start, recipe = cache.manifest.language, setup.start, setup.recipe
        name = stored_name(recipe.encoder or BASE_ENCODERS[self.language])
        if start and (start.config.language, start.config.encoder) != (self.language, name):
            raise DiaasqError(
                f"{start.name} is a {start.config.language} model on {start.config.encoder}, and cannot "
                f"start a {self.language} model on {name}. Leave out --init or --encoder."
            )
        self.recipe = recipe.model_copy(update={"encoder": name})

        self.valid = cache.split("valid")
        self.valid_windows = load_split(self.valid, self.language)
        self.examples = [document for _, document in load_split(cache.split("train"), self.language)]
        self.lengths = [len(document.words) for document in self.examples]
        self.products = {
            convention: own_products(d for d in self.examples if d.convention == convention)
            for convention in CONVENTIONS
        }

        self.files = EncoderFiles.of_model(start) if start else EncoderFiles.find(name)
        pretrained = not start or recipe.adapter_rank > 0
        tunable = TunableEncoder(
            self.files,
            adapter_rank=recipe.adapter_rank,
            dropout=recipe.encoder_dropout,
            precision=setup.precision,
            pretrained=pretrained,
        )
        self.precision = tunable.precision
        self.model = setup.build(tunable, self.recipe)
        self._require_lessons()
        # A fully tuned model also keeps its frozen embeddings, so that it needs no download.
        self.stored = {
            n for n, p in self.model.named_parameters() if p.requires_grad or not recipe.adapter_rank
        }
        tunable.freeze(recipe.frozen_layers)
        self.model.to(setup.device)
        self.config = ModelConfig(
            task="quadruples",
            preset=setup.preset,
            language=self.language,
            encoder=name,
            encoder_revision=self.files.revision,
            spacy_pipeline=cache.manifest.spacy_pipeline,
            recipe=self.recipe.model_dump(mode="json"),
        )

    def _require_lessons(self) -> None:
        rows = (row for document in self.examples if document.labels for row in document.labels.rows)
        if self.examples and not self.model.anchored and all(row.spans.count(None) > 1 for row in rows):
            raise DiaasqError(
                f"No label has a target or an aspect, and the {self.recipe.architecture} architecture learns "
                "nothing from an opinion alone. Use the default preset, or --set architecture=opinions."
            )

    def batches(self, epoch: int) -> list[list[int]]:
        """Of a convention with a share below 1, the next stretch of its examples in one shuffled order."""
        recipe, chosen = self.recipe, list[int]()
        for convention, share in zip(
            CONVENTIONS, (1, recipe.diaasq_share, recipe.triplets_share), strict=True
        ):
            own = [index for index, document in enumerate(self.examples) if document.convention == convention]
            Random(recipe.seed).shuffle(own)
            count = math.ceil(share * len(own))
            chosen += (own[(epoch * count + place) % len(own)] for place in range(count))
        chosen.sort()
        random = Random(f"{recipe.seed} {epoch}")
        if recipe.batch_pieces:
            pieces, documents = self.model.encoder.pieces, (self.examples[index] for index in chosen)
            lengths = [row_length(d.words, len(d.parents), pieces) for d in documents]
            batches = filled_batches(lengths, recipe.batch_pieces, random)
        else:
            batches = epoch_batches([self.lengths[index] for index in chosen], recipe.batch_size, random)
        return [[chosen[place] for place in batch] for batch in batches]

    def batch_weight(self, batch: Sequence[int]) -> float:
        """Batches that are filled by pieces weigh the same, so that every word does."""
        return self.recipe.batch_size if self.recipe.batch_pieces else len(batch)

    def loss(self, examples: Sequence[int], randoms: Sequence[Random]) -> Tensor:
        varied = [
            (
                augment(document, self.language, self.recipe, random, self.products[document.convention]),
                random,
            )
            for document, random in zip((self.examples[index] for index in examples), randoms, strict=True)
        ]
        passes = self.recipe.passes
        seen = [obscure(document, self.recipe, random) for document, random in varied * passes]
        return self.model.loss(seen) / passes

    def validate(self) -> Validation:
        found = predict(self.model, [document for _, document in self.valid_windows])
        pools = pooled(self.valid.dialogues, [window for window, _ in self.valid_windows], found)
        return validation(pools, anchored=self.model.anchored)

    def parameter_groups(self) -> list[dict[str, Any]]:
        trained = {name: p for name, p in self.model.named_parameters() if p.requires_grad}
        rate = self.recipe.encoder_learning_rate or (5e-4 if self.recipe.adapter_rank else 5e-5)
        return [
            {"params": [p for name, p in trained.items() if name.startswith("encoder.")], "lr": rate},
            {"params": [p for name, p in trained.items() if not name.startswith("encoder.")]},
        ]

    def weights(self) -> dict[str, Tensor]:
        return {name: p.detach().half() for name, p in self.model.named_parameters() if name in self.stored}

    def save_assets(self, folder: Path) -> None:
        for file in () if self.recipe.adapter_rank else (CONFIG, TOKENIZER):
            storage.write_text(folder / OWN_ENCODER / file, (self.files.folder / file).read_text("utf-8"))
