import json

import pytest

from benchmarks.ablations import TABLE_III, check_settings, main, plan, sharing_cores
from diaasq_cli.errors import DiaasqError


def store(root, name, micro, finished=True):
    (root / name).mkdir()
    (root / name / "config.json").write_text(json.dumps({"scores": {"valid": {"micro": micro}}}))
    if not finished:
        (root / name / "checkpoint.safetensors").touch()


def test_the_plan_goes_seed_by_seed_without_repeats(tmp_path):
    runs = plan([*TABLE_III, "structure,speaker"], [0, 1], tmp_path)
    assert [run.seed for run in runs] == [0] * 6 + [1] * 6
    assert len({run.folder for run in runs}) == 12


def test_mean_and_spread_leave_out_unfinished_runs(tmp_path, capsys):
    for name, micro in {"full-seed0": 40, "full-seed1": 44, "without-syntax-seed0": 39}.items():
        store(tmp_path, name, micro)
    store(tmp_path, "without-syntax-seed1", 5, finished=False)
    assert main(["cache", "--out", str(tmp_path), "--variants", "full", "syntax", "--jobs", "0"]) == 1
    shown = capsys.readouterr()
    assert shown.out.splitlines()[2:] == ["| full | 2 | 42.00 ± 2.83 |", "| without syntax | 1 | 39.00 |"]
    assert "without-syntax-seed1" in shown.err


def test_finished_runs_are_skipped_and_a_failure_points_at_its_log(tmp_path, capsys):
    store(tmp_path, "full-seed0", 40)
    assert main([str(tmp_path / "no-cache"), "--out", str(tmp_path), "--variants", "full"]) == 1
    (log,) = tmp_path.glob("*.log")
    assert log.name == "full-seed1.log" and "no-cache" in log.read_text()
    assert f"failed, see {log}" in capsys.readouterr().err


def test_runs_with_other_settings_are_never_mixed_in(tmp_path):
    check_settings(tmp_path, ["--epochs", "3", "--max-minutes", "5"])
    store(tmp_path, "full-seed0", 40)
    check_settings(tmp_path, ["--device=cpu", "--epochs=3"])
    with pytest.raises(DiaasqError, match="trained with --epochs 3"):
        check_settings(tmp_path, ["--epochs", "4"])
    with pytest.raises(DiaasqError, match="--seed is set for each run"):
        check_settings(tmp_path, ["--epochs", "3", "--seed", "4"])


def test_runs_at_once_divide_the_cores_unless_the_user_has(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert [sharing_cores(jobs).get("OMP_NUM_THREADS") for jobs in (1, 3, 12)] == [None, "2", "1"]
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    assert sharing_cores(3)["OMP_NUM_THREADS"] == "5"
