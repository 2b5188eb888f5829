import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

import diaasq_cli

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "diaasq_cli"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    shutil.copytree(PACKAGE, source / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True)
    return next((source / "dist").glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package(wheel):
    files = {path for path in PACKAGE.rglob("*") if path.is_file() and "__pycache__" not in path.parts}
    with zipfile.ZipFile(wheel) as archive:
        assert files <= {ROOT / name for name in archive.namelist()}


def test_the_wheel_works_outside_the_checkout_with_no_dgl_and_no_spacy_pipeline(wheel, sample_data, tmp_path):
    shutil.unpack_archive(wheel, tmp_path, "zip")
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if not any(name in library.name for name in ("diaasq", "dgl", "_core_web_")):
            (tmp_path / library.name).symlink_to(library)

    def run(*args):
        command = [sys.executable, "-S", "-m", "diaasq_cli", *args, "--format", "json"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    extracted = run("extract", sample_data / "dialogue.json", "--model", "en")
    assert json.loads(extracted.stdout)[0]["quadruples"]
    assert extracted.stderr.count("spacy download en_core_web_sm") == 1
    assert json.loads(run("summarize", sample_data / "chat.txt", "--model", "d-hgn").stdout)[0]["summary"]


@pytest.mark.slow
def test_installing_from_git_gives_a_working_command(sample_data, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    install = ["install", "--no-compile", "--constraint", ROOT / "constraints.txt", f"git+{ROOT.as_uri()}"]
    subprocess.run([tmp_path / "bin" / "pip", *install], check=True)
    command = [tmp_path / "bin" / "diaasq", "extract", sample_data / "dialogue.json"]
    assert "battery life" in subprocess.check_output(command, cwd=tmp_path, text=True)


@pytest.mark.slow
def test_the_bare_commands_learn_the_sample_data(diaasq, sample_data, tmp_path):
    shutil.copytree(sample_data, tmp_path / "sample_data")
    shutil.copy(ROOT / "diaasq.toml", tmp_path)
    diaasq("preprocess", cwd=tmp_path)
    diaasq("train", cwd=tmp_path)
    assert json.loads(diaasq("eval", "--format", "json", cwd=tmp_path).stdout)["metrics"]["micro"]["f1"] > 50


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_import_nothing_slow(executable, flag):
    env = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([executable, flag], env=env, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and "diaasq" in done.stdout
    assert not imported & {"torch", "numpy", "pandas", "pydantic", "spacy", "transformers"}


def test_every_public_name_resolves():
    assert all(getattr(diaasq_cli, name).__name__ == name for name in diaasq_cli.__all__)
