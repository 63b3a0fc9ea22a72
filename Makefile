PYTHON ?= python3
BIN := .venv/bin
TORCH := $(shell grep '^torch==' requirements.txt)
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: run install test test-all lint peers

run: .venv/installed
	$(BIN)/hdp prepare --task heart
	$(BIN)/hdp app

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m "not sweep"

test-all: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# AutoGluon cannot be installed beside our pandas.
peers:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet -r benchmarks/peers.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("hdp needs Python 3.11 or later, and $(PYTHON) is %d.%d. Name another, as in: make run PYTHON=python3.12" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv

# On Linux, PyPI's torch is a CUDA build of several GB. Take the CPU build: from pip's own sources
# if they have it, as a mirror may, and otherwise from PyTorch's index.
.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
ifeq ($(shell uname),Linux)
	$(BIN)/pip install --quiet --no-deps $(TORCH)+cpu 2>/dev/null || \
		$(BIN)/pip install --quiet --no-deps $(TORCH) --index-url $(TORCH_INDEX)
endif
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --requirement requirements.txt --editable ".[dev]"
	touch $@
