"""The systems that the two papers compare, with their published scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from diaasq_cli.config import TaskName
from diaasq_cli.extraction.recipe import SMALL_ENCODER

METRICS: dict[TaskName, tuple[str, ...]] = {
    "quadruples": ("micro", "iden", "intra", "inter"),
    "summaries": ("rouge1", "rouge2", "rougeL"),
}


@dataclass(frozen=True)
class System:
    """A preset, or a summariser that needs no training."""

    task: TaskName
    name: str
    published: float | None = None
    """In the task's first metric, on the test split."""
    settings: Mapping[str, object] = field(default_factory=dict)
    """Where the benchmark differs from the preset."""

    @property
    def key(self) -> str:
        return f"{self.task}/{self.name}"


_SMALL = {"encoder": SMALL_ENCODER}
_SHORT_RUN = {"batch_size": 32, "learning_rate": 3e-3, "dropout": 0.2}
"""What the recurrent abstractive baselines train with. D-HGN's own settings are for 30 epochs."""
PAPER = System("quadruples", "paper", 38.32, {**_SMALL, "graph_width": 384, "encoder_learning_rate": 1e-4})
SYSTEMS = (
    System("quadruples", "default", None, {**_SMALL, "encoder_learning_rate": 1e-3}),
    PAPER,
    System("quadruples", "mvqpn", 33.31, _SMALL),
    System("quadruples", "span-aste", 26.99, _SMALL),
    System("quadruples", "paraphrase", 24.54),
    System("quadruples", "spert", 13.07, _SMALL),
    System("quadruples", "extract-classify", 11.59, _SMALL),
    System("summaries", "default", None, _SHORT_RUN),
    System("summaries", "paper", 42.03),
    # The paper's text puts D-RGCN 0.67 below D-HGN, and HRED 0.97 below that.
    System("summaries", "d-rgcn", 41.36, _SHORT_RUN),
    System("summaries", "d-gcn", None, _SHORT_RUN),
    System("summaries", "d-gat", None, _SHORT_RUN),
    System("summaries", "abs-rl-enhance"),
    System("summaries", "abs-rl"),
    System("summaries", "hred", 40.39),
    System("summaries", "pgn"),
    System("summaries", "transformer"),
    System("summaries", "summarunner"),
    System("summaries", "longest-3"),
    System("summaries", "textrank"),
)
