"""Lay a dialogue graph out as the words that the model reads and copies, as its recipe asks."""

from dataclasses import dataclass

from diaasq_cli.summarization.data import graph as types
from diaasq_cli.summarization.data.graph import Concept, DialogueGraph
from diaasq_cli.summarization.data.tokens import Cast, Token, tokenize
from diaasq_cli.summarization.recipe import WordRecipe

_BLANK = [Token("", "")]
"""Stands in for a node with no words, and stands between an utterance and its listeners."""


@dataclass(frozen=True)
class ModelInput:
    """The nodes in the order utterances, speakers, concepts, and their words end to end."""

    cast: Cast
    texts: tuple[str, ...]
    """The utterances as they were written."""
    concepts: tuple[Concept, ...]
    tokens: list[Token]
    sizes: list[int]
    """Words in each node."""
    kinds: list[int]
    """Each node's type."""
    edges: list[tuple[int, int, int]]
    """Source node, destination node and type."""

    @classmethod
    def of(cls, graph: DialogueGraph, recipe: WordRecipe) -> "ModelInput":
        """Without speaker nodes each utterance starts with its speaker's name, as in the paper's ablation."""
        cast, layout = Cast(graph.speakers), recipe.layout
        speakers = [[token] for token in cast.tokens] if layout.speakers else []
        concepts = graph.concepts if layout.concepts else ()
        named = layout.joined or not speakers
        posts = [
            [cast.tokens[speaker]] * named + cast.read(text)
            for speaker, text in zip(graph.speaker_of, graph.texts, strict=True)
        ]
        if layout.listeners:
            for words, speaker in zip(posts, graph.speaker_of, strict=True):
                words += _BLANK + [name for name in cast.tokens if name.speaker != speaker]
        nodes = [words or _BLANK for words in (*posts, *speakers, *(tokenize(name) for name, _ in concepts))]
        edges = []
        for post, speaker in enumerate(graph.speaker_of if speakers else ()):
            node = len(posts) + speaker
            edges += [(node, post, types.SPEAK_BY), (post, node, types.REV_SPEAK_BY)]
        for node, concept in enumerate(concepts, len(posts) + len(speakers)):
            for post in concept.utterances:
                edges += [(node, post, types.KNOW_BY), (post, node, types.REV_KNOW_BY)]
        kinds = [types.UTTERANCE] * len(posts) + [types.SPEAKER] * len(speakers)
        kinds += [types.KNOWLEDGE] * len(concepts)
        tokens = [token for words in nodes for token in words]
        return cls(cast, graph.texts, concepts, tokens, [len(words) for words in nodes], kinds, edges)

    def utterance(self, post: int) -> "ModelInput":
        """One utterance as a source of its own."""
        start, size = sum(self.sizes[:post]), self.sizes[post]
        words = self.tokens[start : start + size]
        return ModelInput(self.cast, (self.texts[post],), (), words, [size], [types.UTTERANCE], [])

    @property
    def utterances(self) -> int:
        """How many utterance nodes there are."""
        return self.kinds.count(types.UTTERANCE)

    @property
    def spoken(self) -> int:
        """How many of the tokens belong to utterances."""
        return sum(self.sizes[: self.utterances])
