# Needs only Python 3.11+ and make. If uv is not on PATH, it is installed into .uv/.
PYTHON ?= python3
UV := $(or $(shell command -v uv 2>/dev/null),.uv/bin/uv)
BIN := .venv/bin
INSTALL = "$(UV)" pip install --quiet --python $(BIN)/python --constraints constraints.txt --editable .

.PHONY: help run dev test coverage test-slow test-models bytecode lint bootstrap bench evals constraints clean

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

# The goal reaches the command through the environment, so neither make nor a shell reads it.
unexport GOAL
run: export MAKE_RUN_GOAL := $(value GOAL)
run: .venv/.product ## Run GOAL="…" in the sample workspace; ARGS="…" adds flags
	@$(BIN)/python main.py $(ARGS) -- $${MAKE_RUN_GOAL:+"$$MAKE_RUN_GOAL"}

dev: .venv/.product ## Serve the API and the web page on port 8000
	$(BIN)/tally serve $(ARGS)

test: bytecode ## Run the tests that need no key and no download
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 $(ARGS)

# Measuring coverage slows the tests by minutes, which CI has no time for.
coverage: ## Run those tests, and fail if they cover less than 90%
	$(MAKE) test ARGS="--cov $(ARGS)"

test-slow: bytecode ## Run the slow tests: real installs, a hundred kills, a chaos run
	$(BIN)/pytest -m "slow and not real_model" --numprocesses 2 --dist worksteal $(ARGS)

# A model needs every core, so these run one at a time.
test-models: bytecode ## Run the tests that download a real model
	$(BIN)/pytest -m real_model $(ARGS)

# Where PYTHONDONTWRITEBYTECODE is set, each `tally` that a test starts would compile the source anew.
bytecode: .venv/.dev
	@$(BIN)/python -m compileall -q src

lint: .venv/.dev ## Check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bootstrap: .venv/.dev ## Install everything, and start a .env
	@test -e .env || cp .env.example .env

bench: .venv/.dev ## Measure overhead beside the peers, each installed in its own environment
	UV="$(UV)" $(BIN)/python -m benchmarks.overhead $(ARGS)

evals: .venv/.product ## Measure task success on the model in force
	$(BIN)/python -m evals $(ARGS)

constraints: | $(UV) ## Pin the newest versions that pyproject.toml allows
	"$(UV)" export --quiet --upgrade --all-extras --all-groups --no-hashes --no-header \
		--no-annotate --no-emit-project > constraints.new && mv constraints.new constraints.txt

clean: ## Remove environments and caches, but no runs or models
	rm -rf .venv .uv .bench .coverage* .hypothesis .*_cache

.uv/bin/uv:
	$(PYTHON) -m venv .uv && .uv/bin/python -m pip install --quiet uv \
		|| { rm -rf .uv && $(PYTHON) -m pip install --quiet --target .uv uv; } \
		|| { echo "This Python has neither venv nor pip. Install uv, or python3-venv."; exit 1; }

$(BIN)/python: | $(UV)
	"$(UV)" venv --quiet --allow-existing .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python $(UV)
	@echo "Installing Tallystick into .venv" >&2
	@$(INSTALL)
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python $(UV)
	@echo "Installing Tallystick and its test tools into .venv" >&2
	@$(INSTALL) --group dev
	@touch $@ .venv/.product
