PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint browser messages vendor

run: .venv/run.stamp
	@exec $(BIN)/toponymist serve $(ARGS)

test: .venv/test.stamp browser
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/test.stamp node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

.venv/run.stamp: requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@if [ "$$(uname -sm)" = "Darwin x86_64" ]; then \
		echo "PyTorch has no build for Intel Macs. Use Docker: see docs/deployment.md."; exit 1; fi
	@echo "Installing packages. On Linux, PyTorch is a download of about 3 GB; docs/configuration.md names a smaller one."
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/test.stamp: .venv/run.stamp requirements-test.txt
	$(BIN)/pip install --quiet -c requirements.txt -r requirements-test.txt
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --silent

# The system's Chromium where there is one or apt can add it, else Playwright's. The accessibility tests need npm.
browser: .venv/test.stamp $(if $(shell command -v npm),node_modules/.package-lock.json)
	@if [ -n "$$CHROMIUM" ] || command -v chromium >/dev/null || command -v google-chrome >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then \
		apt-get update -qq && apt-get install -y -qq chromium fonts-noto-core fonts-noto-color-emoji; \
	else $(BIN)/playwright install chromium; fi

# After changing a translated string. Needs GNU gettext.
messages: .venv/run.stamp
	for domain in django djangojs; do \
		$(BIN)/toponymist makemessages -l ar -d $$domain --no-location --no-obsolete --no-wrap -i node_modules -i vendor -i tests; \
	done
	cd annotator && ../$(BIN)/toponymist compilemessages

vendor: node_modules/.package-lock.json
	cp node_modules/world-atlas/LICENSE node_modules/world-atlas/countries-50m.json static/vendor/world-atlas/
	cp node_modules/topojson-client/LICENSE node_modules/topojson-client/dist/topojson-client.min.js static/vendor/topojson-client/
