import numpy as np
import pytest
from matplotlib.image import imread

from benchmarks import node_states
from diaasq_cli import DiaasqError, read_dialogues
from diaasq_cli.preprocessing import Corpus
from diaasq_cli.summarization.data.graph import SPEAKER, UTTERANCE


@pytest.fixture(scope="module")
def chats(sample_data):
    return sample_data / "summaries" / "train.jsonl"


@pytest.fixture(scope="module")
def cache(chats, tmp_path_factory):
    return Corpus.read(chats.parent).build(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def models(train, cache):
    return [str(train(cache, epochs=1, graph=graph)) for graph in ("hgt", "gat", "gcn")]


def test_each_model_has_a_panel_with_every_type_of_node(models, chats, tmp_path):
    figure = node_states.main([str(chats), *models, "--out", str(tmp_path / "nodes.png"), "--nodes", "12"])
    assert [panel.get_title().split(",")[0] for panel in figure.axes] == ["D-HGN", "D-GAT", "D-GCN"]
    for panel in figure.axes:
        counts = {marks.get_label(): len(marks.get_offsets()) for marks in panel.collections}
        assert counts == {"speaker": 12, "utterance": 12, "knowledge": 12}
    assert imread(tmp_path / "nodes.png").std() > 0


def test_the_states_are_the_graph_layer_s_and_keep_their_types_in_any_batch(models, chats):
    model, dialogues = node_states.graph_model(models[0]), list(read_dialogues(chats))
    together = node_states.node_states(model, dialogues)
    outputs = []
    model.network.graph_layers[-1].register_forward_hook(
        lambda *call: outputs.append((call[2][0], call[1][1]))
    )
    for dialogue in dialogues:
        node_states.node_states(model, [dialogue])
    for found, alone in zip(together, zip(*outputs, strict=True), strict=True):
        np.testing.assert_allclose(found, np.concatenate(alone), atol=1e-5)
    assert together[1][:6].tolist() == [UTTERANCE] * 4 + [SPEAKER] * 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"architecture": "hred", "width": 8}, "not a d-hgn"), ({"without": "knowledge,speaker"}, "one type")],
)
def test_a_model_with_no_types_to_tell_apart_is_refused(train, cache, chats, tmp_path, changes, message):
    with pytest.raises(DiaasqError, match=message):
        node_states.main(
            [str(chats), str(train(cache, epochs=1, **changes)), "--out", str(tmp_path / "a.png")]
        )
    assert not list(tmp_path.iterdir())
