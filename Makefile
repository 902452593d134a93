PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
CLAUDE := .tools/node_modules/.bin/claude

.PHONY: test test-agents lint demo docs

test: lint
	$(BIN)/pytest -q -n auto --dist worksteal

test-agents: $(VENV)/.dev $(CLAUDE)
	$(BIN)/pytest -q -n auto -m agents

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: $(VENV)/.installed
	PATH="$(BIN):$$PATH" sh examples/demo.sh

docs: $(VENV)/.dev
	$(BIN)/python docs/generate.py

$(CLAUDE):
	npm install --no-package-lock --no-fund --no-audit --prefix .tools @anthropic-ai/claude-code@2.1.358

$(VENV)/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@
