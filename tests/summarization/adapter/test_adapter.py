import json
import shutil
from dataclasses import replace

import pytest
import torch

from benchmarks import adapter_search, adapter_speed
from diaasq_cli import DiaasqError, Summarizer, Utterance
from diaasq_cli.formats import to_record
from diaasq_cli.model_folder import ModelFolder
from diaasq_cli.summarization.architectures.dhgn_t5.loaded import LoadedAdapter
from diaasq_cli.summarization.method import Options


def test_it_learns_who_does_what_and_gives_the_same_alone_or_in_a_batch(adapter, errands):
    summarizer = Summarizer(adapter, full_precision=True)
    together = [result.summaries for result in summarizer.summarize_batch(errands)]
    assert together == [dialogue.summaries for dialogue in errands]
    assert together == [summarizer.summarize(dialogue).summaries for dialogue in errands]


def test_the_decoder_reads_the_reply_links_through_the_graph(adapter, errands):
    model = LoadedAdapter(ModelFolder.open(adapter), Options(full_precision=True))
    first, second = errands[0].utterances
    linked = replace(errands[0], utterances=(first, replace(second, reply_to=0)))
    with torch.no_grad():
        states = [model.network.encode([model.reader.passage(own, ())])[0] for own in (errands[0], linked)]
    assert not torch.allclose(*states, atol=1e-5)
    assert torch.equal(states[0][0], states[1][0])  # the prompt belongs to no node


def test_concepts_are_explained(adapter, errands):
    concepts = Summarizer(adapter).summarize(errands[0], explain=True).extra["concepts"]
    assert concepts and all(concept["utterances"] == [0, 1] for concept in concepts)


def test_a_long_dialogue_gets_one_short_summary_and_says_what_was_read(adapter, errands):
    posts = tuple(Utterance(f"We need {number} cakes for the party.", "Ann") for number in range(2000))
    result = Summarizer(adapter, beam=1).summarize(replace(errands[0], utterances=posts))
    read = result.extra["summary_posts"]
    assert len(result.summaries[0].split()) <= 110 and "summary_parts" not in result.extra
    assert (read[0], read[-1]) == (0, 1999) and len(read) < 100


def test_without_the_graph_only_the_low_rank_adapter_is_stored(adapt, adapter):
    plain, whole = (ModelFolder.open(folder).weights() for folder in (adapt(without="graph"), adapter))
    assert set(plain) == {name for name in whole if not name.startswith("graph.")} != set(whole)
    assert not any(name.startswith("t5.encoder.0.") for name in plain)
    with pytest.raises(DiaasqError, match="graph alone"):
        adapt(without="graph,replies")


def test_training_goes_on_from_a_stored_adapter(adapt, adapter):
    assert ModelFolder.open(adapt(init=adapter, epochs=1)).config.scores["valid"]["rouge2"] == 100


def test_the_benchmarks_run(adapter, errands, tmp_path, capsys):
    model, valid = shutil.copytree(adapter, tmp_path / "model"), tmp_path / "valid.json"
    valid.write_text(json.dumps(list(map(to_record, errands))))
    adapter_search.main([str(model), str(valid), "--write"])
    assert ModelFolder.open(model).config.decoding["length_penalty"] == adapter_search.LENGTH_PENALTIES[0]
    adapter_speed.main([str(valid), "--model", str(model), "--first", "2", "--batches", "2"])
    assert capsys.readouterr().out.splitlines()[-1].startswith("| generate, 2 at a time | ")
