PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test sweep fuzz lint lock bench soak baseline

setup: .venv/installed
	@$(BIN)/python scripts/install_system.py

# uv is much quicker; pip is there for an index that only pip is set up to reach.
.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Fogbox needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "$$(grep '^uv==' requirements.lock)"
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.lock -e . \
		|| $(BIN)/python -m pip install --quiet -r requirements.lock -e .
	touch $@

demo: setup
	$(BIN)/fogbox run maze --track pure-vision --agent explorer

test: setup
	$(BIN)/pytest -q -n 2 --dist worksteal

sweep: setup
	$(BIN)/pytest -q -m sweep --timeout 3600

# Atheris lacks wheels for many platforms, so it is not among the locked packages.
fuzz: .venv/installed
	$(BIN)/python -m pip install --quiet 'atheris>=3'
	$(BIN)/python -m tests.fuzz

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml -o requirements.lock

bench: setup
	$(BIN)/python -m benchmarks

soak: setup
	$(BIN)/python -m benchmarks.soak

baseline: setup
	$(BIN)/uv pip install --quiet --python $(BIN)/python -r benchmarks/baseline/requirements.txt \
		|| $(BIN)/python -m pip install --quiet -r benchmarks/baseline/requirements.txt
	$(BIN)/python -m benchmarks.baseline $(ARGS)
