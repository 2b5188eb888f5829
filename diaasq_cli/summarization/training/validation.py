"""The scores that choose between a summariser's epochs."""

from collections.abc import Sequence

from diaasq_cli.dialogue import Dialogue
from diaasq_cli.metrics import rouge


def validation_scores(gold: Sequence[Dialogue], predicted: Sequence[Dialogue]) -> dict[str, float]:
    """ROUGE F1, led by the mean of ROUGE-1, ROUGE-2 and ROUGE-L, which decides between models."""
    scores = {name: score.f1 for name, score in rouge.score(gold, predicted).items()}
    return {"rouge_mean": (scores["rouge1"] + scores["rouge2"] + scores["rougeL"]) / 3, **scores}
