"""The heterogeneous dialogue graph: speakers, utterances and concepts (D-HGN, section 2)."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from pathlib import Path
from typing import Any, NamedTuple

from diaasq_cli import storage, syntax
from diaasq_cli.dialogue import Dialogue
from diaasq_cli.errors import notice_once
from diaasq_cli.graph_cache import GraphCache
from diaasq_cli.knowledge import KnowledgeIndex
from diaasq_cli.model_folder import BUNDLED, ModelFolder
from diaasq_cli.summarization.method import speaker_name
from diaasq_cli.words import split_words

NODE_TYPES = SPEAKER, UTTERANCE, KNOWLEDGE = range(3)
EDGE_TYPES = SPEAK_BY, KNOW_BY, REV_SPEAK_BY, REV_KNOW_BY = range(4)
CONTENT_TAGS = frozenset({"NOUN", "VERB", "ADJ", "ADV"})
OWN_KNOWLEDGE = "knowledge.sqlite"
"""The index in the folder of a model that was not trained with the bundled one."""


def default_knowledge() -> Path:
    """The compact ConceptNet index in the package."""
    return BUNDLED / "conceptnet" / "index.sqlite"


def model_knowledge(folder: ModelFolder, chosen: Path | None, *, used: bool) -> KnowledgeIndex | None:
    """The user's index, or the model's own, or the bundled one. None for a model that has no concepts."""
    own = folder.path / OWN_KNOWLEDGE
    if used:
        return KnowledgeIndex(chosen or (own if own.exists() else default_knowledge()))
    if chosen:
        notice_once(f"{folder.name} was trained without knowledge, so --knowledge has no effect on it.")
    return None


def lookup_identity(index: KnowledgeIndex | None) -> tuple[str, str | None] | None:
    """What decides a dialogue's concepts, for a fingerprint: the index and the tagger."""
    return (storage.file_digest(index.path), syntax.pipeline_version("en")) if index else None


def keep_knowledge(cache: GraphCache, folder: Path, *, used: bool) -> None:
    """Copy a cache's index into a model's folder, if the model uses it and it is not the bundled one."""
    bundled = storage.file_digest(default_knowledge())
    own = [s.path for s in cache.manifest.sources if s.split == "knowledge" and s.sha256 != bundled]
    if used and own and own[0].is_file():
        with storage.atomic_path(folder / OWN_KNOWLEDGE) as scratch:
            shutil.copyfile(own[0], scratch)
    else:
        (folder / OWN_KNOWLEDGE).unlink(missing_ok=True)


class Concept(NamedTuple):
    """A knowledge node and the utterances that it joins."""

    name: str
    utterances: tuple[int, ...]


@dataclass(frozen=True)
class DialogueGraph:
    """A dialogue's nodes. Speakers are in order of first appearance; `speaker_of` indexes them."""

    texts: tuple[str, ...]
    speakers: tuple[str, ...]
    speaker_of: tuple[int, ...]
    concepts: tuple[Concept, ...] = ()

    @classmethod
    def of(cls, dialogue: Dialogue, concepts: Iterable[Concept] = ()) -> "DialogueGraph":
        """The speaker-utterance graph (section 2.3), joined with the given concepts (section 2.4)."""
        names = [speaker_name(post) for post in dialogue.utterances]
        ranks = {name: rank for rank, name in enumerate(dict.fromkeys(names))}
        texts = tuple(post.text for post in dialogue.utterances)
        return cls(texts, tuple(ranks), tuple(ranks[name] for name in names), tuple(concepts))

    def to_dgl(self) -> Any:
        """A DGL heterograph with the paper's three node types and four edge types."""
        import torch

        from diaasq_cli.nn.message_passing import import_dgl

        def ends(pairs: list[tuple[int, int]]) -> tuple[torch.Tensor, ...]:
            return torch.tensor(pairs, dtype=torch.int32).view(-1, 2).T.contiguous().unbind()

        spoken = ends([(speaker, post) for post, speaker in enumerate(self.speaker_of)])
        known = ends([(rank, post) for rank, (_, posts) in enumerate(self.concepts) for post in posts])
        return import_dgl().heterograph(
            {
                ("speaker", "speak-by", "utterance"): spoken,
                ("knowledge", "know-by", "utterance"): known,
                ("utterance", "rev-speak-by", "speaker"): spoken[::-1],
                ("utterance", "rev-know-by", "knowledge"): known[::-1],
            },
            {"speaker": len(self.speakers), "utterance": len(self.texts), "knowledge": len(self.concepts)},
        )

    @classmethod
    def from_dgl(cls, dialogue: Dialogue, graph: Any, names: Sequence[str]) -> "DialogueGraph":
        """Undo `to_dgl`, given the knowledge nodes' names."""
        joined: list[list[int]] = [[] for _ in names]
        concepts, posts = graph.edges(etype="know-by")
        for concept, post in zip(concepts.tolist(), posts.tolist(), strict=True):
            joined[concept].append(post)
        return cls.of(dialogue, map(Concept, names, map(tuple, joined)))


def content_words(texts: Iterable[str]) -> Iterator[set[str]]:
    """Each text's nouns, verbs, adjectives and adverbs as lemmas; with no pipeline, its non-stop words."""
    if syntax.pipeline_version("en"):
        plain = (text.encode(errors="replace").decode().replace("’", "'") for text in texts)
        for tokens in syntax.tag_english(plain):
            yield {token.lemma.lower() for token in tokens if token.pos in CONTENT_TAGS}
        return
    notice_once(
        "spaCy's English pipeline is not installed, so every word that is not a stop word is looked up in "
        f"ConceptNet. To look up content words only, run: {syntax.install_command('en')}"
    )
    stop_words = syntax.english_stop_words()
    for text in texts:
        yield {word.text.lower() for word in split_words(text, "en") if word.text.isalpha()} - stop_words


def shared_concepts(words: Sequence[set[str]], index: KnowledgeIndex) -> list[Concept]:
    """The knowledge nodes for utterances with these content words (section 2.2).

    Two utterances are joined by the concept, one hop from both, with the highest average weight. A tie goes
    to the concept that more of the dialogue's words lead to. Equal concepts are one node.
    """
    reached: list[Mapping[str, float]] = []
    for own in words:
        weights: dict[str, float] = {}
        for word in own:
            found = index.neighbours(word)
            stronger = {name: weights[name] for name in found.keys() & weights if weights[name] > found[name]}
            weights.update(found)
            weights.update(stronger)
        reached.append(weights)
    support: Counter[str] = Counter()
    for word in set().union(*words):
        support.update(index.neighbours(word).keys())
    joined: dict[str, set[int]] = {}
    for (first, left), (second, right) in combinations(enumerate(reached), 2):
        if shared := left.keys() & right.keys():
            *_, best = max((left[name] + right[name], support[name], name) for name in shared)
            joined.setdefault(best, set()).update((first, second))
    return [Concept(name, tuple(sorted(posts))) for name, posts in joined.items()]


def build_graphs(dialogues: Sequence[Dialogue], index: KnowledgeIndex | None) -> Iterator[DialogueGraph]:
    """Each dialogue's graph, tagging their words in batches. With no index there are no concepts."""
    words = content_words(post.text for dialogue in dialogues for post in dialogue.utterances)
    for dialogue in dialogues:
        concepts = shared_concepts(list(islice(words, len(dialogue.utterances))), index) if index else []
        yield DialogueGraph.of(dialogue, concepts)
