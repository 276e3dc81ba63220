PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
INSTALLED := .venv/installed

.PHONY: run test test-ci lint benchmarks

run: $(INSTALLED)  ## Train, score and record a model on the synthetic starter data
	.venv/bin/python -m textmill.project.starter data
	.venv/bin/textmill retrain

test: lint  ## Everything that works offline
	.venv/bin/pytest -n 2 --dist loadfile -m "not ci"

test-ci: $(INSTALLED)  ## Tests that need real data, a download, a browser or a server
	.venv/bin/pytest -n 2 --dist loadfile -m ci

benchmarks: $(INSTALLED)  ## Each feature beside its peer, on the data in TEXTMILL_DATA; takes hours
	for script in transformer interfaces data_stages recurrent extractive scores serving cluster; do \
		python benchmarks/$$script.py || exit; done
	python benchmarks/word_vectors.py speed
	python benchmarks/bart.py speed

lint: $(INSTALLED)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# Without compiled bytecode, each first import would take two to three times as long.
$(INSTALLED): pyproject.toml constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt uv
	.venv/bin/uv pip install --quiet --python .venv/bin/python --compile-bytecode \
		--constraint constraints.txt --editable ".[dev]"
	touch $@
