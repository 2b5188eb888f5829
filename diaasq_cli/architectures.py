"""The one table of architectures. It names its code as text, so that nothing is imported until it is used."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from diaasq_cli.config import Recipe, TaskName, validated
from diaasq_cli.errors import DiaasqError


def code(name: str) -> Any:
    """What `module:attribute` names in this package."""
    return resolve_name(f"diaasq_cli.{name}")


@dataclass(frozen=True)
class Task:
    """What `preprocess` and `train` call for one kind of label."""

    build_split: str
    job: str
    default: str
    """The architecture of a recipe that names none."""


@dataclass(frozen=True)
class Architecture:
    """One that needs no training has only `load`, which then takes no model folder."""

    task: TaskName
    load: str
    """Makes a stored model ready for use."""
    build: str = ""
    """Makes an untrained network."""
    settings: str = ""
    """Its `Recipe` class. The `PRESETS` beside that class hold the values of `presets`."""
    presets: tuple[str, ...] = ()
    job: str = ""
    """Its `Job`, if the task's own does not fit."""

    def preset(self, name: str) -> Recipe:
        """One of its presets."""
        return code(f"{self.settings.partition(':')[0]}:PRESETS")[name]

    def recipe(self, stored: Mapping[str, Any], where: object, **changes: Any) -> Any:
        """Its settings. Stored ones that it has no use for are passed over, and such changes are refused."""
        kind = code(self.settings)
        own = {name: value for name, value in stored.items() if name in kind.model_fields}
        return validated(kind, own | changes, where)


