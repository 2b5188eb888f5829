"""Summarise with the folder of a model that has a vocabulary of words."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from pydantic import BaseModel

from diaasq_cli import architectures
from diaasq_cli.config import validated
from diaasq_cli.dialogue import Dialogue
from diaasq_cli.model_folder import ModelFolder
from diaasq_cli.nn.devices import choose_device
from diaasq_cli.summarization.data.graph import (
    build_graphs,
    lookup_identity,
    model_knowledge,
)
from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.vocabulary import Vocabulary
from diaasq_cli.summarization.decoding.generation import Generated, generate
from diaasq_cli.summarization.method import BEAM, Options, Part, Summary, divide, joined
from diaasq_cli.summarization.recipe import Search, WordRecipe

PART_TURNS, PART_WORDS = 48, 500
"""Nearly all of SAMSum is within these. A longer dialogue is summarised part by part."""
_PARTS_AT_ONCE = 256


class LoadedSummarizer:
    """A `Method` that always computes in float32. Its network is a `PointerNetwork`, or a subclass's own."""

    decoding: type[BaseModel] = Search
    """The settings under that key of the model's config."""

    def __init__(self, folder: ModelFolder, options: Options) -> None:
        self.folder, self.beam, self.device = folder, options.beam or BEAM, choose_device(options.device)
        self.architecture = architectures.of_recipe("summaries", folder.config.recipe)
        self.recipe: WordRecipe = self.architecture.recipe(folder.config.recipe, folder.name)
        self.search: Any = validated(self.decoding, folder.config.decoding, folder.name)
        self.index = model_knowledge(folder, options.knowledge, used=self.recipe.layout.concepts)

    def fingerprint(self) -> str:
        lookup = lookup_identity(self.index)
        return f"{self.folder.digest()} {self.search} {self.beam} {lookup}"

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The model's words."""
        return Vocabulary.load(self.folder.path)

    @cached_property
    def network(self) -> Any:
        """The model, ready to run."""
        network = architectures.code(self.architecture.build)(self.recipe, self.vocabulary)
        self.folder.load_into(network)
        return network.to(self.device).eval()

    def sources(self, dialogues: Sequence[Dialogue]) -> list[ModelInput]:
        """What the model reads of each dialogue."""
        return [ModelInput.of(graph, self.recipe) for graph in build_graphs(dialogues, self.index)]

    def generate(self, sources: Sequence[ModelInput]) -> list[Generated]:
        """A summary of each source."""
        return generate(self.network, self.vocabulary, sources, self.search, self.beam)

    def _summarize_parts(self, parts: Iterator[Part]) -> Iterator[Summary]:
        while some := list(islice(parts, _PARTS_AT_ONCE)):
            sources = self.sources([part.dialogue for part in some])
            for part, source, result in zip(some, sources, self.generate(sources), strict=True):
                concepts = {
                    name: {part.origins[post]: weight for post, weight in zip(posts, weights, strict=True)}
                    for (name, posts), weights in zip(source.concepts, result.attention, strict=True)
                }
                yield Summary(result.text, concepts=concepts)

    def summarize(self, dialogues: Sequence[Dialogue]) -> list[Summary]:
        divided = [divide(dialogue, turns=PART_TURNS, words=PART_WORDS) for dialogue in dialogues]
        summaries = self._summarize_parts(part for parts in divided for part in parts)
        return [joined(list(islice(summaries, len(parts)))) for parts in divided]
