PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALLED := .venv/installed

# DVC's stages call `regold` by name.
export PATH := $(BIN):$(PATH)
# uv installs no bytecode, so Python must be able to cache it on first import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: refresh test lint generated lock constraints train-environment

refresh: $(INSTALLED)
	@"$(BIN)/regold" validate params.yaml
	"$(BIN)/dvc" repro
	@echo "Report: $(CURDIR)/data/report.html"

test: $(INSTALLED)
	"$(BIN)/pytest" --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(INSTALLED)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

# schemas/ and docs/commands.md are generated from the code; a test fails when they are stale.
generated: $(INSTALLED)
	"$(BIN)/python" tools/generate.py

# dvc.lock as a fresh clone writes it: from a new project, with no earlier builds and no cache.
lock: $(INSTALLED)
	temporary=$$(mktemp -d) && "$(BIN)/regold" init "$$temporary/project" >/dev/null && cd "$$temporary/project" \
		&& REGOLD_CACHE="$$temporary/cache" "$(BIN)/dvc" repro --quiet && cp dvc.lock "$(CURDIR)" && rm -rf "$$temporary"

# Pin the latest compatible releases, for every platform.
constraints: $(INSTALLED)
	"$(BIN)/uv" pip compile pyproject.toml --extra dev --universal --python-version 3.15 --upgrade --quiet \
		--no-header --no-annotate --output-file constraints.txt

# For the tools that import transformers, which needs tokenizers<1. regold's own models do not run in it.
train-environment: $(INSTALLED)
	"$(BIN)/uv" venv --quiet --allow-existing --python "$(BIN)/python" .venv-train
	echo 'tokenizers>=0.23,<1' | "$(BIN)/uv" pip install --quiet --system-certs --python .venv-train --overrides - \
		--editable . --group train

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "regold needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --constraint constraints.txt uv
	"$(BIN)/uv" pip install --quiet --system-certs --python "$(BIN)/python" --constraint constraints.txt --editable ".[dev]"
	@touch $@
