# Training needs DGL, which has wheels for Python 3.10 and 3.11 only. To choose another: make PYTHON=python3.13
PYTHON ?= $(shell for name in python3.11 python3.10 python3; do $$name -c '' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# pip compiles nothing, so Python must be free to cache what it imports, or every start takes seconds longer.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install install-dev pipelines demo test test-slow lint resolve

install: .venv/installed

install-dev: .venv/installed-dev

demo: install
	$(BIN)/diaasq extract sample_data/kettles.json

test: install-dev
	$(PYTEST)

test-slow: install-dev
	$(PYTEST) -m slow

lint: install-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The dependencies must have wheels wherever users install. rouge-score ships only its source, in pure Python.
resolve: install-dev
	@for platform in x86_64-manylinux_2_28 aarch64-apple-darwin x86_64-pc-windows-msvc; do \
	  for python in 3.10 3.11 3.12 3.13; do \
	    MACOSX_DEPLOYMENT_TARGET=14.0 $(BIN)/uv pip compile --quiet pyproject.toml --python $(BIN)/python \
	      --python-platform $$platform --python-version $$python --only-binary :all: --no-binary rouge-score \
	      >/dev/null && echo "Resolves for $$platform, Python $$python." || exit 1; \
	  done; \
	done

.venv/installed: pyproject.toml constraints.txt
	@echo "Installing diaasq into .venv. The first time takes a few minutes."
	@test -x $(BIN)/pip || $(or $(PYTHON),python3) -m venv .venv
	$(PIP) --editable '.[zh]'
	@$(MAKE) --no-print-directory pipelines
	@touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev,plot,ray,zh]'
	@touch $@

# spaCy's pipelines are not on PyPI. Its downloader has no timeout, so its server gets ten seconds to answer first.
REACHABLE := import requests, spacy.about; requests.head(spacy.about.__compatibility__, timeout=10)
SITE_PACKAGES := import sysconfig; print(sysconfig.get_path("purelib"))

pipelines: pipeline-en_core_web_sm pipeline-zh_core_web_sm

pipeline-%:
	@site=$$($(BIN)/python -c '$(SITE_PACKAGES)') && scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && { \
	ls "$$site"/$*-*.dist-info >/dev/null 2>&1 \
	|| { echo "Downloading spaCy's $*." \
	  && $(BIN)/python -c '$(REACHABLE)' 2>/dev/null \
	  && $(BIN)/python -m spacy download $* --quiet --timeout 20 --retries 1; } \
	|| { command -v micromamba >/dev/null && echo "That failed. Taking it from conda-forge." \
	  && micromamba create --quiet -y --no-deps -p "$$scratch/env" -c conda-forge 'spacy-model-$*=3.8' \
	  && cp -R "$$scratch"/env/$** "$$site"; } \
	|| echo "Could not get $*. extract and summarize work without it. To try again: make pipelines"; }
