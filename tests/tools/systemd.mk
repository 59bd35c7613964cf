TEST_TOOLS += systemd

.PHONY: systemd
systemd:
	tests/tools/need systemd-analyze systemd
