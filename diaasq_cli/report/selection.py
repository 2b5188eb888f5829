"""Keep only the opinions that the user asked about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from diaasq_cli.errors import DiaasqError, notice
from diaasq_cli.names.keys import Names
from diaasq_cli.report.mentions import Mentions


@dataclass(frozen=True)
class Selection:
    """An opinion must pass each filter that is set, by matching any one of its names."""

    products: Sequence[str] = ()
    aspects: Sequence[str] = ()
    speakers: Sequence[str] = ()
    min_confidence: float = 0.0

    def describe(self) -> str:
        """The filters in words, or nothing if none is set."""
        named = {"product": self.products, "aspect": self.aspects, "speaker": self.speakers}
        parts = [f"{kind} {' or '.join(names)}" for kind, names in named.items() if names]
        if self.min_confidence:
            parts.append(f"confidence of {self.min_confidence:g} or more")
        return "; ".join(parts)


def _unknown(kind: str, name: str, known: Iterable[str], flag: str | None = None) -> DiaasqError:
    spelled = {other.casefold(): other for other in known}
    wanted = name.casefold()
    near = [other for other in spelled if wanted in other][:5] or get_close_matches(wanted, spelled)
    advice = f"Did you mean {' or '.join(repr(spelled[other]) for other in near)}?"
    return DiaasqError(
        f"no opinion in these results has the {kind} {name!r}. "
        + (advice if near else f"Check the name, or leave out --{flag or kind}.")
    )


def _group(names: Names, name: str, flag: str | None = None) -> int:
    if (code := names.find(name)) is None:
        raise _unknown(names.kind, name, names.labels, flag)
    return code


def _people(speakers: Sequence[str | None], name: str) -> list[int]:
    """Those with this name, or if there are none, with this name in another letter case."""
    found = [code for code, other in enumerate(speakers) if other and other.casefold() == name.casefold()]
    if not found:
        raise _unknown("speaker", name, filter(None, speakers))
    return [code for code in found if speakers[code] == name] or found


def select(mentions: Mentions, selection: Selection) -> Mentions:
    """Apply the filters. A name matches in any spelling, and one that the results lack is an error."""
    rows = mentions.rows
    wanted = {
        "product": [_group(mentions.products, name) for name in selection.products],
        "aspect": [_group(mentions.aspects, name) for name in selection.aspects],
        "speaker": [code for name in selection.speakers for code in _people(mentions.speakers, name)],
    }
    for column, codes in wanted.items():
        if codes:
            rows = rows[rows[column].isin(codes)]
    if selection.min_confidence:
        if unscored := int(rows["confidence"].isna().sum()):
            notice(f"Opinions with no confidence, as in labels, pass --min-confidence ({unscored:,}).")
        rows = rows[~(rows["confidence"] < selection.min_confidence)]
    return replace(mentions, rows=rows)


def compared_products(mentions: Mentions, names: Sequence[str]) -> list[int]:
    """The codes of the products to compare, each of which must be another."""
    codes: dict[int, str] = {}
    for name in names:
        if (code := _group(mentions.products, name, "compare")) in codes:
            raise DiaasqError(
                f"--compare has {codes[code]!r} and {name!r}, which count as one product. Choose another, or "
                "keep them apart with --aliases or --no-group."
            )
        codes[code] = name
    return list(codes)
