PYTHON ?= python3
SOURCE ?= $(if $(CONFIG),,demo)
INSTALL = .venv/bin/pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint bench training-data models

run: .venv/.run
	.venv/bin/python run.py demo $(SOURCE) $(if $(CONFIG),--config "$(CONFIG)")

test: .venv/.dev
	.venv/bin/python -m pytest

lint: .venv/.dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

bench: .venv/.bench
	.venv/bin/python -m benchmarks

training-data: .venv/.training
	.venv/bin/python -m models.training.sources

models: .venv/.training
	$(if $(DATA),,$(error give DATA=FOLDER, as models/README.md describes))
	.venv/bin/python -m models.training.glyphs "$(DATA)" $(OPTIONS)
	.venv/bin/python -m models.training.lines.train finder "$(DATA)" $(OPTIONS)
	.venv/bin/python -m models.training.lines.train reader "$(DATA)" $(OPTIONS)
	cp build/training/finder.onnx build/training/reader.onnx models/
	.venv/bin/python -m models.training.lines.calibrate "$(DATA)"

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | .venv/bin/python
	$(INSTALL) ".[console]"
	touch $@

.venv/.%: pyproject.toml constraints.txt | .venv/bin/python
	$(INSTALL) ".[console,$*]"
	touch $@ .venv/.run
