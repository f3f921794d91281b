PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# pip does this for any install but an editable one.
BYTECODE := $(BIN)/python -m compileall -q gabari indexer searcher classifier

.PHONY: release demo setup setup-tools setup-dev lint test windows bench fit train

demo: setup $(VENV)/.compiled
	@rm -rf build/demo
	$(BIN)/gabari demo --workspace build/demo

setup: $(VENV)/.base
setup-tools: $(VENV)/.tools
setup-dev: $(VENV)/.dev

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[deploy]'
	$(BYTECODE)
	@touch $@

$(VENV)/.tools: $(VENV)/.base
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

$(VENV)/.dev: $(VENV)/.tools
	$(BIN)/pip install --quiet --editable '.[vision]'
	@touch $@

lint: setup-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Numba notices changes only in a loop's own file, not in those that it calls.
$(VENV)/.compiled: $(shell find indexer searcher -name "*.py") | $(VENV)/.base
	find indexer searcher -name '*.nb[ic]' -delete
	@touch $@

test: lint $(VENV)/.compiled
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# The demo and the tests that touch the system, in a Windows Python under Wine.
windows: setup-tools
	PATH="$(abspath $(BIN)):$$PATH" .ci/windows

# These need the real data: see docs/benchmarks.md.
bench: setup-dev $(VENV)/.compiled
	$(BYTECODE)
	$(BIN)/python -m benchmarks $(ONLY) $(if $(UPDATE),--update) $(if $(LARGE),--large $(LARGE)) \
		$(if $(SKIP),--skip $(SKIP))

# Refits the numbers of the score, groups, joins and proposals, and prints held-out figures: see docs/evaluate.md.
fit: setup-dev $(VENV)/.compiled
	@rm -rf build/fit
	$(BIN)/gabari add --workspace build/fit --chapters $(GABARI_DATA)/ebl/chapters.jsonl \
		--fragments $(GABARI_DATA)/ebl/fragments.jsonl
	$(BIN)/python -m searcher.evaluation.fitting build/fit
	$(BIN)/python -m searcher.evaluation.fitting_groups build/fit
	awk -F '\t' 'NR == 1 {print "query\tmatch\tdecision"} NR > 1 {print $$1 "\t" $$2 "\tjoin"}' \
		$(GABARI_DATA)/ebl/joins.tsv > build/fit-joins.tsv
	$(BIN)/gabari review --workspace build/fit --import build/fit-joins.tsv --reviewer eBL
	$(BIN)/python -m searcher.evaluation.fitting_joins build/fit
	$(BIN)/gabari add --workspace build/fit --fragments $(GABARI_DATA)/ebl/transliterated.jsonl
	$(BIN)/python -m searcher.evaluation.fitting_tablets build/fit

# The shipped classifier's recipe, and a detector on the drawn boxes. They want a GPU: see classifier/weights.
IMAGES := $(GABARI_DATA)/images
TRAINING := $(IMAGES)/crops.csv $(IMAGES)/boxes.csv --signs $(GABARI_DATA)/signs/ebl-signs.json \
	--where 'split!=test' $(foreach tablet,K.2210 P334831 P393668 P336608,--validation $(tablet))

train: setup-dev
	$(BIN)/gabari model train $(TRAINING) --test-share 0 --preset teacher --epochs 40 --output build/teacher
	$(BIN)/gabari model train $(TRAINING) --test-share 0 --teacher build/teacher \
		--epochs 85 --batch 384 --rate 0.003 --output build/model
	$(BIN)/gabari model train $(TRAINING) --detector --output build/model
	$(MAKE) release MODEL=build/model

# The 8-bit graphs, the calibration and the head for orientation, in three minutes of a CPU.
release: setup-dev
	$(BIN)/python -m classifier.training.release $(or $(MODEL),classifier/weights) build/weights \
		$(IMAGES)/crops.csv $(IMAGES)/boxes.csv

-include cluster.mk