TASKS: dict[TaskName, Task] = {
    "quadruples": Task(
        "extraction.data.dataset:build_split", "extraction.training.job:ExtractionJob", default="opinions"
    ),
    "summaries": Task(
        "summarization.data.dataset:build_split", "summarization.training.job:SummaryJob", default="d-hgn"
    ),
}
ARCHITECTURES = {
    "opinions": Architecture(
        "quadruples",
        load="extraction.decoding.loaded:LoadedExtractor",
        build="extraction.architectures.opinions.network:AnchoredNetwork",
        settings="extraction.architectures.opinions.recipe:OpinionsRecipe",
        presets=("default",),
    ),
    "spans": Architecture(
        "quadruples",
        load="extraction.decoding.loaded:LoadedExtractor",
        build="extraction.architectures.spans.network:SpanNetwork",
        settings="extraction.architectures.spans.recipe:SpansRecipe",
        presets=("spans",),
    ),
    "grids": Architecture(
        "quadruples",
        load="extraction.decoding.loaded:LoadedExtractor",
        build="extraction.architectures.grids.network:PaperNetwork",
        settings="extraction.architectures.grids.recipe:GridsRecipe",
        presets=("paper",),
    ),
    "mvqpn": Architecture(
        "quadruples",
        load="extraction.decoding.loaded:LoadedExtractor",
        build="extraction.architectures.mvqpn.network:MultiViewNetwork",
        settings="extraction.architectures.mvqpn.recipe:MultiViewRecipe",
        presets=("mvqpn",),
    ),
    "span-aste": Architecture(
        "quadruples",
        load="extraction.decoding.loaded:LoadedExtractor",
        build="extraction.architectures.span_aste.network:SpanAsteNetwork",
        settings="extraction.architectures.span_aste.recipe:SpanAsteRecipe",
        presets=("span-aste",),
    ),
    "spert": Architecture(
        "quadruples",
        load="extraction.decoding.loaded:LoadedExtractor",
        build="extraction.architectures.spert.network:SpertNetwork",
        settings="extraction.architectures.spert.recipe:SpertRecipe",
        presets=("spert",),
    ),
    "extract-classify": Architecture(
        "quadruples",
        load="extraction.decoding.loaded:LoadedExtractor",
        build="extraction.architectures.extract_classify.network:ExtractClassifyNetwork",
        settings="extraction.architectures.extract_classify.recipe:ExtractClassifyRecipe",
        presets=("extract-classify",),
    ),
    "paraphrase": Architecture(
        "quadruples",
        load="extraction.architectures.paraphrase.loaded:LoadedParaphraser",
        build="extraction.architectures.paraphrase.network:Paraphraser",
        settings="extraction.architectures.paraphrase.recipe:ParaphraseRecipe",
        presets=("paraphrase",),
        job="extraction.architectures.paraphrase.job:ParaphraseJob",
    ),
    "d-hgn": Architecture(
        "summaries",
        load="summarization.decoding.loaded:LoadedSummarizer",
        build="summarization.architectures.dhgn.network:DialogueGraphNetwork",
        settings="summarization.architectures.dhgn.recipe:SummaryRecipe",
        presets=("default", "d-hgn", "d-gat", "d-gcn", "d-rgcn", "paper", "tiny"),
    ),
    "d-hgn-t5": Architecture(
        "summaries",
        load="summarization.architectures.dhgn_t5.loaded:LoadedAdapter",
        build="summarization.architectures.dhgn_t5.network:GraphAdapterNetwork",
        settings="summarization.architectures.dhgn_t5.recipe:AdapterRecipe",
        presets=("d-hgn-t5",),
        job="summarization.architectures.dhgn_t5.job:AdapterJob",
    ),
    "pgn": Architecture(
        "summaries",
        load="summarization.decoding.loaded:LoadedSummarizer",
        build="summarization.architectures.pgn.network:PointerGenerator",
        settings="summarization.architectures.pgn.recipe:PgnRecipe",
        presets=("pgn",),
    ),
    "hred": Architecture(
        "summaries",
        load="summarization.decoding.loaded:LoadedSummarizer",
        build="summarization.architectures.hred.network:HierarchicalNetwork",
        settings="summarization.architectures.hred.recipe:HredRecipe",
        presets=("hred",),
    ),
    "transformer": Architecture(
        "summaries",
        load="summarization.decoding.loaded:LoadedSummarizer",
        build="summarization.architectures.transformer.network:TransformerNetwork",
        settings="summarization.architectures.transformer.recipe:TransformerRecipe",
        presets=("transformer",),
    ),
    "summarunner": Architecture(
        "summaries",
        load="summarization.architectures.summarunner.loaded:LoadedSummaRunner",
        build="summarization.architectures.summarunner.network:SummaRunner",
        settings="summarization.architectures.summarunner.recipe:SummaRunnerRecipe",
        presets=("summarunner",),
        job="summarization.architectures.summarunner.job:SummaRunnerJob",
    ),
    "abs-rl": Architecture(
        "summaries",
        load="summarization.architectures.abs_rl.loaded:LoadedAbsRl",
        build="summarization.architectures.abs_rl.network:ExtractAndRewrite",
        settings="summarization.architectures.abs_rl.recipe:AbsRlRecipe",
        presets=("abs-rl", "abs-rl-enhance"),
        job="summarization.architectures.abs_rl.job:AbsRlJob",
    ),
    "longest-3": Architecture("summaries", load="summarization.architectures.extractive:load_longest_3"),
    "textrank": Architecture("summaries", load="summarization.architectures.extractive:load_textrank"),
}


def untrained(task: TaskName) -> dict[str, Architecture]:
    """The task's architectures that are used by name, with no model folder."""
    return {name: row for name, row in ARCHITECTURES.items() if row.task == task and not row.build}


def of_recipe(task: TaskName, recipe: Mapping[str, Any]) -> Architecture:
    """The architecture that a recipe names."""
    known = {name: row for name, row in ARCHITECTURES.items() if row.task == task and row.build}
    name = recipe.get("architecture", TASKS[task].default)
    if not isinstance(name, str) or name not in known:
        raise DiaasqError(
            f"There is no architecture {name!r} for {task}. Use {', '.join(known)}, or upgrade diaasq."
        )
    return known[name]


def preset(task: TaskName, name: str) -> Recipe:
    """A task's preset, whichever architecture has it."""
    owners = {own: row for row in ARCHITECTURES.values() if row.task == task for own in row.presets}
    if name not in owners:
        raise DiaasqError(
            f"There is no preset {name!r} for this data. Choose from: {', '.join(sorted(owners))}."
        )
    return owners[name].preset(name)
