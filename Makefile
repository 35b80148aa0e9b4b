# Needs only Python 3.11 or later, make and a C compiler. uv is fetched into .tools if it is not installed.
PYTHON ?= python3
UV := $(if $(shell command -v uv 2>/dev/null),uv,.tools/bin/uv)
NEEDS_UV := $(filter .tools/%,$(UV))
BUF ?= buf
ACTIONLINT ?= actionlint
BIOME ?= npx --yes @biomejs/biome@2.6.11

.PHONY: demo test test-on test-all lint format bench setup clean

demo: setup
	@$(UV) run --no-sync hustings demo

test: setup
	$(UV) run --no-sync pytest --numprocesses 2 --dist loadfile -m "not tools"

# The same on another Python, given by its version or its path, in an environment of its own: make test-on ON=3.15
test-on:
	$(if $(ON),,$(error name a Python, as in: make test-on ON=3.15))
	UV_PYTHON="$(ON)" UV_PROJECT_ENVIRONMENT=.tools/test-on $(MAKE) test

test-all: setup
	@$(UV) sync --inexact --compile-bytecode --group ray
	@$(UV) sync --inexact --group train
	$(UV) run --no-sync pytest $(TESTS)

lint: $(NEEDS_UV)
	$(UV) sync --inexact --group lint
	$(UV) run --no-sync ruff check
	$(UV) run --no-sync ruff format --check
	$(UV) run --no-sync mypy
	$(UV) run --no-sync mypy --platform win32 -p hustings_service -p hustings_bots
	$(UV) run --no-sync lint-imports
	$(BUF) lint
	$(BUF) breaking --against tests/compatibility/released/protocol.binpb
	$(ACTIONLINT)
	$(BIOME) ci --error-on-warnings

format: $(NEEDS_UV)
	$(UV) run --group lint ruff check --fix-only
	$(UV) run --group lint ruff format
	$(BIOME) check --write

bench: $(NEEDS_UV)
	$(UV) run --group bench python -m benchmarks.engine
	$(UV) run --group bench python -m benchmarks.learning
	$(UV) run --group bench python -m benchmarks.library
	$(UV) run --group bench python -m benchmarks.clocks
	$(UV) run --group bench --group test python -m benchmarks.ratings speed
	$(UV) run python -m benchmarks.survey
	$(UV) run python -m benchmarks.store
	$(UV) run python -m benchmarks.viewer
	$(UV) run python -m benchmarks.pages
	$(UV) run python -m benchmarks.classroom
	$(UV) run python -m benchmarks.contest
	$(UV) run python -m benchmarks.turns
	$(UV) run python -m benchmarks.referee
	$(UV) run --group ray python -m benchmarks.cluster

setup: $(NEEDS_UV)
	@$(UV) sync --inexact --compile-bytecode
	@$(UV) run --no-sync python -m compileall -q engine proto bots tournament service

.tools/bin/uv:
	$(PYTHON) -m pip install --quiet --target .tools uv || { $(PYTHON) -m venv .tools && .tools/bin/python -m pip install --quiet uv; }

clean:
	rm -rf .venv .tools build dist *.egg-info
	find engine proto service \( -name '*.so' -o -name '*.pyd' -o -name '*_pb2*' -o -name codes.pxd -o -name '*.egg-info' \) -prune -exec rm -rf {} +
