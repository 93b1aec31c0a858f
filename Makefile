PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
BIN := .venv/bin

.PHONY: run test

run: .venv/.installed
	$(BIN)/viz-transformer $(if $(PORT),--port $(PORT))

test: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest

.venv/.made: .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Python 3.14 is needed: install it, or name it with make PYTHON=...")'
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/.installed: .venv/.made requirements.txt pyproject.toml
	$(BIN)/python -m pip install -r requirements.txt -e .
	touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@
