PYTHON ?= python3
SOURCE ?= demo

.PHONY: run test lint bench

run: .venv/.run
	.venv/bin/python run.py demo $(SOURCE)

test: .venv/.dev
	.venv/bin/python -m pytest

lint: .venv/.dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | .venv/bin/python
	.venv/bin/pip install --quiet --constraint constraints.txt --editable ".[console]"
	touch $@

.venv/.dev: pyproject.toml constraints.txt | .venv/bin/python
	.venv/bin/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/.run
