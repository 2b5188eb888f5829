"""Score a model or a predictions file against labelled dialogues."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

from diaasq_cli.dialogue import Convention, Dialogue
from diaasq_cli.errors import DiaasqError, RecordError, notice
from diaasq_cli.formats import ReadOptions, find_splits, read_dialogues, read_predictions
from diaasq_cli.formats.reading import Reading

if TYPE_CHECKING:
    from diaasq_cli.metrics.scores import Score, Tally

BATCH = 64
OnError = Callable[[RecordError], None]
Predictor = Callable[[Sequence[Dialogue]], list[Dialogue | RecordError]]


class SplitName(str, Enum):
    train = "train"
    valid = "valid"
    test = "test"


class Scored(str, Enum):
    quadruples = "quadruples"
    summaries = "summaries"

    def labels(self, dialogue: Dialogue) -> bool:
        """Whether the dialogue holds this task's labels or results."""
        return dialogue.quadruples is not None if self is Scored.quadruples else bool(dialogue.summaries)


@dataclass(frozen=True)
class Gold:
    """The dialogues to score against."""

    path: Path
    task: Scored
    dialogues: list[Dialogue]

    @property
    def size(self) -> str:
        """How many there are, in words."""
        return f"{len(self.dialogues):,} dialogue{'' if len(self.dialogues) == 1 else 's'}"

    @property
    def convention(self) -> Convention:
        """That of most of the labels."""
        return Counter(dialogue.convention for dialogue in self.dialogues).most_common(1)[0][0]

    @property
    def headline(self) -> str:
        """The metric that these labels are usually judged by."""
        from diaasq_cli.metrics.quadruples import HEADLINES

        return HEADLINES[self.convention] if self.task is Scored.quadruples else "rouge1"

    def tally(self, outputs: "Outputs") -> "Tally":
        """Each dialogue's share of the task's metrics."""
        from diaasq_cli.metrics import quadruples, rouge

        scorer = quadruples.tally if self.task is Scored.quadruples else rouge.tally
        return scorer(self.dialogues, outputs.dialogues)


@dataclass(frozen=True)
class Outputs:
    """A system's result for each gold dialogue. Those in `missing` are empty; `extra` ids are not scored."""

    name: str
    dialogues: list[Dialogue]
    missing: list[str] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)


def _some(ids: Sequence[str], most: int = 5) -> str:
    return ", ".join(ids[:most]) + (f" and {len(ids) - most} more" if len(ids) > most else "")


def _unlabelled(dialogue: Dialogue) -> Dialogue:
    return Dialogue(dialogue.id, dialogue.utterances)


def read_gold(
    path: Path,
    split: SplitName | None,
    task: Scored | None,
    options: ReadOptions,
    on_error: OnError,
    reading: Reading | None = None,
) -> Gold:
    """Read a labelled file, or one split of a folder. The labels tell the task."""
    if path.is_dir():
        name, splits = (split or SplitName.test).value, find_splits(path)
        if name not in splits:
            raise DiaasqError(f"{path} has no {name} file. Name the file to score against, or use --split.")
        path = splits[name]
    elif split is not None and path.exists():
        raise DiaasqError(f"--split chooses a file in a folder, and {path} is a file. Leave --split out.")
    dialogues = list(read_dialogues(path, options=options, on_error=on_error, reading=reading))
    present = [kind for kind in Scored if task in (None, kind) and any(map(kind.labels, dialogues))]
    if not present:
        wanted = task.value if task else "quadruples or summaries"
        raise DiaasqError(f"{path} has no {wanted} to score against. Name a labelled file.")
    if len(present) > 1:
        notice(f"{path} has quadruples and summaries. Scoring the first; --task summaries scores the second.")
    task = present[0]
    for dialogue in dialogues:
        if not task.labels(dialogue):
            on_error(RecordError(f"{path}: dialogue {dialogue.id} has no {task.value}. Label or remove it."))
    if task is Scored.quadruples:
        _note_unplaced(dialogues, path)
    return Gold(path, task, list(filter(task.labels, dialogues)))


def _by_id(dialogues: Sequence[Dialogue], path: Path) -> dict[str, Dialogue]:
    if repeated := [key for key, count in Counter(d.id for d in dialogues).items() if count > 1]:
        raise DiaasqError(f"{path} repeats ids ({_some(repeated)}). Give each dialogue an id of its own.")
    return {dialogue.id: dialogue for dialogue in dialogues}


def _note_unplaced(dialogues: Sequence[Dialogue], path: Path) -> None:
    if ids := [dialogue.id for dialogue in dialogues if dialogue.extra.get("unaligned")]:
        notice(
            f"{path} has labels that cannot be placed in the text, in {_some(ids)}. They count as wrong "
            "in micro, iden, heard, whole and triplet; the other metrics omit them. Give them offsets."
        )


