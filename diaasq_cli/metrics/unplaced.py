"""Labels that could not be placed in the text. Ignoring them would flatter the scores."""

from collections.abc import Sequence

from diaasq_cli.dialogue import ROLES, Dialogue


def unplaced(dialogue: Dialogue, roles: Sequence[str]) -> int:
    """How many of its rows have all of these roles and were set aside."""
    total = 0
    for entry in dialogue.extra.get("unaligned") or ():
        match entry:
            case {"field": "triplets", "label": list(row)}:
                total += all(-1 not in row[2 * at : 2 * at + 2] for at in map(ROLES.index, roles))
            case {"field": "quadruples", "label": dict(label)}:
                total += all(map(label.get, roles))
    return total
