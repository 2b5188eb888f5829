"""Which complaints and praises rose or fell, by more than chance would explain."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diaasq_cli.names.keys import UNNAMED
from diaasq_cli.report.tables import Report
from diaasq_cli.report.times import periods

LEAST_SPEAKERS = 20
"""On each side of the date."""
LEAST_VOICES = 10
"""People with the complaint or praise, on both sides together. Rarer ones are not tested."""
LEAST_CHANGE = 0.03
"""A smaller change in the share of people is not worth a sentence, however sure it is."""
FALSE_ALARMS = 0.05
"""The chance that a report tells of any change where there is none."""


@dataclass(frozen=True)
class Change:
    """A view of a product's theme, or of the whole product, before a date and since."""

    product: int
    aspect: int | None
    sign: int
    date: str
    before: tuple[int, int]
    """How many people held the view, and how many judged the product."""
    since: tuple[int, int]

    @property
    def shift(self) -> float:
        """How far the share of people rose."""
        return self.since[0] / self.since[1] - self.before[0] / self.before[1]

    @property
    def chance(self) -> float:
        """The two-sided p-value of the test of two proportions, with Yates's correction."""
        share = (self.before[0] + self.since[0]) / (self.before[1] + self.since[1])
        scale = 1 / self.before[1] + 1 / self.since[1]
        excess = abs(self.shift) - scale / 2
        return math.erfc(excess / math.sqrt(2 * share * (1 - share) * scale)) if excess > 0 else 1.0


def _candidates(product: int, rows: pd.DataFrame) -> Iterator[Change]:
    """Each view before and since the period that best halves the product's opinions."""
    _, labels, period = periods(rows["time"])
    earlier = np.bincount(period).cumsum()
    first = int(np.abs(earlier - len(rows) / 2).argmin()) + 1
    rows = rows.assign(late=period >= first)
    before, since = (int(rows.loc[rows["late"] == late, "speaker"].nunique()) for late in (False, True))
    if min(before, since) < LEAST_SPEAKERS:
        return
    views = rows[rows["sign"] != 0]
    views = pd.concat([views.assign(aspect=UNNAMED), views[views["aspect"] != UNNAMED]])
    people = views.groupby(["aspect", "sign", "late"])["speaker"].nunique().unstack(fill_value=0)
    for (aspect, sign), early, late in people.reindex(columns=[False, True], fill_value=0).itertuples():
        if early + late >= LEAST_VOICES:
            theme = None if aspect == UNNAMED else int(aspect)
            yield Change(product, theme, int(sign), labels[first], (int(early), before), (int(late), since))


def find_changes(report: Report, products: Sequence[int]) -> list[Change] | None:
    """The changes that pass with Bonferroni's correction, largest first. None if nothing could be tested."""
    rows = report.mentions.rows[["product", "aspect", "sign", "speaker", "time"]]
    dated = rows[rows["time"].notna() & rows["product"].isin(products)]
    tested = [
        change for product, own in dated.groupby("product") for change in _candidates(int(product), own)
    ]
    passed = [
        change
        for change in tested
        if abs(change.shift) >= LEAST_CHANGE and change.chance < FALSE_ALARMS / len(tested)
    ]
    return sorted(passed, key=lambda change: -abs(change.shift)) if tested else None
