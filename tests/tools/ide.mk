# Real VS Code with its own chat: code-server, which the tests open in Chromium.
CODE_SERVER_VERSION := 4.139.1
CODE_SERVER := .tools/code-server
TEST_TOOLS += $(CODE_SERVER)/ready-$(CODE_SERVER_VERSION)

# Its install scripts need a compiler and the internet, and neither chat nor the terminal needs them.
$(CODE_SERVER)/ready-$(CODE_SERVER_VERSION): | $(PYTHON_READY)
	rm -rf $(CODE_SERVER)
	mkdir -p $(CODE_SERVER)
	cd $(CODE_SERVER) && $(NODE) npm pack --silent code-server@$(CODE_SERVER_VERSION) && \
		tar --strip-components 1 -xzf code-server-*.tgz && rm code-server-*.tgz
	export $(NODE); for part in . lib/vscode lib/vscode/extensions; do \
		(cd $(CODE_SERVER)/$$part && npm install --omit=dev --ignore-scripts --no-audit --no-fund) || exit; \
	done
	$(NODE) node tests/tools/ide_webviews.js $(CODE_SERVER)/lib/vscode/out/server-main.js
	touch $@
