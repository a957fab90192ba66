PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint setup setup-tests test-installs wheel app screenshot bench

run: setup
	@$(BIN)/webmcp-inspector $(ARGS)

test: lint
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: setup-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	npx biome check --error-on-warnings
	$(BIN)/mypy
	npx tsc
	$(BIN)/lint-imports

setup:
	@$(PYTHON) packaging/prepare.py

setup-tests:
	@$(PYTHON) packaging/prepare.py test

bench: setup-tests
	$(BIN)/python -m tests.bench $(ARGS)

wheel: setup-tests
	$(BIN)/python -m build

app:
	@$(PYTHON) packaging/prepare.py app
	$(BIN)/pyinstaller --noconfirm --log-level WARN packaging/app/app.spec

test-installs:
	@$(PYTHON) packaging/prepare.py installs
	$(BIN)/pytest -v -m installs tests/packaging $(ARGS)

screenshot: setup-tests
	xvfb-run -a -s "-screen 0 1920x1200x24" $(BIN)/python packaging/screenshot.py $(ARGS)
