import json
import shutil
from dataclasses import replace

import pytest

from benchmarks.baselines import __main__ as command
from benchmarks.baselines.rows import Results, Row, Training, levelled_off, write
from benchmarks.baselines.systems import METRICS, PAPER, SYSTEMS
from benchmarks.baselines.tables import table
from diaasq_cli import architectures, evaluate
from diaasq_cli.extraction.training.job import ExtractionJob
from diaasq_cli.training.setup import Request, Setup

SOME = ("--only", "spert", "summaries/default", "longest-3")


@pytest.fixture
def bench(sample_data, small_encoder, tmp_path, monkeypatch, capsys):
    """Run the command for a second a system, on the two-layer encoder. Gives its rows and its text."""
    small = {"encoder": str(small_encoder)}
    systems = [replace(s, settings={**s.settings, **small}) if s.settings else s for s in SYSTEMS]
    monkeypatch.setattr(command, "SYSTEMS", systems)
    monkeypatch.setattr(command, "PAPER", systems[SYSTEMS.index(PAPER)])

    def run(*flags, out="out", status=0, budget=("--minutes=0.02",)):
        data = [f"--diaasq={sample_data}", f"--samsum={sample_data / 'summaries'}", *budget]
        folders = [f"--out={tmp_path / out}", f"--results={tmp_path / 'results'}"]
        try:
            ended = command.main([*data, *folders, *flags])
        except SystemExit as refusal:
            ended = refusal.code
        shown = capsys.readouterr()
        assert ended == status, shown.err
        cells = (line.split(" | ") for line in shown.out.splitlines() if line.startswith("| `"))
        return {name.strip("|` "): rest for name, *rest in cells}, shown.out + shown.err

    return run


def test_rows_are_scored_as_eval_does_and_carry_over_to_another_machine(bench, sample_data, tmp_path):
    rows, text = bench(*SOME)
    [model] = (tmp_path / "out" / "summaries").glob("default-*")
    for name, scored in (("default", model), ("longest-3", "longest-3")):
        assert rows[name][0].startswith(f"{evaluate(sample_data / 'summaries', scored)['rouge1'].f1:.2f} (")
    assert rows["spert"][1] == "13.07" and rows["mvqpn"][0] == "not run yet"
    assert "Not run yet: `default`, `paper`, `mvqpn`" in (tmp_path / "out" / "quadruples.md").read_text()
    stored = json.loads((tmp_path / "results" / "quadruples" / "spert.json").read_text())
    run = stored["training"]
    assert stored["budget"] <= run["minutes"] and run["hardware"] in text
    assert 0 < run["trained_parameters"] < run["parameters"]

    assert bench(*SOME, out="elsewhere")[0] == rows
    assert {path.name for path in (tmp_path / "elsewhere").iterdir()} == {"quadruples.md", "summaries.md"}
    assert "--minutes 0.02" in bench(*SOME, "--minutes=1", status=2)[1]
    other = shutil.copytree(sample_data / "en", tmp_path / "other")
    shutil.copy(other / "valid.jsonl", other / "test.jsonl")
    assert "other data" in bench(*SOME, f"--diaasq={other}", status=2)[1]


def test_each_table_carries_on_at_its_own_budget(bench, tmp_path):
    bench("--only", "spert")
    bench("--only", "longest-3", "--minutes=3")
    bench("--only", "spert", "textrank", budget=())
    budgets = {path.stem: json.loads(path.read_text())["budget"] for path in tmp_path.glob("results/*/*")}
    assert budgets == {"spert": 0.02, "longest-3": 3, "textrank": 3}


