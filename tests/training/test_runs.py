import json
import os
import signal
import socket
import subprocess
import sys
import time
from itertools import count
from random import Random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from diaasq_cli.extraction.architectures.grids.recipe import PRESETS as PAPER_PRESETS
from diaasq_cli.extraction.training.job import ExtractionJob
from diaasq_cli.training.batches import epoch_batches, filled_batches

CHECKPOINT, WEIGHTS = "checkpoint.safetensors", "model.safetensors"


@pytest.fixture(scope="module")
def train(in_process, small_cache, small_flags):
    def run(folder, *flags, status=0):
        return in_process("train", small_cache, "--out", folder, *small_flags, *flags, status=status)

    return run


@pytest.fixture(scope="module")
def unbroken(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    return folder, train(folder, "--epochs=3")


def history(folder):
    return [json.loads(line) for line in (folder / "history.jsonl").read_text().splitlines()]


def losses(folder):
    return [row["loss"] for row in history(folder)]


@given(st.lists(st.integers(1, 500), max_size=200), st.integers(1, 9))
def test_an_epoch_holds_every_example_once(lengths, size):
    batches = epoch_batches(lengths, size, Random(0))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert sum(len(batch) != size for batch in batches) <= 1


@given(st.lists(st.integers(1, 500), min_size=1, max_size=200), st.integers(1, 900))
def test_filled_batches_hold_every_example_once_and_stay_near_their_budget(lengths, budget):
    batches = filled_batches(lengths, budget, Random(0))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or sum(lengths[index] for index in batch) < 1.4 * budget for batch in batches)


def test_a_finished_run_has_a_table_a_history_events_and_a_card(unbroken):
    folder, done = unbroken
    config = json.loads((folder / "config.json").read_text())
    rows = history(folder)
    assert [row["epoch"] for row in rows] == [1, 2, 3]
    assert config["scores"]["valid"]["whole"] == max(row["valid"]["whole"] for row in rows)
    assert "micro" in config["scores"]["valid"]
    assert 0 < config["threshold"] < 1
    assert "Validation F1" in done.stdout and "kept" in done.stdout
    assert "--epochs=3" in (folder / "README.md").read_text()
    assert list((folder / "tensorboard").glob("events.*"))
    assert not (folder / CHECKPOINT).exists()


def test_a_run_stopped_after_every_step_gives_the_same_model(train, unbroken, tmp_path):
    for _ in range(6):
        train(tmp_path, "--epochs=3", "--max-minutes=0", "--resume")
    assert (tmp_path / WEIGHTS).read_bytes() == (unbroken[0] / WEIGHTS).read_bytes()
    assert losses(tmp_path) == losses(unbroken[0])
    assert "already finished" in train(tmp_path, "--epochs=3", "--resume").stderr


def test_another_seed_gives_another_model(train, unbroken, tmp_path):
    train(tmp_path, "--epochs=3", "--seed=1")
    assert losses(tmp_path) != losses(unbroken[0])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_a_checkpoint_that_resumes(
    executable, train, small_cache, small_flags, unbroken, tmp_path, number
):
    command = [executable, "train", small_cache, "--out", tmp_path, *small_flags, "--epochs=500"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not (tmp_path / "history.jsonl").exists() or len(history(tmp_path)) < 2:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.02)
            assert "Another run" in train(tmp_path, "--resume", status=2).stderr
            process.send_signal(number)
            assert process.wait(60) == (130 if number == signal.SIGINT else -number)
        finally:
            process.kill()
    resumed = train(tmp_path, "--epochs=500", "--resume", "--max-minutes=0").stderr
    assert "of 1,000" in resumed and "step 0 " not in resumed


def test_an_unfinished_run_is_not_lost_or_mixed_with_other_settings(train, tmp_path):
    train(tmp_path, "--epochs=3", "--max-minutes=0")
    assert "--resume" in train(tmp_path, "--epochs=3", status=2).stderr
    assert "epochs 3, not 4" in train(tmp_path, "--epochs=4", "--resume", status=2).stderr
    (tmp_path / CHECKPOINT).write_text("junk")
    assert "damaged" in train(tmp_path, "--epochs=3", "--resume", status=2).stderr
    train(tmp_path, "--epochs=1", "--overwrite")
    assert len(history(tmp_path)) == 1


def test_a_run_keeps_its_settings_when_a_release_changes_the_preset(train, tmp_path, monkeypatch):
    command = (tmp_path, "--preset=paper", "--epochs=1", "--resume")
    with monkeypatch.context() as patch:
        patch.setitem(
            PAPER_PRESETS, "paper", PAPER_PRESETS["paper"].model_copy(update={"learning_rate": 3e-4})
        )
        train(*command, "--max-minutes=0")
    assert "preset paper, not spans" in train(tmp_path, "--preset=spans", "--resume", status=2).stderr
    train(*command)
    assert json.loads((tmp_path / "config.json").read_text())["recipe"]["learning_rate"] == 3e-4


