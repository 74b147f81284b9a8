PYTHON ?= python3
VENV ?= .venv
RUN = $(VENV)/bin/python

.PHONY: demo test lint

# Train on the starter corpus with the real workflow, then read paragraphs that it hasn't seen.
demo: $(VENV)/installed
	$(RUN) -m spacy project run all . --vars.corpus starter
	$(RUN) -m spacy_relval extract training/starter/pipeline assets/starter/demo.jsonl

# On two cores, a third worker fills the time that the Ray tests spend waiting.
test: $(VENV)/installed
	$(RUN) -m pytest -n 3 --dist worksteal

lint: $(VENV)/installed
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy

$(VENV)/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(RUN) -m pip install --quiet -c constraints.txt -e ".[test]"
	touch $@
