TEST_TOOLS += .tools/agents/ready

# Not `npm ci`: it refuses a lock file that lacks another platform's optional binaries.
.tools/agents/ready: tests/tools/agents/package-lock.json | $(PYTHON_READY)
	mkdir -p .tools/agents
	cp tests/tools/agents/package.json tests/tools/agents/package-lock.json .tools/agents
	cd .tools/agents && $(NODE) npm install --no-audit --no-fund
	touch $@
