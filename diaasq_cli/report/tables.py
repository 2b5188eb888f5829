"""The counts: by product, by aspect and by both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from diaasq_cli.names.keys import UNNAMED, Names, tidy
from diaasq_cli.report.mentions import Mentions

COUNTS = ("mentions", "speakers", "pos", "neg", "other", "net", "speaker_net", "thin")


def tally(rows: pd.DataFrame, keys: Sequence[str], min_speakers: int) -> pd.DataFrame:
    """`keys` and `COUNTS` for each group of mentions, the most mentioned first.

    `net` is positive less negative mentions, in percent of all. `speaker_net` is the mean of each speaker's
    own net, so that everyone weighs the same. `thin` marks fewer than `min_speakers` speakers.
    """
    columns = [*keys, "speaker"]
    votes = rows[columns].assign(mentions=1, pos=rows["sign"] > 0, neg=rows["sign"] < 0)
    people = votes.groupby(columns, sort=False).sum()
    people = people.assign(speakers=1, speaker_net=(people["pos"] - people["neg"]) / people["mentions"])
    table = people.groupby(level=list(keys)).sum()
    table = table.assign(
        other=table["mentions"] - table["pos"] - table["neg"],
        net=(100 * (table["pos"] - table["neg"]) / table["mentions"]).round(1) + 0.0,  # never -0.0
        speaker_net=(100 * table["speaker_net"] / table["speakers"]).round(1) + 0.0,
        thin=table["speakers"] < min_speakers,
    )
    ranked = table.sort_values(["mentions", "speakers"], ascending=False, kind="stable")
    return ranked[list(COUNTS)].reset_index()


@dataclass(frozen=True)
class Report:
    """The tables for some mentions, each worked out when first asked for."""

    mentions: Mentions
    min_speakers: int

    def tally(self, *keys: str) -> pd.DataFrame:
        """The counts by these columns of the mentions."""
        return tally(self.mentions.rows, keys, self.min_speakers)

    @cached_property
    def total(self) -> pd.DataFrame:
        """One row for everything, or none if there are no mentions."""
        return tally(self.mentions.rows[["speaker", "sign"]].assign(total=0), ["total"], self.min_speakers)

    @cached_property
    def threads(self) -> int:
        """How many threads the mentions come from."""
        return int(self.mentions.rows["thread"].nunique())

    @cached_property
    def products(self) -> pd.DataFrame:
        """A row a product. Those that are set aside come later, and opinions with none last."""
        table = self.tally("product").sort_values("product", key=self._set_aside, kind="stable")
        return _unnamed_last(table, "product")

    def _set_aside(self, products: pd.Series) -> pd.Series:
        return products.isin(self.mentions.aside)

    @cached_property
    def aspects(self) -> pd.DataFrame:
        """A row an aspect. Opinions with none come last."""
        return _unnamed_last(self.tally("aspect"), "aspect")

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row for each product and aspect that were mentioned together."""
        return self.tally("product", "aspect")

    def extremes(self, sign: int, count: int) -> pd.DataFrame:
        """The most praised (1) or criticised (-1) cells: those where speakers of that view lead by most."""
        cells = self.cells[self.cells["aspect"] != UNNAMED]
        cells = cells[~self._set_aside(cells["product"])]
        cells = cells.assign(lead=(sign * cells["speakers"] * cells["speaker_net"] / 100).round(1))
        ranked = cells[cells["lead"] > 0].sort_values(
            ["thin", "lead"], ascending=[True, False], kind="stable"
        )
        return ranked.head(count)

    def spellings(self, names: Names) -> dict[int, dict[str, int]]:
        """For each name that stands for other spellings, their mentions. The most mentioned come first."""
        used = self.mentions.rows[f"{names.kind}_spelling"].value_counts().drop(UNNAMED, errors="ignore")
        groups: dict[int, dict[str, int]] = {}
        for spelling, count in used.items():
            groups.setdefault(int(names.groups[spelling]), {})[names.spellings[spelling]] = count
        merged = [(code, own) for code, own in groups.items() if list(map(tidy, own)) != [names.label(code)]]
        return dict(sorted(merged, key=lambda item: -sum(item[1].values())))

    @cached_property
    def inferred(self) -> dict[int, dict[str, int]]:
        """For each theme, the wordings of the opinions that were put under it, with their mentions."""
        rows = self.mentions.rows
        themes: dict[int, dict[str, int]] = {}
        for (code, wording), count in (
            rows.loc[rows["inferred"], ["aspect", "wording"]].value_counts().items()
        ):
            themes.setdefault(int(code), {})[self.mentions.wordings[wording]] = count
        return dict(sorted(themes.items(), key=lambda item: -sum(item[1].values())))


def _unnamed_last(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return table.sort_values(column, key=lambda codes: codes == UNNAMED, kind="stable")
