"""Training D-HGN on a graph cache."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from diaasq_cli import collector, storage
from diaasq_cli.backbones.word_vectors import pretrained_vectors
from diaasq_cli.graph_cache import GraphCache, Split
from diaasq_cli.model_folder import ModelConfig
from diaasq_cli.nn.devices import autocast
from diaasq_cli.summarization.architectures.dhgn.network import VECTOR_SCALE, DialogueGraphNetwork
from diaasq_cli.summarization.architectures.dhgn.recipe import Search, SummaryRecipe
from diaasq_cli.summarization.data.batch import Example, collate, padded
from diaasq_cli.summarization.data.graph import OWN_KNOWLEDGE, DialogueGraph, default_knowledge
from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.vocabulary import Vocabulary
from diaasq_cli.summarization.decoding.generation import generate
from diaasq_cli.summarization.training.validation import validation_scores
from diaasq_cli.training.job import Job, Validation
from diaasq_cli.training.setup import Setup

VALIDATION_BEAM = 4


def _sources(split: Split, recipe: SummaryRecipe) -> list[ModelInput]:
    return [
        ModelInput.of(DialogueGraph.from_dgl(dialogue, graph, dialogue.extra["concepts"]), recipe)
        for dialogue, graph in zip(split.dialogues, split.graphs, strict=True)
    ]


def _search_for(lengths: Sequence[int]) -> Search:
    """Limits from the training summaries' lengths. On SAMSum the minimum is near the paper's 19."""
    ordered = sorted(lengths)
    return Search(
        min_length=ordered[len(ordered) * 2 // 5], max_length=ordered[len(ordered) * 99 // 100] + 10
    )


class SummaryJob(Job):
    """A dialogue with several references trains on one of them, drawn anew each epoch."""

    model: DialogueGraphNetwork
    recipe: SummaryRecipe

    @collector.paused()
    def __init__(self, cache: GraphCache, setup: Setup) -> None:
        start, recipe = setup.start, setup.recipe
        self.recipe, self.device, self._cache = recipe, setup.device, cache
        if setup.precision == "bfloat16" and self.device.type == "cpu":  # a GPU gains nothing at this size
            self.precision = setup.precision

        valid = cache.split("valid")
        self._valid_dialogues, self._valid_sources = valid.dialogues, _sources(valid, recipe)
        train = cache.split("train")
        sources = _sources(train, recipe)
        summaries = [
            [source.cast.read(text) for text in dialogue.summaries]
            for source, dialogue in zip(sources, train.dialogues, strict=True)
        ]
        labelled = list(zip(sources, summaries, strict=True))
        pairs = ((source.tokens, summary) for source, own in labelled for summary in own)
        self.vocabulary = (
            Vocabulary.load(start.path)
            if start
            else Vocabulary.count(pairs, recipe.vocabulary, recipe.generated_words)
        )
        joined = recipe.joined_utterances
        self._examples = [Example.of(source, self.vocabulary, joined, own) for source, own in labelled]
        self.lengths = [example.spoken for example in self._examples]
        self._search = _search_for([len(summary) for own in summaries for summary in own])

        self.model = setup.build(recipe, self.vocabulary)
        data = []
        if not start and recipe.encoder:
            vectors = pretrained_vectors(recipe.encoder, self.vocabulary.words, recipe.word_width)
            with torch.no_grad():
                self.model.words.weight[:, : vectors.shape[1]] = vectors * VECTOR_SCALE
            data.append(f"The word vectors start from the input table of {recipe.encoder}.")
        if not start and "knowledge" not in recipe.without:
            data.append("Concepts from ConceptNet (CC BY-SA 4.0).")
        self.model.to(self.device)
        self.config = ModelConfig(
            task="summaries",
            preset=setup.preset,
            language="en",
            spacy_pipeline=cache.manifest.spacy_pipeline,
            decoding=self._search.model_dump(),
            recipe=recipe.model_dump(mode="json"),
            data=data,
        )

    def loss(self, examples: Sequence[int], randoms: Sequence[Random]) -> Tensor:
        chosen = [self._examples[index] for index in examples]
        targets = [random.choice(example.targets) for example, random in zip(chosen, randoms, strict=True)]
        passes = 2 if self.recipe.consistency else 1
        batch = collate(chosen * passes, self.device, dgl=self.device.type == "cpu")
        with autocast(self.device, self.precision == "bfloat16"):
            return self.model.loss(batch, torch.from_numpy(padded(targets * passes)).to(self.device))

    def validate(self) -> Validation:
        found = generate(self.model, self.vocabulary, self._valid_sources, self._search, VALIDATION_BEAM)
        gold = self._valid_dialogues
        predicted = [
            replace(dialogue, summaries=(own.text,)) for dialogue, own in zip(gold, found, strict=True)
        ]
        return Validation(validation_scores(gold, predicted))

    def save_assets(self, folder: Path) -> None:
        """The vocabulary, and the knowledge index unless it is the bundled one."""
        self.vocabulary.save(folder)
        bundled = storage.file_digest(default_knowledge())
        own = [s.path for s in self._cache.manifest.sources if s.split == "knowledge" and s.sha256 != bundled]
        if own and own[0].is_file():
            with storage.atomic_path(folder / OWN_KNOWLEDGE) as scratch:
                shutil.copyfile(own[0], scratch)
        else:
            (folder / OWN_KNOWLEDGE).unlink(missing_ok=True)
