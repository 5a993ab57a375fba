PYTHON ?= python3
BIN := .venv/bin

# The tests start athenad many times, and each start would compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo kinds test sample

# make demo ARGS="--keep --mail ~/Maildir"
demo: .venv/installed
	$(BIN)/athenad demo $(ARGS)

# make test ARGS=--full
test: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest -q -n auto --dist worksteal $(ARGS)

kinds: .venv/installed
	$(BIN)/python -m scripts.fit_kinds

sample: .venv/installed
	$(BIN)/python -c "from athenad.config import sample; print(sample.render({}), end='')" > config/athenad.yaml

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-for-tests: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[test]"
	touch $@ .venv/installed
