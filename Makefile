PYTHON ?= python3
BIN := .venv/bin
DENO := DENO_NO_UPDATE_CHECK=1 $(BIN)/deno
INSTALLED := .venv/installed

.PHONY: install demo test test-cluster lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: $(INSTALLED)
	test -f demo/samples.tsv || $(BIN)/python -m milcam.example demo
	$(BIN)/snakemake --cores all --directory demo --configfile config/demo.yaml --quiet rules
	@echo "The report is demo/results/report.html"

# Threads that spin while they wait would starve the other process.
test: $(INSTALLED)
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist worksteal

# Needs root on Debian or Ubuntu, and conda or micromamba.
test-cluster: $(INSTALLED)
	bash tests/cluster/install.sh
	$(BIN)/pytest -m cluster tests/cluster

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(DENO) lint
	$(DENO) fmt --check
	$(DENO) check src/milcam/page/static/page.js
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
