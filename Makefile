PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# Libraries are compiled as they are first imported. Kept, that halves each later start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install

demo: $(INSTALLED)
	$(BIN)/ncd demo

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name it: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-compile -e '.[dev]'
	touch $@
