TEST_TOOLS += .tools/agents/ready

.tools/agents/ready: tests/tools/agents/package-lock.json | $(PYTHON_READY)
	mkdir -p .tools/agents
	cp tests/tools/agents/package.json tests/tools/agents/package-lock.json .tools/agents
	cd .tools/agents && $(NODE) npm ci --no-audit --no-fund
	touch $@
