"""Give a dialogue's speakers other names: at random in training, and where a model cannot spell their own."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from random import Random

from diaasq_cli.dialogue import Dialogue
from diaasq_cli.summarization.method import speaker_name

_NAMES = (
    "Alex", "Sam", "Robin", "Casey", "Jamie", "Morgan", "Taylor", "Jordan", "Riley", "Quinn", "Avery",
    "Drew", "Blake", "Cameron", "Charlie", "Dana", "Jesse", "Kelly", "Lee", "Logan", "Parker", "Reese",
    "Rowan", "Sasha", "Shannon", "Terry", "Noor", "Kiran", "Yuki", "Ari", "Wei", "Femi", "Andrea",
    "Dominique", "Emerson", "Frankie", "Harper", "Hayden", "Jules", "Kai", "Leslie", "Marion", "Nico", "Pat",
    "Remy", "Sidney", "Toni", "Val",
)  # fmt: skip
"""None of them tells a pronoun."""
_WORDS = (
    "blue", "red", "tiny", "lazy", "quiet", "happy", "dark", "iron", "lucky", "rusty", "cosmic", "urban",
    "fox", "owl", "cat", "wolf", "panda", "otter", "river", "cloud", "stone", "pixel", "coffee", "noodle",
    "maple", "rocket", "ninja", "gamer", "runner", "dad", "nomad", "wizard", "pilot", "baker",
)  # fmt: skip
_TRADES = (
    "Air", "Airlines", "Rail", "Bank", "Mobile", "Telecom", "Energy", "Hotels", "Foods", "Post", "Music",
    "Games", "Cars", "Store",
)  # fmt: skip
_CUSTOMERS = ("Customer", "customer", "User", "user", "Caller", "Client", "Guest")
_AGENTS = (
    "Support", "support", "Agent", "agent", "Assistant", "assistant", "Helpdesk", "Operator", "Advisor",
)  # fmt: skip
_NUMBERED = re.compile(r"u\d+")
_PRONOUN = re.compile(r"\b(he|she|him|his|her|hers)\b", re.IGNORECASE)


def renaming(names: Mapping[str, str]) -> Callable[[str], str]:
    """A function that replaces these names, as whole words, all at once."""
    if not names:
        return lambda text: text
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)")
    return lambda text: pattern.sub(lambda found: names[found[0]], text)


def renamed(dialogue: Dialogue, names: Mapping[str, str]) -> Dialogue:
    """With other names for some speakers, in the posts and summaries too, unless a name is only marks."""
    if not names:
        return dialogue
    rename = renaming({old: new for old, new in names.items() if any(map(str.isalnum, old))})
    posts = (
        replace(post, text=rename(post.text), speaker=names.get(speaker_name(post), post.speaker))
        for post in dialogue.utterances
    )
    summaries = tuple(map(rename, dialogue.summaries))
    return Dialogue(dialogue.id, tuple(posts), summaries=summaries)


def stand_ins(names: Sequence[str], dialogue: Dialogue) -> dict[str, str]:
    """A plain name for each of these that the dialogue does not hold already."""
    if not names:
        return {}
    text = " ".join(f"{speaker_name(post)} {post.text}" for post in dialogue.utterances).lower()
    taken = set(re.findall(r"\w+", text))
    plain = chain(_NAMES, (f"user{number}" for number in count(1)))
    return dict(zip(names, (name for name in plain if name.lower() not in taken), strict=False))


def _handle(random: Random) -> str:
    first, second = random.choice(_WORDS + _NAMES).lower(), random.choice(_WORDS)
    number = random.choice(["", "", str(random.randrange(100))])
    return random.choice([f"{first}_{second}", first + second, first.title() + second.title()]) + number


def _company(random: Random) -> str:
    brand, trade = random.choice(_WORDS).title(), random.choice(_TRADES)
    desk = random.choice(["Support", "Help", "Cares", "Assist"])
    return random.choice(
        [brand + trade, f"{brand} {trade}", brand + desk, f"Ask{brand}", random.choice(_AGENTS)]
    )


def recast(dialogue: Dialogue, share: float, random: Random) -> Dialogue:
    """With this chance, the speakers become names, handles or numbers, and a help desk becomes a company.

    Speakers numbered u1, u2 are placeholders, and nearly always change. A name stays if the summary has a
    pronoun that may rest on it, or a part of the name alone.
    """
    names = list(dict.fromkeys(map(speaker_name, dialogue.utterances)))
    if any(map(_NUMBERED.fullmatch, names)):
        share = max(share, 0.85) if share else 0
    elif any(" " in name for name in names) or any(map(_PRONOUN.search, dialogue.summaries)):
        share = 0
    if random.random() >= share:
        return dialogue
    served = any(name in _AGENTS for name in names)
    people: list[Callable[[], str]] = [
        lambda: random.choice(_NAMES),
        lambda: _handle(random),
        lambda: _handle(random),
        lambda: str(random.randrange(10, 10 ** random.randint(3, 6))),
    ]
    person = random.choice(people + [lambda: random.choice(_CUSTOMERS)] * (served and len(names) == 2))
    new: dict[str, str] = {}
    for name in names:
        drawn = _company(random) if name in _AGENTS else person()
        new[name] = _handle(random) + str(len(new)) if drawn in new.values() else drawn
    return renamed(dialogue, new)