def test_a_folder_with_the_user_s_readme_is_left_alone(train, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "would replace" in train(tmp_path, status=2).stderr
    assert (tmp_path / "README.md").read_text() == "mine"


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_checkpoint(
    train, unbroken, tmp_path, monkeypatch
):
    real, steps = ExtractionJob.loss, count(1)
    with monkeypatch.context() as patch:
        patch.setattr(ExtractionJob, "loss", lambda *args: real(*args) / (next(steps) != 4))
        assert "not finite at step 4" in train(tmp_path, "--epochs=3", status=2).stderr
    train(tmp_path, "--epochs=3", "--resume")
    assert (tmp_path / WEIGHTS).read_bytes() == (unbroken[0] / WEIGHTS).read_bytes()


def test_fine_tuning_starts_from_the_model_and_credits_its_data(
    in_process, small_cache, small_encoder, small_model, tmp_path
):
    flags = ("--init", small_model, "--epochs=1", "--set=learning_rate=1e-4")
    same_encoder = ("--encoder", small_encoder.name)  # by another path than the model's
    in_process("train", small_cache, "--out", tmp_path, *flags, *same_encoder, cwd=small_encoder.parent)
    config = json.loads((tmp_path / "config.json").read_text())
    assert config["scores"]["valid"]["micro"] >= 90
    assert len(config["data"]) == 2


def test_fine_tuning_that_only_does_harm_keeps_the_starting_weights(
    in_process, small_cache, small_model, tmp_path
):
    flags = ("--init", small_model, "--epochs=1", "--set=learning_rate=0.2", "--full-precision")
    assert "No epoch beat" in in_process("train", small_cache, "--out", tmp_path, *flags).stderr
    assert (tmp_path / WEIGHTS).read_bytes() == (small_model / WEIGHTS).read_bytes()


def test_frozen_layers_are_stored_as_they_were(in_process, small_cache, small_model, tmp_path):
    flags = (
        "--init",
        small_model,
        "--epochs=1",
        "--set=frozen_layers=1",
        "--preset=spans",
        "--set=adapter_rank=4",
    )
    in_process("train", small_cache, "--out", tmp_path, *flags)
    before, after = (load_file(folder / WEIGHTS) for folder in (small_model, tmp_path))
    kept = {name.split(".")[4]: torch.equal(before[name], after[name]) for name in after if "lora_B" in name}
    assert kept == {"0": True, "1": False}


def test_the_consistency_loss_learns(overfit, small_cache, tmp_path):
    overfit(small_cache, tmp_path, "--set=consistency=1", "--epochs=6")
    assert losses(tmp_path)[-1] < losses(tmp_path)[0] / 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--preset=huge"], "default, extract-classify, mvqpn, paper"),
        (["--without=grammar"], "'syntax'"),
        (["--set=batch_size"], "KEY=VALUE"),
        (["--set=batch=2"], "no setting 'batch'"),
        (["--preset=paper", "--set=consistency=1"], "no setting 'consistency'"),
        (["--set=architecture=trees"], "opinions, spans, grids"),
        (["--resume", "--overwrite"], "Choose one"),
        pytest.param(
            ["--device=cuda"], "no 'cuda' device", marks=pytest.mark.skipif("torch.cuda.is_available()")
        ),
    ],
)
def test_a_bad_option_is_named_and_leaves_no_folder(train, tmp_path, flags, message):
    assert message in train(tmp_path / "model", *flags, status=2).stderr
    assert not (tmp_path / "model").exists()


def test_two_processes_match_one_at_the_same_total_batch(train, small_cache, small_flags, tmp_path):
    flags = ["--epochs=2", "--set=dropout=0", "--set=encoder_dropout=0"]
    train(tmp_path / "one", *flags)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"]
    launch += ["--main_process_ip=127.0.0.1", f"--main_process_port={port}", "--module", "diaasq_cli"]
    done = subprocess.run(
        [*launch, "train", small_cache, "--out", tmp_path / "two", *small_flags, *flags],
        capture_output=True,
        text=True,
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"},
    )
    assert done.returncode == 0, done.stderr
    assert "2 processes" in done.stderr
    assert losses(tmp_path / "two") == pytest.approx(losses(tmp_path / "one"), rel=1e-3)
    one, two = (load_file(tmp_path / name / WEIGHTS) for name in ("one", "two"))
    assert torch.cat([(one[name] - two[name]).abs().flatten() for name in one]).float().mean() < 1e-5
