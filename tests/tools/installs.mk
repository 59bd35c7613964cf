# Roost as users install it, with no Node on PATH. Made here because the tests themselves have no network.
TEST_TOOLS += installs
INSTALLS := $(CURDIR)/.tools/installs

.PHONY: installs
installs: build
	rm -rf "$(INSTALLS)"
	$(BIN)/python -m tests.tools.install_roost "$(INSTALLS)"
