PYTHON ?= python3
PLAN ?= examples/plans/team-invitations.md
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
PYTEST := $(BIN)/python -m pytest -q -n auto --dist worksteal
# The scenarios that `make quick` runs beside the unit tests.
QUICK := pull_requests issues_and_commands findings loop command_line check_config recorded_replies

.PHONY: review serve doctor test quick lint docs lock

review: $(VENV)/.runtime
	@$(BIN)/planharden review "$(PLAN)"

serve: $(VENV)/.runtime
	@$(BIN)/planharden serve

doctor: $(VENV)/.runtime
	@$(BIN)/planharden doctor

docs: $(VENV)/.dev
	$(BIN)/python -m tests.manual
	$(BIN)/planharden check-config --schema >deploy/planharden.schema.json

test: $(VENV)/.dev
	$(PYTEST)

quick: $(VENV)/.dev
	$(PYTEST) tests/unit $(QUICK:%=tests/scenarios/test_%.py)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. The runtime lock constrains the development one, so tests run on the versions that ship.
lock:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o deploy/requirements.lock
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra dev \
		-c deploy/requirements.lock -o deploy/requirements-dev.lock
	for extra in bedrock vertex openai; do \
		uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra $$extra \
			-c deploy/requirements-dev.lock -o deploy/requirements-$$extra.lock || exit; \
	done

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "planharden needs Python 3.11 or later; name one with PYTHON=...")'
	@echo "Creating $(VENV)" >&2
	@$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: deploy/requirements.lock pyproject.toml | $(BIN)/python
	@echo "Installing planharden" >&2
	@$(PIP) install -r deploy/requirements.lock
	@$(PIP) install --no-deps -e .
	@touch $@

$(VENV)/.dev: deploy/requirements-dev.lock $(VENV)/.runtime
	@echo "Installing the test tools" >&2
	@$(PIP) install -r deploy/requirements-dev.lock
	@touch $@
