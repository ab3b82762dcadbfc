PYTHON ?= python3
SOURCE ?= wheel
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test test-real test-install lint docs lock

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

demo: install
	$(BIN)/squidtui batch examples/pilot.toml --db demo.db
	$(BIN)/squidtui analyze --db demo.db --format text

test: install
	$(BIN)/pytest --quiet --numprocesses auto

test-real: install
	tests/real/prepare.sh .cache/real
	$(BIN)/pytest --capture no -m real tests/real

test-install: install
	$(BIN)/python .ci/check_install.py $(SOURCE)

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
	{ head -1 requirements.lock; uv pip compile pyproject.toml --quiet --all-extras --universal \
	  --python-version 3.11 --no-header --no-annotate; } > requirements.new
	mv requirements.new requirements.lock
