"""A t-SNE plot of the node states after the last graph layer, by node type: a panel for each model.

    python -m benchmarks.node_states SAMSUM/test.json runs/d-hgn runs/d-gat runs/d-gcn --out nodes.png

Models with the same graphs are shown the same nodes. Each panel gives the types' silhouette, from -1 (mixed
up) to 1 (apart), measured on the states themselves. It needs the extra: pip install -e '.[plot]'
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score

from diaasq_cli import DiaasqError, Dialogue, read_dialogues, storage
from diaasq_cli.architectures import ARCHITECTURES, of_recipe
from diaasq_cli.model_folder import ModelFolder
from diaasq_cli.summarization.data.graph import KNOWLEDGE, SPEAKER, UTTERANCE
from diaasq_cli.summarization.decoding.generation import batches
from diaasq_cli.summarization.decoding.loaded import PART_TURNS, PART_WORDS, LoadedSummarizer
from diaasq_cli.summarization.method import Options, divide

LAYERS = {"hgt": "D-HGN", "gat": "D-GAT", "gcn": "D-GCN", "rgcn": "D-RGCN"}
STYLES = {
    SPEAKER: {"label": "speaker", "color": "#d55e00", "marker": "^"},
    UTTERANCE: {"label": "utterance", "color": "#0072b2", "marker": "o"},
    KNOWLEDGE: {"label": "knowledge", "color": "#009e73", "marker": "s"},
}
FEWEST_NODES = 10


def graph_model(name: str) -> LoadedSummarizer:
    """A model that has a graph layer."""
    folder = ModelFolder.open(name, "summaries")
    if of_recipe("summaries", folder.config.recipe) is not ARCHITECTURES["d-hgn"]:
        raise DiaasqError(f"{name} is not a d-hgn, d-gat, d-gcn or d-rgcn model. Name one of those.")
    return LoadedSummarizer(folder, Options())


@torch.inference_mode()
def node_states(model: LoadedSummarizer, dialogues: Sequence[Dialogue]) -> tuple[np.ndarray, np.ndarray]:
    """Every node's state and type, with the dialogues read as `summarize` reads them."""
    parts = [part.dialogue for own in dialogues for part in divide(own, turns=PART_TURNS, words=PART_WORDS)]
    if not parts:
        raise DiaasqError("The dialogues have no text. Name a file that has some.")
    sources, network, states = model.sources(parts), model.network, {}
    for indices, batch in batches(network, model.vocabulary, sources):
        _, nodes, _ = network.read_graph(network.embed(batch), batch)
        states.update(
            zip(indices, nodes.cpu().split([len(sources[at].kinds) for at in indices]), strict=True)
        )
    kinds = np.array([kind for source in sources for kind in source.kinds])
    return torch.cat([states[at] for at in range(len(sources))]).numpy(), kinds


def sample(kinds: np.ndarray, most: int, seed: int) -> np.ndarray:
    """The places of up to `most` nodes of each type."""
    random = np.random.default_rng(seed)
    return np.concatenate([random.permutation(np.flatnonzero(kinds == kind))[:most] for kind in STYLES])


def draw(panel: Axes, states: np.ndarray, kinds: np.ndarray, seed: int) -> None:
    """Scatter the states in two dimensions."""
    points = TSNE(perplexity=min(30, len(states) / 4), random_state=seed).fit_transform(states)
    for kind in np.unique(kinds):
        panel.scatter(*points[kinds == kind].T, s=8, alpha=0.6, linewidths=0, **STYLES[kind])
    panel.set(xticks=[], yticks=[])


def main(argv: Sequence[str] | None = None) -> Figure:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--out", type=Path, default=Path("nodes.png"), help="a .png, .svg or .pdf file")
    parser.add_argument("--nodes", type=int, default=700, help="of each type, drawn at random (default: 700)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    if args.out.suffix not in (".png", ".svg", ".pdf"):
        parser.error("--out must end in .png, .svg or .pdf")
    if args.nodes < FEWEST_NODES:
        parser.error(f"--nodes must be {FEWEST_NODES} or more")
    models, dialogues = list(map(graph_model, args.models)), list(read_dialogues(args.dialogues))
    figure = Figure(figsize=(4 * len(models), 4.6), layout="constrained")
    for model, panel in zip(models, figure.subplots(1, len(models), squeeze=False)[0], strict=True):
        states, kinds = node_states(model, dialogues)
        shown = sample(kinds, args.nodes, args.seed)
        if len(shown) < FEWEST_NODES or len(set(kinds)) < 2:
            raise DiaasqError(f"{model.folder.name} finds under {FEWEST_NODES} nodes, or one type of node.")
        draw(panel, states[shown], kinds[shown], args.seed)
        title = (
            f"{LAYERS[model.recipe.graph]}, silhouette {silhouette_score(states[shown], kinds[shown]):.2f}"
        )
        panel.set_title(title)
        print(f"{model.folder.name}: {title}, {len(shown):,} of {len(kinds):,} nodes", flush=True)
    marks = {mark.get_label(): mark for panel in figure.axes for mark in panel.collections}
    figure.legend(handles=marks.values(), loc="outside lower center", ncols=3, markerscale=3, frameon=False)
    with storage.atomic_path(args.out) as scratch:
        figure.savefig(scratch, format=args.out.suffix[1:], dpi=110)
    print(f"Wrote {args.out}")
    return figure


if __name__ == "__main__":
    try:
        main()
    except DiaasqError as error:
        sys.exit(str(error))
