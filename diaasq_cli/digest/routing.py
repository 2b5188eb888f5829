"""Whether a dialogue's point is its verdicts. The extractor finds stray opinions in any talk."""

from diaasq_cli.dialogue import Dialogue
from diaasq_cli.digest.framing import opener
from diaasq_cli.digest.products import Evidence
from diaasq_cli.digest.verdicts import person, verdicts

SHARE = 1 / 3
"""The share of a chat's posts that must judge a product."""


def _is_chat(dialogue: Dialogue) -> bool:
    """Whether a few people take turns. In a thread, replies branch or most people speak once."""
    posts = range(len(dialogue.utterances))
    people = len({person(dialogue, post) for post in posts})
    branches = any(len(replies) > 1 for replies in dialogue.tree.children)
    return people <= 2 or (not branches and people <= 8 and len(posts) >= 1.25 * people)


def suits(dialogue: Dialogue) -> bool:
    """Whether a digest would tell what a dialogue with quadruples is about."""
    found = verdicts(dialogue)
    sure = [one for one in found if one.sure]
    posts = len(dialogue.utterances)
    if len({person(dialogue, post) for post in range(posts)}) == 1:
        return bool(sure)
    if _is_chat(dialogue):
        aimed = [one for one in sure if one.target]
        answered = any(one.evidence in (Evidence.ANSWER, Evidence.GIVEN) for one in aimed)
        voices = {one.person for one in aimed}
        return len({one.post for one in aimed}) >= SHARE * posts and (answered or len(voices) > 1)
    # New sentences about many speakers mix them up, so even a doubtful opinion in a reply is enough.
    root = opener(dialogue)
    return any(root is None or one.person != person(dialogue, root) for one in found)
