"""Training a model that has a vocabulary of words on a graph cache."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor

from diaasq_cli import collector
from diaasq_cli.backbones.word_vectors import pretrained_vectors
from diaasq_cli.graph_cache import GraphCache, Split
from diaasq_cli.model_folder import ModelConfig, ModelFolder
from diaasq_cli.nn.devices import autocast
from diaasq_cli.summarization.architectures.pointer import PointerNetwork
from diaasq_cli.summarization.architectures.word_network import VECTOR_SCALE
from diaasq_cli.summarization.data.batch import Example, Integers, collate, padded
from diaasq_cli.summarization.data.graph import DialogueGraph, keep_knowledge
from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.tokens import Token
from diaasq_cli.summarization.data.vocabulary import Vocabulary
from diaasq_cli.summarization.decoding.generation import generate
from diaasq_cli.summarization.recipe import PointerRecipe, Search, WordRecipe
from diaasq_cli.summarization.training.validation import validation_scores
from diaasq_cli.training.job import Job, Validation
from diaasq_cli.training.setup import Setup

VALIDATION_BEAM = 4
Labelled = Sequence[tuple[ModelInput, list[list[Token]]]]
"""Sources, each with its reference summaries."""


def _sources(split: Split, recipe: WordRecipe) -> list[ModelInput]:
    return [
        ModelInput.of(DialogueGraph.from_dgl(dialogue, graph, dialogue.extra["concepts"]), recipe)
        for dialogue, graph in zip(split.dialogues, split.graphs, strict=True)
    ]


def search_for(lengths: Sequence[int]) -> Search:
    """Limits from the training summaries' lengths. On SAMSum the minimum is near the paper's 19."""
    ordered = sorted(lengths)
    return Search(
        min_length=ordered[len(ordered) * 2 // 5], max_length=ordered[len(ordered) * 99 // 100] + 10
    )


class WordJob(Job):
    """The vocabulary, the word vectors and the stored files. A subclass says what is learnt."""

    recipe: WordRecipe

    @collector.paused()
    def __init__(self, cache: GraphCache, setup: Setup) -> None:
        start, recipe = setup.start, setup.recipe
        self.recipe, self.device, self._cache = recipe, setup.device, cache
        valid = cache.split("valid")
        self._valid_dialogues, self.valid_sources = valid.dialogues, _sources(valid, recipe)
        train = cache.split("train")
        sources = _sources(train, recipe)
        summaries = [
            [source.cast.read(text) for text in dialogue.summaries]
            for source, dialogue in zip(sources, train.dialogues, strict=True)
        ]
        labelled = list(zip(sources, summaries, strict=True))
        pairs = ((source.tokens, summary) for source, own in labelled for summary in own)
        self.vocabulary = (
            Vocabulary.load(start.path) if start else Vocabulary.count(pairs, *recipe.vocabulary_sizes)
        )
        self.lengths = [source.spoken for source in sources]
        decoding = self.prepare(labelled)

        self.model = setup.build(recipe, self.vocabulary)
        data = self._start_vectors(start)
        if not start and recipe.layout.concepts:
            data.append("Concepts from ConceptNet (CC BY-SA 4.0).")
        self.model.to(self.device)
        self.config = ModelConfig(
            task="summaries",
            preset=setup.preset,
            language="en",
            spacy_pipeline=cache.manifest.spacy_pipeline,
            decoding=decoding,
            recipe=recipe.model_dump(mode="json"),
            data=data,
        )

    @abstractmethod
    def prepare(self, labelled: Labelled) -> dict[str, Any]:
        """Make the training examples, and return the model's `decoding` settings."""

    def _start_vectors(self, start: ModelFolder | None) -> list[str]:
        """Fill each table of words that no starting model has filled, and say so for the card."""
        recipe = self.recipe
        lent = {name: value.shape for name, value in start.weights().items()} if start else {}
        tables = [
            table
            for name, table in self.model.named_parameters()
            if name.endswith("words.weight") and lent.get(name) != table.shape
        ]
        if not (tables and recipe.encoder):
            return []
        vectors = pretrained_vectors(recipe.encoder, self.vocabulary.words, recipe.word_width)
        for table in tables:
            table.detach()[:, : vectors.shape[1]] = vectors * VECTOR_SCALE
        return [f"The word vectors start from the input table of {recipe.encoder}."]

    def scores(self, texts: Sequence[str]) -> dict[str, float]:
        """The scores of these summaries of the validation sources."""
        gold = self._valid_dialogues
        predicted = [replace(own, summaries=(text,)) for own, text in zip(gold, texts, strict=True)]
        return validation_scores(gold, predicted)

    def save_assets(self, folder: Path) -> None:
        """The vocabulary, and the knowledge index if it is used and is not the bundled one."""
        self.vocabulary.save(folder)
        keep_knowledge(self._cache, folder, used=self.recipe.layout.concepts)


class SummaryJob(WordJob):
    """A dialogue with several references trains on one of them, drawn anew each epoch."""

    model: PointerNetwork
    recipe: PointerRecipe

    def __init__(self, cache: GraphCache, setup: Setup) -> None:
        super().__init__(cache, setup)
        if setup.precision == "bfloat16" and self.device.type == "cpu":  # a GPU gains nothing at this size
            self.precision = setup.precision

    def prepare(self, labelled: Labelled) -> dict[str, Any]:
        joined = self.recipe.layout.joined
        self._examples = [Example.of(source, self.vocabulary, joined, own) for source, own in labelled]
        self._search = search_for([len(summary) for _, own in labelled for summary in own])
        return self._search.model_dump()

    def writing_loss(self, examples: list[Example], targets: list[Integers]) -> Tensor:
        """The model's loss on writing a target for each example."""
        passes, layout = 2 if self.recipe.consistency else 1, self.recipe.layout
        dgl = self.device.type == "cpu" and (layout.speakers or layout.concepts)
        batch = collate(examples * passes, self.device, dgl=dgl)
        wanted = torch.from_numpy(padded(targets * passes)).to(self.device)
        with autocast(self.device, self.precision == "bfloat16"):
            return self.model.loss(batch, wanted, self.done)

    def loss(self, examples: Sequence[int], randoms: Sequence[Random]) -> Tensor:
        chosen = [self._examples[index] for index in examples]
        targets = [random.choice(example.targets) for example, random in zip(chosen, randoms, strict=True)]
        return self.writing_loss(chosen, targets)

    def validate(self) -> Validation:
        found = generate(self.model, self.vocabulary, self.valid_sources, self._search, VALIDATION_BEAM)
        return Validation(self.scores([own.text for own in found]))
