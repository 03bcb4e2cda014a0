VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --no-compile --disable-pip-version-check -c constraints.txt
IS_SUPPORTED := -c 'import sys; sys.exit(not sys.version.startswith("$(VERSION).") or sys.platform == "win32")'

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

# A .venv of another Python is made again.
define environment
	@test -x $(BIN)/pip && $(BIN)/python $(IS_SUPPORTED) || { \
		$(PYTHON) $(IS_SUPPORTED) 2>/dev/null || { \
			echo "climops needs Python $(VERSION) on Linux, macOS or WSL. Install it, or give its path: make PYTHON=..."; \
			exit 1; }; \
		$(PYTHON) -m venv --clear .venv; }
endef

.venv/runs: pyproject.toml constraints.txt
	$(environment)
	$(INSTALL) -e .
	@touch $@

.venv/develops: pyproject.toml constraints.txt
	$(environment)
	$(INSTALL) --quiet -e '.[dev,tournament]'
	@touch .venv/runs $@
