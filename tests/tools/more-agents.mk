# The further agents, which `make contract-more` runs.
VIBE_VERSION := 3.0.2
MORE_AGENTS := .tools/more-agents/ready .tools/vibe/ready-$(VIBE_VERSION)

# None needs its install script. Bun's would only move its binary to where this link points.
.tools/more-agents/ready: tests/tools/more-agents/package-lock.json | $(PYTHON_READY)
	mkdir -p .tools/more-agents
	cp tests/tools/more-agents/package.json tests/tools/more-agents/package-lock.json .tools/more-agents
	cd .tools/more-agents && $(NODE) npm install --ignore-scripts --no-audit --no-fund
	cd .tools/more-agents/node_modules && ln -sf ../$$(ls @oven/bun-*/bin/bun | head -1) .bin/bun
	touch $@

# Vibe needs a newer Python than Roost does. Only its own two commands go on the tests' PATH.
.tools/vibe/ready-$(VIBE_VERSION):
	rm -rf .tools/vibe
	micromamba create -qy -p "$(CURDIR)/.tools/vibe/python" -c conda-forge python=3.12 pip
	.tools/vibe/python/bin/pip install --quiet mistral-vibe==$(VIBE_VERSION)
	mkdir .tools/vibe/bin
	ln -s ../python/bin/vibe ../python/bin/vibe-acp .tools/vibe/bin
	touch $@
