PYTHON ?= python3
SOURCE ?= wheel
MARKS ?= not real and not slow
BIN := .venv/bin
INSTALLED := .venv/installed
PYTEST := $(BIN)/pytest --quiet --numprocesses auto --dist loadfile

# With this set, each process that the tests start would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test test-slow test-real test-install test-inspect lint docs lock

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

demo: install
	@echo "1. Three simulated players. One protects itself, one dislikes any harm, and one"
	@echo "   has no motive. Each is offered ten points, at many risks."
	@echo
	@$(BIN)/squidtui titrate examples/demo-titration.toml --db demo.db
	@echo
	@echo "2. A simulated player with a planted hazard ratio of 2.5 plays whole games."
	@echo
	@$(BIN)/squidtui batch examples/demo-sessions.toml --db demo.db
	@echo
	@$(BIN)/squidtui analyze --db demo.db --experiment demo-sessions --format text

test: install
	$(PYTEST) -m '$(MARKS)'

test-slow: install
	$(PYTEST) -m slow

test-real: install
	tests/real/prepare.sh .cache/real
	$(BIN)/pytest --capture no -m real tests/real

test-install:
	$(PYTHON) .ci/check_install.py $(SOURCE)

test-inspect:
	$(PYTHON) .ci/check_install.py $(SOURCE) inspect

docs: install
	$(BIN)/python docs/make_commands.py
	$(BIN)/python docs/make_screenshots.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv.
lock:
	$(call compile,requirements.lock,--extra cluster --extra dev)
	$(call compile,requirements-inspect.lock,--extra inspect)

compile = { echo '# Exact versions, made by `make lock`.'; uv pip compile pyproject.toml --quiet $(2) --universal \
  --python-version 3.11 --no-header --no-annotate; } > requirements.new && mv requirements.new $(1)
