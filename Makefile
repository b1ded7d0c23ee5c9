PYTHON ?= python3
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

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.stamp: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/dev.stamp: requirements-dev.txt requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install -r requirements-dev.txt
	touch $@ .venv/run.stamp
