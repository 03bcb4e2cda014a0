PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo quick test approve lint

demo: .venv/installed
	$(BIN)/climops run --sample --home .demo

quick: .venv/installed
	$(BIN)/pytest -n 2 --dist loadfile tests/unit

test: .venv/installed
	$(BIN)/pytest -n 3 --dist worksteal

approve: .venv/installed
	APPROVE=1 $(BIN)/pytest tests/unit/test_approved_outlook.py

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check -c constraints.txt -e '.[dev,tournament]'
	touch $@
