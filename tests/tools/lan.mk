# `ip` joins the two hosts between which the way over the local network is tested.
TEST_TOOLS += lan

.PHONY: lan
lan:
	tests/tools/need ip iproute2
