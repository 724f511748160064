# Every target does its own set-up. It needs Python 3.11 or newer, and Node.js 20 or newer with npm.
PYTHON ?= python3
BIN := .venv/bin
# Container images often set this, and then each of the many processes compiles the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow test-full test-newest test-windows chaos lint bench need-redis
.NOTPARALLEL:

# Status 2 (a difference) and 3 (incomplete) say something about the compiler, not about the farm.
OR_A_BUG := || { status=$$?; [ $$status -eq 2 ] || [ $$status -eq 3 ]; }

run: .venv/.compiler
	$(BIN)/farm submit examples/hunt.toml --set duration=90s $(ARGS) $(OR_A_BUG)

# Most tests wait for processes, so four at once keep two cores busy.
# In the folders' own order the long end-to-end files start first, and the short ones fill the end.
IN_PARALLEL := --numprocesses 4 --dist loadfile --no-loadscope-reorder
test: need-redis lint
	$(BIN)/pytest $(IN_PARALLEL) $(ARGS)

test-slow: need-redis .venv/.installed-dev
	$(BIN)/pytest $(IN_PARALLEL) -m 'slow and not full' $(ARGS)

test-full: need-redis lint test-newest
	$(BIN)/pytest -m 'not windows' $(ARGS)

# A short run on the newest Python and Node.js that conda-forge has.
NEWEST := $(CURDIR)/.venv/newest
test-newest: need-redis | $(BIN)/pip
	@command -v micromamba >/dev/null || { echo 'error: this needs `micromamba` on PATH; it is from conda-forge' >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(NEWEST)" --override-channels --channel conda-forge 'python>=3.15' 'nodejs>=26' pip
	"$(NEWEST)/bin/pip" install --quiet --disable-pip-version-check --editable '.[dev]'
	PATH="$(NEWEST)/bin:$$PATH" pytest tests/worker/targets/moonbit/toolchains/test_npm.py tests/end_to_end/test_cluster.py \
		tests/end_to_end/test_findings.py tests/end_to_end/test_reach.py

test-windows: need-redis .venv/.installed-dev
	@for program in wine x86_64-w64-mingw32-gcc micromamba; do command -v $$program >/dev/null || { \
		echo "error: the Windows tests need $$program on PATH"; \
		echo '  Debian: sudo apt-get install wine wine64 gcc-mingw-w64-x86-64-win32; micromamba is from conda-forge'; \
		exit 1; } >&2; done
	$(BIN)/pytest -m windows $(ARGS)

chaos: need-redis .venv/.installed-dev .venv/.compiler
	$(BIN)/python -m tests.chaos $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: need-redis .venv/.installed
	$(BIN)/python -m benchmarks.throughput $(ARGS)
	$(BIN)/python -m benchmarks.compare
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.coverage
	$(BIN)/python -m benchmarks.hunts
	$(BIN)/python -m benchmarks.fidelity

need-redis:
	@command -v redis-server >/dev/null || { \
		echo 'error: the tests need `redis-server` on PATH; they start and stop it themselves'; \
		echo '  Debian, Ubuntu: sudo apt-get install redis-server'; \
		echo '  macOS:          brew install redis'; \
		exit 1; } >&2

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo 'error: `$(PYTHON)` is not Python 3.11 or newer'; \
		echo '  name one that is: make PYTHON=python3.11 $(MAKECMDGOALS)'; \
		exit 1; } >&2
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

# A duration counts from the launch, so one sample fetches the compiler before the hunt's clock starts.
.venv/.compiler: | .venv/.installed
	$(BIN)/farm run --jobs 1 --set seed_start=0 --set output.directory=.venv/first-sample >/dev/null $(OR_A_BUG)
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/.installed