def read_outputs(path: Path, gold: Gold) -> Outputs:
    """Match a predictions file to the gold dialogues by id, and report those on one side only."""
    wanted = _by_id(gold.dialogues, gold.path)
    found = _by_id(read_predictions(path, gold.dialogues), path)
    extra = [key for key in found if key not in wanted]
    if len(extra) == len(found):
        raise DiaasqError(
            f"{path} has none of the ids in {gold.path} ({_some(list(wanted), 3)}). "
            "Check that both are the same split."
        )
    matched = {key: found[key] for key in wanted if key in found and gold.task.labels(found[key])}
    if not matched:
        raise DiaasqError(f"{path} holds no {gold.task.value}, which are what {gold.path} is labelled with.")
    if gold.task is Scored.quadruples:
        _note_unplaced(list(matched.values()), path)
    elif several := [key for key, dialogue in matched.items() if len(dialogue.summaries) > 1]:
        raise DiaasqError(f"{path} has several summaries for {_some(several)}. A prediction has one.")
    missing = [key for key in wanted if key not in matched]
    if missing:
        notice(
            f"{path} is missing {len(missing)} of {len(wanted)} dialogues, scored as empty: {_some(missing)}."
        )
    if extra:
        notice(f"{path} has {len(extra)} extra, not in {gold.path} and not scored: {_some(extra)}.")
    return Outputs(
        str(path), [matched.get(key) or _unlabelled(d) for key, d in wanted.items()], missing, extra
    )


@dataclass(frozen=True)
class ModelSettings:
    """How to run a model."""

    device: str
    full_precision: bool
    language: str | None = None
    threshold: float | None = None
    knowledge: Path | None = None
    convention: Convention | None = None
    """Default: that of the labels."""

    def predictor(self, model: str | Path | None, gold: Gold) -> Predictor:
        """Open a model for the task. None is the bundled default."""
        if gold.task is Scored.summaries:
            if self.threshold is not None or self.language or self.convention:
                raise DiaasqError(
                    "--threshold, --lang and --convention apply to quadruples, not summaries. Leave them out."
                )
            from diaasq_cli.summarizer import Summarizer

            return Summarizer(
                model, knowledge=self.knowledge, device=self.device, full_precision=self.full_precision
            ).summarize_batch
        if self.knowledge is not None:
            raise DiaasqError("--knowledge applies to summaries, not quadruples. Leave it out.")
        from diaasq_cli.extraction.extractor import Extractor

        return Extractor(
            model,
            language=self.language,
            threshold=self.threshold,
            device=self.device,
            full_precision=self.full_precision,
            convention=self.convention or gold.convention,
        ).annotate_batch


def run_model(
    name: str,
    predict: Predictor,
    gold: Gold,
    on_error: OnError,
    advance: Callable[[int], None] = lambda _: None,
) -> Outputs:
    """Run a model on the dialogues without their labels. One that it refuses counts against it, as empty."""
    outputs = Outputs(name, [])
    for start in range(0, len(gold.dialogues), BATCH):
        batch = [_unlabelled(dialogue) for dialogue in gold.dialogues[start : start + BATCH]]
        for dialogue, result in zip(batch, predict(batch), strict=True):
            if isinstance(result, RecordError):
                on_error(RecordError(f"{gold.path}: {result} It is scored as empty."))
                outputs.missing.append(dialogue.id)
            outputs.dialogues.append(dialogue if isinstance(result, RecordError) else result)
        advance(len(batch))
    return outputs


def _raise(error: RecordError) -> None:
    raise error


def evaluate(
    gold: str | Path,
    model: str | Path | None = None,
    *,
    predictions: str | Path | None = None,
    options: ReadOptions | None = None,
    convention: Convention | None = None,
    device: str = "auto",
    full_precision: bool = False,
    on_error: OnError = _raise,
) -> "dict[str, Score]":
    """Each metric's precision, recall and F1, as `diaasq eval` gives them.

    `gold` is a labelled file, or a folder with a test file. With neither `model` nor `predictions`, the
    bundled model is scored. A record that cannot be scored raises an error, or goes to `on_error`.
    """
    if model and predictions:
        raise DiaasqError("Give a model or predictions to score, not both.")
    labelled = read_gold(Path(gold), None, None, options or ReadOptions(), on_error)
    if predictions:
        outputs = read_outputs(Path(predictions), labelled)
    else:
        predict = ModelSettings(device, full_precision, convention=convention).predictor(model, labelled)
        outputs = run_model(str(model), predict, labelled, on_error)
    return labelled.tally(outputs).scores()
