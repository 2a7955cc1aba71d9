# Each target sets up the virtual environment with just the extras that it needs.
PYTHON ?= python3
VENV ?= .venv
# Further requirements, such as PINS='scikit-learn==1.6.1'.
PINS ?=
RUN = $(VENV)/bin/python
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(RUN) -m pytest -q -n auto --maxprocesses 4 --dist worksteal

.PHONY: demo test test-all lint docs bench clean

demo: $(VENV)/.package
	$(RUN) benchmarks/demo.py

test: $(VENV)/.with-test
	$(PYTEST) -m 'not slow'

# Also the sweeps over other libraries' estimators, Dask, and the limits on memory.
test-all: test
	$(PYTEST) -m slow

lint: $(VENV)/.with-lint
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy

docs: $(VENV)/.with-docs
	$(RUN) -m sphinx -W --keep-going -b html docs docs/_build/html

bench: $(VENV)/.with-bench $(VENV)/.peers
	for name in blend business trust novelty wide export accuracy native published probabilities reweighting decisions speed linear scale metrics descriptive; \
	do $(RUN) benchmarks/$$name.py || exit; done

clean:
	rm -rf $(VENV) build dist docs/_build docs/auto_examples docs/generated

$(RUN):
	$(PYTHON) -m venv $(VENV)

$(VENV)/.package: pyproject.toml | $(RUN)
	$(RUN) -m pip install --quiet --editable . $(PINS)
	touch $@

$(VENV)/.with-%: pyproject.toml | $(RUN)
	$(RUN) -m pip install --quiet --editable '.[$*]' $(PINS)
	touch $@

$(VENV)/.peers: benchmarks/requirements-descriptive.txt | $(RUN)
	$(RUN) -m pip install --quiet --requirement $<
	$(RUN) -m pip install --quiet --no-deps pysubgroup==0.9.0
	touch $@
