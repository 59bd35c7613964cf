# The real ntfy server, which the webhook's test starts on loopback.
NTFY_VERSION := 2.21.0
TEST_TOOLS += .tools/ntfy/ready-$(NTFY_VERSION)

.tools/ntfy/ready-$(NTFY_VERSION):
	rm -rf .tools/ntfy
	micromamba create -qy -p "$(CURDIR)/.tools/ntfy" -c conda-forge ntfy=$(NTFY_VERSION)
	touch $@
