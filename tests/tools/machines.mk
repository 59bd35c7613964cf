# The two real transports. The tests start their own sshd and nats-server, on loopback.
TEST_TOOLS += machines

.PHONY: machines
machines:
	tests/tools/need sshd openssh-server
	tests/tools/need ssh openssh-client
	tests/tools/need nats-server nats-server
	tests/tools/need openssl openssl
