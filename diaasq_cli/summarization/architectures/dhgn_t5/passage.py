"""A dialogue as T5 reads it: its pieces, the graph over them, and the way back to text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tokenizers import Tokenizer

from diaasq_cli.dialogue import Dialogue
from diaasq_cli.summarization.architectures.dhgn_t5.recipe import AdapterRecipe
from diaasq_cli.summarization.data import graph as types
from diaasq_cli.summarization.data.condensing import condense
from diaasq_cli.summarization.data.graph import Concept, DialogueGraph
from diaasq_cli.summarization.data.speakers import renamed, renaming, stand_ins
from diaasq_cli.summarization.method import speaker_name

ANSWERED_BY, REV_ANSWERED_BY = range(len(types.EDGE_TYPES), len(types.EDGE_TYPES) + 2)
RELATIONS = REV_ANSWERED_BY + 1
NO_NODE = -1
_NAME_PIECES = 8
"""A longer name is seldom copied without a slip."""
_PLAIN = str.maketrans("‘’“”`", "''\"\"'")
_SPECIAL = re.compile("<(?=/s>|pad>|extra_id_)")
_SENTENCE = re.compile(r"(?<=[.!?]) ")


@dataclass(frozen=True)
class Passage:
    """Its nodes are in the order utterances, speakers, concepts."""

    pieces: list[int]
    nodes: list[int]
    """The node of each piece: its utterance, or its speaker for a name that heads one."""
    concepts: list[list[int]]
    """The pieces of each concept's name."""
    kinds: list[int]
    edges: list[tuple[int, int, int]]


class Shown(NamedTuple):
    """What T5 is shown of a dialogue."""

    dialogue: Dialogue
    origins: tuple[int, ...]
    """The index in the user's dialogue of each utterance."""
    names: dict[str, str]
    """The real name behind each stand-in."""
    whole: bool


class Reader:
    """Turns dialogues into passages, and pieces into summaries."""

    def __init__(self, tokenizer: Tokenizer, recipe: AdapterRecipe) -> None:
        self.tokenizer, self.recipe = tokenizer, recipe
        self._ending = tokenizer.encode("").ids
        self.unwritable = [
            index
            for index, token in tokenizer.get_added_tokens_decoder().items()
            if token.special and index not in self._ending
        ]
        """Padding, the unknown piece and the sentinels."""

    def _bare(self, text: str) -> list[int]:
        return self.tokenizer.encode(_readable(text), add_special_tokens=False).ids

    def target(self, summary: str) -> list[int]:
        """A reference's pieces, with the end mark and without those that cannot be written."""
        return [p for p in self.tokenizer.encode(_readable(summary)).ids if p not in self.unwritable]

    def _copyable(self, name: str) -> bool:
        pieces = self._bare(name)
        return len(pieces) <= _NAME_PIECES and self.tokenizer.decode(pieces) == name

    def shown(self, dialogue: Dialogue) -> Shown:
        """What fits of a dialogue, with stand-ins for the names that T5 cannot spell."""
        room = self.recipe.most_pieces - len(self.tokenizer.encode(self.recipe.prompt))

        def size(name: str, text: str) -> int:
            return min(len(self._bare(name)), _NAME_PIECES) + 1 + len(self._bare(text))

        part = condense(dialogue, size, room)
        names = dict.fromkeys(map(speaker_name, part.dialogue.utterances))
        aliases = stand_ins([name for name in names if not self._copyable(name)], part.dialogue)
        real = {new: old for old, new in aliases.items()}
        return Shown(renamed(part.dialogue, aliases), part.origins, real, whole=part.dialogue is dialogue)

    def passage(self, dialogue: Dialogue, concepts: Sequence[Concept]) -> Passage:
        """A `Name: text` line for each utterance, within the prompt."""
        graph = DialogueGraph.of(dialogue, concepts if self.recipe.uses_knowledge else ())
        text, _, closing = self.recipe.prompt.partition("{}")
        posts, text = len(graph.texts), text.rstrip()
        starts, owners, edges = [0], [NO_NODE], []
        for post, speaker in enumerate(graph.speaker_of):
            for node, words in ((posts + speaker, f"{graph.speakers[speaker]}:"), (post, graph.texts[post])):
                starts.append(len(text))
                owners.append(node)
                text += f" {_readable(words)}".rstrip()
            edges += [(posts + speaker, post, types.SPEAK_BY), (post, posts + speaker, types.REV_SPEAK_BY)]
            parent = dialogue.utterances[post].reply_to
            if parent is not None and "replies" not in self.recipe.without:
                edges += [(parent, post, ANSWERED_BY), (post, parent, REV_ANSWERED_BY)]
        for node, concept in enumerate(graph.concepts, posts + len(graph.speakers)):
            for post in concept.utterances:
                edges += [(node, post, types.KNOW_BY), (post, node, types.REV_KNOW_BY)]
        starts.append(len(text))
        owners.append(NO_NODE)
        encoding = self.tokenizer.encode(text + closing)
        return Passage(
            encoding.ids,
            [owners[bisect_right(starts, end - 1) - 1] if end else NO_NODE for _, end in encoding.offsets],
            [self._bare(concept.name) or self.unwritable[:1] for concept in graph.concepts],
            [types.UTTERANCE] * posts
            + [types.SPEAKER] * len(graph.speakers)
            + [types.KNOWLEDGE] * len(graph.concepts),
            edges,
        )

    def summary(self, pieces: Sequence[int], names: dict[str, str]) -> str:
        """The text, with the real names, each sentence once, and no stump where the length ran out."""
        sentences = _SENTENCE.split(" ".join(self.tokenizer.decode(list(pieces)).split()))
        if len(sentences) > 1 and pieces[-1] not in self._ending:
            sentences.pop()
        return renaming(names)(" ".join(dict.fromkeys(sentences)))


def _readable(text: str) -> str:
    """A post that spells out the end mark or a sentinel is text like any other."""
    return " ".join(_SPECIAL.sub("< ", text.encode(errors="replace").decode().translate(_PLAIN)).split())
