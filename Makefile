PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint scout-contract

demo: $(READY)
	@$(BIN)/suspect demo

test: $(READY)
	$(BIN)/pytest -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict backend

# Runs scout's tests again, holding the stand-in's traffic to GitHub's published schemas. Needs npm.
scout-contract: $(READY)
	folder=$$(mktemp -d) && trap 'rm -r "$$folder"' EXIT && \
	npm pack --silent --pack-destination "$$folder" @octokit/openapi@24.0.0 @octokit/graphql-schema@16.0.0 && \
	SCOUT_CONTRACT="$$folder" $(BIN)/pytest tests/scout/contract.py tests/scout/test_*.py

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
