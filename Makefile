# The first of these that fits is used. The pinned packages have no builds for other versions.
PYTHON ?= python3 python3.14 python3.13 python3.12 python3.11
FITS := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
BIN := .venv/bin

.PHONY: run test lint demo

run: .venv/run.stamp
	$(BIN)/linklens $(ARGS)

# One thread each, since the workers already fill the cores.
test: .venv/dev.stamp
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist loadgroup $(ARGS)

# mypy does not follow pyproject.toml's package-dir, so it is shown the checkout under the package's name.
lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# A bare `import engine` would load a second copy of linklens.engine.
	! git grep -nE '^\s*(import|from) (app|assets|engine)\b' -- '*.py'
	mkdir -p .venv/types && ln -sfn ../.. .venv/types/linklens
	cd .venv/types && MYPYPATH=. ../bin/mypy --config-file ../../pyproject.toml \
		-p linklens.app -p linklens.engine -p linklens.assets -p linklens.benchmarks
	$(BIN)/lint-imports --no-logo

demo: .venv/run.stamp
	$(BIN)/pip install -e ".[rebuild-demo]"
	$(BIN)/python -m linklens.assets.rebuild $(ARGS)

# An environment that an unfit Python made, or that was left half made, is made anew.
ifneq ($(shell $(BIN)/python -c '$(FITS)' 2>/dev/null && test -x $(BIN)/pip && echo fits),fits)
.PHONY: .venv/pyvenv.cfg
endif

.venv/pyvenv.cfg:
	@for python in $(PYTHON); do \
		if "$$python" -c '$(FITS)' 2>/dev/null; then \
			echo "Making a new .venv with $$python"; exec "$$python" -m venv --clear .venv; \
		fi; \
	done; \
	echo 'LinkLens needs Python 3.11, 3.12, 3.13 or 3.14, and none was found as: $(PYTHON).' >&2; \
	echo 'Install one from python.org, or name yours: make run PYTHON=/path/to/python' >&2; exit 1

.venv/run.stamp: requirements.txt pyproject.toml .venv/pyvenv.cfg
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/dev.stamp: requirements-dev.txt requirements.txt pyproject.toml .venv/pyvenv.cfg
	$(BIN)/pip install -r requirements-dev.txt
	touch $@ .venv/run.stamp
