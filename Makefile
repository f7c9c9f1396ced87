PYTHON ?= python3
BIN = .venv/bin

.PHONY: install demo test test-postgresql check translations lock

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -c requirements-dev.txt -e '.[dev]'
	touch $@

demo: .venv/installed
	$(BIN)/slopeasset demo

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

# The other tests use no database, or start their own, so they are not run twice.
test-postgresql: .venv/installed-dev
	$(BIN)/python -m tests.on_postgresql -n 2 --dist worksteal -m database $(ARGS)

check: export SLOPEASSET_DATA_DIR = .venv/check-data
check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/slopeasset makemigrations --check --dry-run

translations: .venv/installed-dev
	$(BIN)/python -m tests.translations.catalogues

# Needs uv. The locks hold for every platform and every Python from 3.11.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra dev \
		-c requirements.txt -o requirements-dev.txt
