PYTHON ?= python3
BIN = .venv/bin
# A worker takes a whole file, so that what its tests share is built once.
IN_PARALLEL = -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: install install-dev demo solver test test-servers check translations pictures lock

install: .venv/installed

install-dev: .venv/installed-dev

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -c requirements-dev.txt -e '.[dev]'
	touch $@

# The linters that keep the field app running on old phones, the list of what those phones lack, and a provider
# of single sign-on for the tests.
node_modules/installed: package-lock.json
	npm ci --silent --ignore-scripts --no-audit --no-fund
	touch $@

demo: .venv/installed
	$(BIN)/slopeasset demo

# Compiled once here, and not by each of the tests' processes at the same time.
solver: .venv/installed-dev
	$(BIN)/python -c "from scoring.engine.stability.analysis import warm_up; warm_up()"

test: solver node_modules/installed
	$(BIN)/pytest $(IN_PARALLEL) -m "not servers" $(ARGS)

# The tests that start servers, and on PostgreSQL those others whose result could depend on the database.
test-servers: export HISTORIES ?= 5
test-servers: solver node_modules/installed
	$(BIN)/python -m tests.on_postgresql $(IN_PARALLEL) -m "servers or (database and not any_database and not browser)" $(ARGS)

check: export SLOPEASSET_DATA_DIR = .venv/check-data
check: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check
	$(BIN)/slopeasset makemigrations --check --dry-run

translations: .venv/installed-dev
	$(BIN)/python -m tests.translations.catalogues

# Needs Chromium, and a Chinese font.
pictures: solver
	$(BIN)/pytest -o 'python_functions=take_*' tests/docs/pictures.py $(ARGS)

# Needs uv. The locks hold for every platform and every Python from 3.11.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra dev \
		-c requirements.txt -o requirements-dev.txt
