"""Summarise with a `d-hgn-t5` model folder."""

from collections.abc import Sequence
from functools import cached_property

from diaasq_cli import architectures
from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.precision import Precision, fastest_precision
from diaasq_cli.backbones.t5 import find_t5
from diaasq_cli.config import validated
from diaasq_cli.dialogue import Dialogue
from diaasq_cli.model_folder import ModelFolder
from diaasq_cli.nn.devices import choose_device
from diaasq_cli.summarization.architectures.dhgn_t5.network import Found, GraphAdapterNetwork
from diaasq_cli.summarization.architectures.dhgn_t5.passage import Reader
from diaasq_cli.summarization.architectures.dhgn_t5.recipe import AdapterRecipe, Search
from diaasq_cli.summarization.architectures.dhgn_t5.search import choose
from diaasq_cli.summarization.data.graph import Concept, build_graphs, lookup_identity, model_knowledge
from diaasq_cli.summarization.method import Options, Summary


class LoadedAdapter:
    """A `Method`. T5 is downloaded when it is first needed."""

    def __init__(self, folder: ModelFolder, options: Options) -> None:
        self.folder, self.device = folder, choose_device(options.device)
        self.precision: Precision = "float32" if options.full_precision else fastest_precision(self.device)
        architecture = architectures.of_recipe("summaries", folder.config.recipe)
        self.recipe: AdapterRecipe = architecture.recipe(folder.config.recipe, folder.name)
        beam = {"beam": options.beam} if options.beam else {}
        self.search = validated(Search, folder.config.decoding | beam, folder.name)
        self.index = model_knowledge(folder, options.knowledge, used=self.recipe.uses_knowledge)

    @cached_property
    def files(self) -> EncoderFiles:
        """The T5 that the adapter was trained on."""
        return find_t5(self.recipe.encoder, self.folder.config.encoder_revision)

    def fingerprint(self) -> str:
        lookup = lookup_identity(self.index)
        return f"{self.folder.digest()} {self.folder.config.encoder_revision} {self.search} {lookup}"

    @cached_property
    def reader(self) -> Reader:
        """Its tokenizer's side."""
        return Reader(self.files.tokenizer(), self.recipe)

    @cached_property
    def network(self) -> GraphAdapterNetwork:
        """The model, ready to run."""
        network = GraphAdapterNetwork(self.files, self.recipe, self.precision, self.device)
        self.folder.load_into(network)
        return network.eval()

    def find(self, dialogues: Sequence[Dialogue]) -> list[tuple[Found, tuple[Concept, ...]]]:
        """The candidates and concepts of dialogues as `Reader.shown` gives them."""
        concepts = [graph.concepts for graph in build_graphs(dialogues, self.index)]
        passages = list(map(self.reader.passage, dialogues, concepts))
        return list(
            zip(self.network.search(passages, self.search, self.reader.unwritable), concepts, strict=True)
        )

    def summarize(self, dialogues: Sequence[Dialogue]) -> list[Summary]:
        shown = list(map(self.reader.shown, dialogues))
        results = self.find([part.dialogue for part in shown])
        summaries = []
        for part, (found, concepts) in zip(shown, results, strict=True):
            weights = iter(found.attention)
            attention = {
                name: {part.origins[post]: next(weights) for post in posts} for name, posts in concepts
            }
            text = self.reader.summary(choose(found.candidates, self.search).pieces, part.names)
            summaries.append(Summary(text, concepts=attention, read=None if part.whole else part.origins))
        return summaries
