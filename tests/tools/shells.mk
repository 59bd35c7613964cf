TEST_TOOLS += shells

.PHONY: shells
shells:
	tests/tools/need zsh zsh
	tests/tools/need fish fish