@pytest.mark.parametrize(
    ("second", "differs"),
    [(("a laptop", "float32"), False), (("a server", "float32"), True), (("a laptop", "bfloat16"), True)],
)
def test_the_table_says_when_hardware_differs_and_who_is_still_rising(tmp_path, second, differs):
    results = Results(tmp_path)
    sizes = {"minutes": 20, "all_minutes": 22, "passes": 3, "parameters": 2e6, "trained_parameters": 1e6}
    runs = [("a laptop", "int8", [5, 9, 9, 9, 9]), (*second, [1, 2, 3, 4, 5])]
    for system, (hardware, precision, curve) in zip(SYSTEMS[2:], runs, strict=False):
        run = Training(settings={}, hardware=hardware, precision=precision, curve=curve, valid={}, **sizes)
        scores = dict.fromkeys(METRICS["quadruples"], 7)
        write(Row(budget=20, data="d", scores=scores, interval=(6, 8), training=run), results.path(system))
    text = table(results, "quadruples")
    assert (
        "| `mvqpn` | 7.00 (6.0 to 8.0) | 33.31 | 7.00 | 7.00 | 7.00 | 20.0 | 3.0 | 2.0 (1.0) | yes |" in text
    )
    assert "Not levelled off: `span-aste`." in text
    assert ("hardware differs" in text) is differs


@pytest.mark.parametrize(("task", "page"), [("quadruples", "baselines"), ("summaries", "summary-baselines")])
def test_the_manual_shows_the_stored_rows(sample_data, task, page):
    results = Results(command.arguments().get_default("results"))
    assert table(results, task) in (sample_data.parent / "docs" / f"{page}.md").read_text("utf-8")


def test_a_stopped_run_resumes_and_a_failure_spares_the_rest(bench, monkeypatch):
    real = ExtractionJob.loss

    def interrupted(job, *batch):
        if job.done:
            raise KeyboardInterrupt
        return real(job, *batch)

    with monkeypatch.context() as patch:
        patch.setattr("diaasq_cli.training.loop.CHECKPOINT_SECONDS", 0)
        patch.setattr(ExtractionJob, "loss", interrupted)
        bench("--only", "spert", "--minutes=10", status=130)
    with monkeypatch.context() as patch:
        patch.setattr(ExtractionJob, "loss", lambda *args: real(*args) / 0)
        rows, text = bench("--only", "spert", "textrank", "--minutes=10", status=1)
    assert "not finite at step 2" in text and "Failed: quadruples/spert." in text
    assert (rows["spert"][0], rows["textrank"][4]) == ("not run yet", "0")


def test_tuning_chooses_the_rates_of_the_paper_s_row(bench, tmp_path):
    assert "`paper` has untuned" in bench("--only", "quadruples/paper")[1]
    text = bench("--only", "quadruples/paper", "--tune", "1e-9:1e-9", "1e-3:1e-4")[1]
    results = Results(tmp_path / "results")
    tuning, used = results.tuning(PAPER), results.row(PAPER).training.settings
    assert [trial.settings["minutes"] for trial in tuning.trials] == [0.005, 0.005]
    assert tuning.rates.items() <= used.items() and "of 2 runs" in text
    for trial, score in zip(tuning.trials, (1, 2), strict=True):
        trial.valid = {"micro": 0, "target": score}
    assert tuning.rates == {"learning_rate": 1e-3, "encoder_learning_rate": 1e-4}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--only", "bert"], "Choose from: default, paper, mvqpn"),
        (["--only", "spert", "--tune"], "--tune is for quadruples/paper"),
        (["--tune", "1e-3"], "invalid rates value"),
        (["--minutes=0"], "invalid positive value"),
        (["--diaasq=nowhere"], "does not exist"),
    ],
)
def test_a_bad_argument_is_named(bench, flags, message):
    assert message in bench(*flags, status=2)[1]


@pytest.mark.parametrize(
    ("curve", "levelled"),
    [
        ([10, 30, 40, 40.5, 39], True),
        ([10, 30, 40, 41.5, 41], False),
        ([0, 0, 0, 0, 0], False),
        ([40, 40], False),
    ],
)
def test_levelling_off(curve, levelled):
    assert levelled_off(curve) is levelled


@pytest.mark.parametrize("system", SYSTEMS, ids=lambda system: system.key)
def test_each_system_is_a_preset_that_takes_its_settings(system):
    if system.name not in architectures.untrained(system.task):
        assert Setup.of(system.task, Request(system.name, {**system.settings, "minutes": 20})).recipe.minutes


@pytest.mark.slow
def test_every_system_gets_a_row(bench):
    text = bench()[1]
    assert "ot run yet" not in text and text.count("| `") == len(SYSTEMS)
