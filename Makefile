PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check -c constraints.txt
ARGS ?= -n 2 --dist loadfile --no-loadscope-reorder
# Modules are compiled when first used. The tests start many processes, so that work must be kept.
export PYTHONDONTWRITEBYTECODE :=

.PHONY: demo test lint kafka

demo: .venv/.core
	$(BIN)/memweir demo

test: .venv/.dev
	$(BIN)/pytest $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

kafka: .venv/.dev
	$(BIN)/python tests/broker.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("memweir needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[all,dev]'
	touch $@ .venv/.core
