PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
CLAUDE := .tools/node_modules/.bin/claude
CODEX := .tools/codex/node_modules/.bin/codex
OPENCLAW := .tools/openclaw/node_modules/.bin/openclaw
GITLAB := .tools/gitlab/node_modules/.bin/gitlab-ci-local
NPM_INSTALL := npm install --save-exact --no-package-lock --no-fund --no-audit --prefix

.PHONY: test test-long test-page test-agents test-ci test-openclaw lint demo docs

test: lint
	$(BIN)/pytest -q -n auto --dist worksteal --in-memory

test-long: $(VENV)/.dev
	$(BIN)/pytest -q -n auto --dist worksteal --in-memory -m long

test-page: $(VENV)/.dev
	$(BIN)/pytest -q -m browsers

test-agents: $(VENV)/.dev $(CLAUDE) $(CODEX)
	$(BIN)/pytest -q -n auto -m agents

test-ci: $(VENV)/.dev $(GITLAB)
	$(BIN)/pytest -q -n auto -m ci

test-openclaw: $(VENV)/.dev $(OPENCLAW)
	$(BIN)/pytest -q -m openclaw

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
	$(NPM_INSTALL) .tools @anthropic-ai/claude-code@2.1.358

$(CODEX):
	$(NPM_INSTALL) .tools/codex @openai/codex@0.177.3

# These two need a newer Node than many systems have, so each gets one of its own.
$(GITLAB):
	$(NPM_INSTALL) .tools/gitlab node@24.16.0 gitlab-ci-local@4.75.1

$(OPENCLAW):
	$(NPM_INSTALL) .tools/openclaw node@24.16.0
	PATH="$(abspath .tools/openclaw/node_modules/node/bin):$$PATH" \
		$(NPM_INSTALL) .tools/openclaw openclaw@2026.9.6

$(VENV)/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@
