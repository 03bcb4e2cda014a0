PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --no-compile --disable-pip-version-check -c constraints.txt
IS_SUPPORTED := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14) or sys.platform == "win32")'
IS_THE_SAME := test "$$($(BIN)/python -V 2>&1)" = "$$($(PYTHON) -V)"

# Compiling every installed file takes a minute, so Python must be free to keep what it compiles on first use.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick test approve lint

demo: .venv/runs
	$(BIN)/climops run --sample --home .demo

quick: .venv/develops
	$(BIN)/pytest -n 2 --dist loadfile tests/unit

test: .venv/develops
	$(BIN)/pytest -n 3 --dist worksteal

approve: .venv/develops
	APPROVE=1 $(BIN)/pytest tests/unit/test_approved_outlook.py

lint: .venv/develops
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A .venv in which no install has finished is made again if it is another Python's.
define environment
	@test -e .venv/runs || $(PYTHON) $(IS_SUPPORTED) || { \
		echo "climops needs Python 3.11 to 3.14 on Linux, macOS or WSL. Name one: make $(MAKECMDGOALS) PYTHON=python3.12"; \
		exit 1; }
	@test -e .venv/runs || { $(IS_THE_SAME) && test -x $(BIN)/pip; } || $(PYTHON) -m venv --clear .venv
endef

.venv/runs: pyproject.toml constraints.txt
	$(environment)
	$(INSTALL) -e .
	@touch $@

.venv/develops: pyproject.toml constraints.txt
	$(environment)
	$(INSTALL) --quiet -e '.[dev,tournament]'
	@touch .venv/runs $@
