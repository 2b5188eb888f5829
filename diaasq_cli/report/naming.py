"""Give each opinion its product and its theme, from the user's own lists and from what can be worked out."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diaasq_cli.errors import DiaasqError, notice
from diaasq_cli.formats.fields import counted
from diaasq_cli.names.keys import UNNAMED, Groups, Names, aspect_key, group_names, product_key, tidy
from diaasq_cli.names.product_groups import join_products
from diaasq_cli.report.themes import Encode, Themes, find_themes

MENTIONED, OTHERS = "mentioned", "others"
OTHERS_LABEL = "(other products)"


@dataclass(frozen=True)
class Naming:
    """What the user said about names."""

    aliases: Mapping[str, Groups] = field(default_factory=dict)
    """For `product` and for `aspect`."""
    group: bool = False
    """Whether to join more than the spellings of one name."""
    encode: Encode | None = None
    listed: Groups = field(default_factory=dict)
    """The only products to report on, if any."""
    target_decides: bool = False
    """Whether a post's default target outweighs the product that an opinion names."""


def _counts(codes: pd.Series, size: int) -> list[int]:
    return list(np.bincount(codes[codes != UNNAMED], minlength=size).tolist())


def name_products(
    rows: pd.DataFrame, spellings: list[str], sightings: Mapping[str, Collection[int]], naming: Naming
) -> tuple[Names, dict[int, str]]:
    """Add the column `product`. Give the products, and those that are set aside."""
    counts = _counts(rows["product_spelling"], len(spellings))
    reviewed = np.setdiff1d(rows["reviewed"], UNNAMED)
    joined: dict[str, str] = {}
    if naming.group:
        listed = set(naming.listed).union(*naming.listed.values())
        joined = join_products(sightings, [spellings[index] for index in reviewed], listed)
        # A product goes by the user's name for it, or else by a common spelling that is also a full one.
        counts = [count * len(product_key(text)) for count, text in zip(counts, spellings, strict=True)]
        own = max(counts, default=0) + 1
        for index in reviewed:
            counts[index] += own
    names = group_names("product", spellings, counts, naming.aliases.get("product", {}), joined)
    if naming.listed:
        names = _keep_listed(names, naming.listed, joined)
    rows["product"] = names.groups[rows["product_spelling"]]
    if naming.listed:
        return names, {len(naming.listed): OTHERS}
    elsewhere = rows.loc[rows["reviewed"] == UNNAMED, "product"]
    mentioned = np.setdiff1d(rows["product"], np.r_[names.groups[reviewed], elsewhere, UNNAMED])
    return names, dict.fromkeys(mentioned.tolist(), MENTIONED)


def _keep_listed(names: Names, listed: Groups, joined: Mapping[str, str]) -> Names:
    """The listed products under the list's names, and after them one group for all the rest."""
    by_root = {joined[key]: code for key, code in names.codes.items() if key in joined}
    kept = np.full(len(names.labels) + 1, len(listed), dtype=np.int32)
    kept[UNNAMED] = UNNAMED
    codes = {product_key(OTHERS_LABEL): len(listed)}
    for code, (name, others) in enumerate(listed.items()):
        for key in map(product_key, (name, *others)):
            if (group := names.codes.get(key, by_root.get(joined.get(key, key)))) is not None:
                kept[group], codes[key] = code, code
    if absent := [name for code, name in enumerate(listed) if code not in kept]:
        notice(f"No opinion is about these of --products: {', '.join(absent)}.")
    codes |= {key: int(kept[group]) for key, group in names.codes.items() if kept[group] < len(listed)}
    return replace(names, labels=[*listed, OTHERS_LABEL], codes=codes, groups=kept[names.groups])


def _plain(text: str) -> str:
    plain = tidy(text).lower()
    return text if plain == text else plain  # most are, and need no second copy


def _themes(aspects: Counter[str], opinions: Counter[str], naming: Naming) -> tuple[Themes, str | None]:
    """The themes, and a sentence on what is in none for want of an encoder."""
    if not (naming.group and naming.encode and len(aspects) + len(opinions) > 1):
        return Themes(), None
    try:
        themes = find_themes(aspects, opinions, naming.encode)
    except DiaasqError as error:
        notice(str(error))
        return Themes(), (
            f"The sentence encoder could not be loaded, so {counted(len(aspects), 'aspect')} and "
            f"{counted(len(opinions), 'wording')} of opinions with no aspect are not grouped into themes."
        )
    rare = f"Rare wordings that were not grouped into themes: {themes.left_out:,}."
    return themes, rare if themes.left_out else None


def name_aspects(
    rows: pd.DataFrame, spellings: list[str], wordings: Sequence[str], naming: Naming
) -> tuple[Names, str | None]:
    """Add the columns `aspect` and `inferred`. Give the themes, and a sentence on what is left ungrouped."""
    aliases = naming.aliases.get("aspect", {})
    counts = _counts(rows["aspect_spelling"], len(spellings))
    bare = (rows["aspect_spelling"] == UNNAMED) & (rows["wording"] != UNNAMED) & naming.group
    # A comparison of several products is several opinions, but one use of its words.
    uses = rows.loc[bare, ["thread", "post", "wording"]].drop_duplicates()["wording"].value_counts()
    unplaced = [_plain(wordings[wording]) for wording in uses.index]
    aspects: Counter[str] = Counter()
    usual: dict[str, str] = {}
    keys = list(map(aspect_key, spellings))
    for count, spelling, key in sorted(zip(counts, spellings, keys, strict=True), reverse=True):
        aspects[usual.setdefault(key, _plain(spelling))] += count
    opinions: Counter[str] = Counter()
    for text, count in zip(unplaced, uses, strict=True):
        opinions[text] += count
    themes, ungrouped = _themes(aspects, opinions, naming)

    aliased = {aspect_key(alias) for name, others in aliases.items() for alias in (name, *others)}
    places = {spelling: index for index, spelling in enumerate(spellings)}
    guessed: NDArray[np.int32] = np.full(len(wordings) + 1, UNNAMED, dtype=np.int32)
    for wording, text in zip(uses.index, unplaced, strict=True):
        if theme := text if aliased and aspect_key(text) in aliased else themes.opinions.get(text):
            guessed[wording] = places.setdefault(theme, len(places))
    joined = {key: aspect_key(themes.aspects.get(text, text)) for key, text in usual.items()}
    if naming.group:  # a theme goes by its commonest words, however they are spelt
        totals = (aspects[usual[key]] for key in keys)
        counts = [total * len(rows) + count for total, count in zip(totals, counts, strict=True)]
    counts += [0] * (len(places) - len(spellings))
    names = group_names("aspect", list(places), counts, aliases, joined)
    named = rows["aspect_spelling"].to_numpy()
    rows["aspect"] = names.groups[np.where(named == UNNAMED, guessed[rows["wording"]], named)]
    rows["inferred"] = (named == UNNAMED) & (rows["aspect"] != UNNAMED)
    return names, ungrouped
