PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install --quiet --disable-pip-version-check
EXTRAS ?= dev

.PHONY: drill run install test lint bench constraints

run: .venv/has-server
	$(BIN)/memory-admin demo $(ARGS)

install: .venv/has-server

test: .venv/has-$(EXTRAS)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/has-$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings
	$(BIN)/mypy

drill: .venv/has-$(EXTRAS)
	$(BIN)/python -m tests.drill $(ARGS)

bench: .venv/has-peers
	$(BIN)/python -m tests.benchmarks.speed $(ARGS)

# Pins every library to its newest release.
constraints: .venv/has-server
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --upgrade --no-header --no-annotate --quiet -o constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-server: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --constraint constraints.txt --editable .
	@touch $@

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --constraint constraints.txt --editable ".[$*]"
	@touch $@ .venv/has-server
