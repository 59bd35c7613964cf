TEST_TOOLS += .tools/agents/ready

# Not `npm ci`: it refuses a lock file that lacks another platform's optional binaries.
# The install scripts start the agents, so they run apart, with a scratch HOME and none of your environment.
.tools/agents/ready: tests/tools/agents/package-lock.json | $(PYTHON_READY)
	mkdir -p .tools/agents
	cp tests/tools/agents/package.json tests/tools/agents/package-lock.json .tools/agents
	cd .tools/agents && $(NODE) npm install --ignore-scripts --no-audit --no-fund
	cd .tools/agents && mkdir -p home && \
		env -i HOME="$$PWD/home" TMPDIR="$$PWD/home" PATH="$(CURDIR)/.tools/bin:/usr/bin:/bin" \
		npm rebuild --offline @anthropic-ai/claude-code opencode-ai
	touch $@
