"""Fit a model's decoding on validation data and score it, each convention by its own measures."""

from collections.abc import Sequence
from statistics import mean

from diaasq_cli.dialogue import CONVENTIONS, Convention, Dialogue
from diaasq_cli.extraction.data.windows import Window
from diaasq_cli.extraction.decoding.calibration import fit_decoding
from diaasq_cli.extraction.decoding.pool import Decoding, Pool
from diaasq_cli.extraction.document import Findings
from diaasq_cli.metrics import quadruples
from diaasq_cli.training.job import Validation

_BENCHMARK = ("micro", "iden", "intra", "inter", "target", "aspect", "opinion")
_SHOWN: dict[Convention, tuple[str, ...]] = {
    "rules": ("whole", "heard"),
    "diaasq": _BENCHMARK,
    "triplets": ("triplet",),
}


def pooled(dialogues: Sequence[Dialogue], windows: Sequence[Window], found: Sequence[Findings]) -> list[Pool]:
    """Each dialogue's candidates, from those of its windows."""
    pools = {id(dialogue): Pool(dialogue) for dialogue in dialogues}
    for window, findings in zip(windows, found, strict=True):
        pools[id(window.dialogue)].add(window, findings)
    return list(pools.values())


def validation(pools: Sequence[Pool], *, anchored: bool) -> Validation:
    """The first dialogue's convention is the model's own. With several, their mean chooses the epoch."""
    own = pools[0].dialogue.convention
    decodings: dict[Convention, Decoding] = {}
    scores: dict[str, float] = {}
    rest: dict[str, float] = {}
    for convention in dict.fromkeys((own, *CONVENTIONS)):
        if group := [pool for pool in pools if pool.dialogue.convention == convention]:
            decoding = decodings[convention] = fit_decoding(group, convention, anchored=anchored)
            found = quadruples.score([p.dialogue for p in group], [p.annotations(decoding) for p in group])
            scores |= {name: found[name].f1 for name in _SHOWN[convention]}
            rest = rest or {name: found[name].f1 for name in _BENCHMARK}
    if len(decodings) > 1:
        scores = {
            "mean": mean(scores[quadruples.HEADLINES[convention]] for convention in decodings),
            **scores,
        }
    scores |= {name: value for name, value in rest.items() if name not in scores}
    decoding = decodings.pop(own).model_copy(update={"others": decodings if anchored else {}})
    return Validation(scores, {"threshold": decoding.triples.threshold, "decoding": decoding.model_dump()})
