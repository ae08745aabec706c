PYTHON ?= python3
BIN = .venv/bin
EXTRAS = postgres,openai,mcp,insight,embeddings
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt
DEEP = $(patsubst %,tests/conformance/test_%.py,differential particular processes)

.PHONY: demo test test-frameworks test-faults lint pin

demo: .venv/base
	$(BIN)/signoff demo

test: lint
	$(BIN)/pytest --numprocesses auto $(DEEP:%=--ignore %)

test-frameworks: .venv/dev
	$(BIN)/pytest --numprocesses auto $(DEEP)

test-faults: .venv/dev
	$(BIN)/pytest tests/apart/faults

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Needs uv.
pin:
	uv pip compile --quiet --no-header --no-annotate --python $(PYTHON) pyproject.toml --group dev \
	  --extra $(EXTRAS) --output-file constraints.txt >/dev/null

include apart.mk

.venv/base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) "pip>=25.1"
	$(INSTALL) --editable .
	touch $@

.venv/dev: .venv/base
	$(INSTALL) --editable ".[$(EXTRAS)]" --group dev
	touch $@
