TEST_TOOLS += browser

.PHONY: browser
browser: | $(PYTHON_READY)
	tests/tools/need chromium chromium fonts-noto-cjk fonts-noto-color-emoji || $(BIN)/playwright install chromium
