PYTHON ?= python3
BIN = .venv/bin
EXTRAS = postgres,openai,anthropic,chat,mcp,insight,embeddings
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt
PYTEST = $(BIN)/pytest --numprocesses auto
FRAMEWORKS = tests/conformance tests/mcp_proxy
DEPLOYMENT = tests/operations tests/test_install.py tests/gate/test_prefork_servers.py
CHAT = tests/chat tests/test_chat_example.py
CLIENTS = tests/apart/chat
PLATFORMS = x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin x86_64-apple-darwin \
  x86_64-pc-windows-msvc
NOT_INTEL_MAC = sys_platform != "darwin" or platform_machine != "x86_64"

.PHONY: check-wheels demo test test-browser test-chat test-deployment test-frameworks test-faults lint pin

demo: .venv/base
	$(BIN)/signoff demo

test: lint
	$(PYTEST) -m "not browser" $(addprefix --ignore ,$(FRAMEWORKS) $(DEPLOYMENT) $(CHAT))

test-browser: .venv/dev
	$(PYTEST) -m browser $(addprefix --ignore ,$(FRAMEWORKS))

# Without npm, the tests say what is missing.
test-chat: .venv/dev $(if $(shell command -v npm),$(CLIENTS)/node_modules)
	$(PYTEST) -m "not browser" $(CHAT)
	$(BIN)/pytest $(CLIENTS)

test-deployment: .venv/dev
	$(PYTEST) $(DEPLOYMENT)

test-frameworks: .venv/dev
	$(PYTEST) $(FRAMEWORKS)

test-faults: .venv/dev
	$(BIN)/pytest tests/apart/faults

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Needs uv.
pin:
	uv pip compile --quiet --no-header --no-annotate --python $(PYTHON) pyproject.toml --group dev \
	  --extra $(EXTRAS) --output-file constraints.txt >/dev/null
	perl -pi -e 's/^(argon2-cffi-bindings|cryptography)==\S+$$/$$& ; $(NOT_INTEL_MAC)/' constraints.txt

# Needs uv. It fails if a supported platform would have to compile one of the pinned packages.
check-wheels:
	for platform in $(PLATFORMS); do for python in 3.11 3.12 3.13 3.14; do \
	  echo $$platform $$python; \
	  uv pip compile --quiet pyproject.toml --extra postgres --constraint constraints.txt \
	    --only-binary :all: --python-platform $$platform --python-version $$python >/dev/null || exit; \
	done; done

include apart.mk

$(CLIENTS)/node_modules: $(CLIENTS)/package.json
	cd $(CLIENTS) && npm install --loglevel error
	touch $@

.venv/base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) "pip>=25.1"
	$(INSTALL) --editable .
	touch $@

.venv/dev: .venv/base
	$(INSTALL) --editable ".[$(EXTRAS)]" --group dev
	touch $@
