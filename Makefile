PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := --workspace build/demo

.PHONY: demo setup setup-dev lint test bench

demo: setup
	@rm -rf build/demo
	$(BIN)/gabari add $(DEMO) --signs demo/signs.json --chapters demo/chapters --fragments demo/fragments
	$(BIN)/gabari sweep $(DEMO) river --top 5
	$(BIN)/gabari show $(DEMO) Demo.1 river
	$(BIN)/gabari export $(DEMO) --all --output build/demo/queue.html

setup: $(VENV)/.base
setup-dev: $(VENV)/.dev

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.base
	$(BIN)/pip install --quiet --editable '.[vision,dev]'
	@touch $@

lint: setup-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Numba notices changes only in a loop's own file, not in those that it calls.
$(VENV)/.compiled: $(wildcard indexer/*.py searcher/*.py)
	find indexer searcher -name '*.nb[ic]' -delete
	@touch $@

test: lint $(VENV)/.compiled
	$(BIN)/pytest

# These need the real data: see docs/benchmarks.md.
bench: setup-dev
	$(BIN)/python -m benchmarks $(ONLY)

-include cluster.mk
