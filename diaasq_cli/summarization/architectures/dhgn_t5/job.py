"""Training `d-hgn-t5` on a graph cache."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from torch import Tensor

from diaasq_cli import collector
from diaasq_cli.backbones.encoder_files import stored_name
from diaasq_cli.backbones.t5 import find_t5
from diaasq_cli.dialogue import Dialogue
from diaasq_cli.errors import DiaasqError
from diaasq_cli.graph_cache import GraphCache, Split
from diaasq_cli.model_folder import ModelConfig
from diaasq_cli.summarization.architectures.dhgn_t5.network import GraphAdapterNetwork
from diaasq_cli.summarization.architectures.dhgn_t5.passage import Passage, Reader
from diaasq_cli.summarization.architectures.dhgn_t5.recipe import AdapterRecipe, Search
from diaasq_cli.summarization.architectures.dhgn_t5.search import choose
from diaasq_cli.summarization.data.graph import Concept, DialogueGraph, keep_knowledge
from diaasq_cli.summarization.data.speakers import recast, renaming
from diaasq_cli.summarization.training.validation import validation_scores
from diaasq_cli.training.job import Job, Validation
from diaasq_cli.training.setup import Setup

Example = tuple[Dialogue, Sequence[Concept]]


def _examples(split: Split) -> list[Example]:
    return [
        (dialogue, DialogueGraph.from_dgl(dialogue, graph, dialogue.extra["concepts"]).concepts)
        for dialogue, graph in zip(split.dialogues, split.graphs, strict=True)
    ]


class AdapterJob(Job):
    """Validation is greedy, since a beam would take longer than the training."""

    model: GraphAdapterNetwork
    recipe: AdapterRecipe

    @collector.paused()
    def __init__(self, cache: GraphCache, setup: Setup) -> None:
        self._cache, self.precision, start = cache, setup.precision, setup.start
        name = stored_name(setup.recipe.encoder)
        if start and start.config.encoder != name:
            raise DiaasqError(f"{start.name} is not an adapter on {name}. Leave out --init or --encoder.")
        self.recipe = setup.recipe.model_copy(update={"encoder": name})
        files = find_t5(name, start.config.encoder_revision if start else None)
        self.reader = Reader(files.tokenizer(), self.recipe)
        self._train, self._valid = _examples(cache.split("train")), _examples(cache.split("valid"))
        self.lengths = [1] * len(self._train)  # nothing is padded, so a batch may mix all sizes
        self.model = setup.build(files, self.recipe, setup.precision, setup.device)
        self.config = ModelConfig(
            task="summaries",
            preset=setup.preset,
            language="en",
            encoder=name,
            encoder_revision=files.revision,
            spacy_pipeline=cache.manifest.spacy_pipeline,
            decoding=start.config.decoding if start else Search().model_dump(),
            recipe=self.recipe.model_dump(mode="json"),
            data=["Concepts from ConceptNet (CC BY-SA 4.0)."] * (self.recipe.uses_knowledge and not start),
        )

    def _passage(self, dialogue: Dialogue, concepts: Sequence[Concept]) -> tuple[Passage, dict[str, str]]:
        part = self.reader.shown(dialogue)
        places = {origin: place for place, origin in enumerate(part.origins)}
        kept = (
            Concept(name, tuple(places[post] for post in posts if post in places)) for name, posts in concepts
        )
        return self.reader.passage(
            part.dialogue, [own for own in kept if len(own.utterances) > 1]
        ), part.names

    def loss(self, examples: Sequence[int], randoms: Sequence[Random]) -> Tensor:
        passages, targets = [], []
        for index, random in zip(examples, randoms, strict=True):
            dialogue, concepts = self._train[index]
            dialogue = recast(dialogue, self.recipe.swap_names, random)
            passage, names = self._passage(dialogue, concepts)
            as_shown = renaming({old: new for new, old in names.items()})
            passages.append(passage)
            targets.append(self.reader.target(as_shown(random.choice(dialogue.summaries))))
        return self.model.loss(passages, targets)

    def validate(self) -> Validation:
        search, gold = Search(beam=1, length_penalty=1), [dialogue for dialogue, _ in self._valid]
        shown = [self._passage(*example) for example in self._valid]
        found = self.model.search([passage for passage, _ in shown], search, self.reader.unwritable)
        predicted = [
            replace(dialogue, summaries=(self.reader.summary(choose(own.candidates, search).pieces, names),))
            for dialogue, own, (_, names) in zip(gold, found, shown, strict=True)
        ]
        return Validation(validation_scores(gold, predicted))

    def save_assets(self, folder: Path) -> None:
        keep_knowledge(self._cache, folder, used=self.recipe.uses_knowledge)
