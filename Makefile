PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install --quiet --disable-pip-version-check
EXTRAS ?= dev
# The tests start many processes, and each would compile everything again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: drill long-drill promises run install test lint bench costs constraints release-folder translations

run: $(VENV)/has-server
	$(BIN)/memory-admin demo $(ARGS)

install: $(VENV)/has-server

test: $(VENV)/has-$(EXTRAS)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --maxschedchunk 1 $(ARGS)

lint: $(VENV)/has-$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/deptry memory_admin records retention
	$(BIN)/deptry client/src --config client/pyproject.toml
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings
	$(BIN)/mypy

drill: $(VENV)/has-$(EXTRAS)
	$(BIN)/python -m tests.drill $(ARGS)

long-drill: $(VENV)/has-$(EXTRAS)
	$(BIN)/python -m tests.drill --kills 100 $(ARGS)

# On SQLite, or on the PostgreSQL of DATABASE_URL. STEPS is 100,000 and SEED is 0 unless they are set.
promises: $(VENV)/has-$(EXTRAS)
	$(BIN)/pytest --quiet --capture=no --log-disable=retention.backups tests/promises/long_run.py $(ARGS)

bench: $(VENV)/has-peers
	$(BIN)/python -m tests.benchmarks.speed $(ARGS)

# Fails if an input costs more than its job. On SQLite, or on the PostgreSQL of DATABASE_URL.
costs: $(VENV)/has-$(EXTRAS)
	$(BIN)/python -m tests.benchmarks.costs $(ARGS)

# Keeps this version's interface, and data that it wrote, for the tests of later ones.
release-folder: $(VENV)/has-peers
	$(BIN)/python -m tests.releases $(ARGS)

# Brings the .po files up to date with the code, and compiles them. Only this needs GNU gettext.
translations: $(VENV)/has-$(EXTRAS)
	$(BIN)/django-admin makemessages --all --no-location --no-obsolete --no-wrap --ignore tests --ignore client --pythonpath . --settings tests.settings
	cd memory_admin && $(abspath $(BIN))/django-admin compilemessages

# Pins every library to its newest release.
constraints: $(VENV)/has-server
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --upgrade --no-header --no-annotate --quiet -o constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-server: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --constraint constraints.txt --editable .
	@touch $@

$(VENV)/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --constraint constraints.txt --editable ".[$*]"
	@touch $@ $(VENV)/has-server
