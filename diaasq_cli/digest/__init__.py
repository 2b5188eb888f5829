"""What a thread concluded, written from its quadruples and its reply tree.

`verdicts` keeps the opinions that are safe to state, and `products` says what each may be credited to.
`compose` turns them into statements, between the opening and the outcome from `framing`. `passages` cuts the
quotations, and `wording` has every other word. `routing` tells which dialogues a digest suits.
"""

from diaasq_cli.digest.compose import digest
from diaasq_cli.digest.routing import suits
from diaasq_cli.digest.statements import Digest, Statement

VERSION = 1
"""Raise it when the same quadruples would give another text, so that no run resumes across the change."""

__all__ = ["VERSION", "Digest", "Statement", "digest", "suits"]
