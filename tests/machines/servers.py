"""A real sshd and a real nats-server on loopback, and a cable that can be cut."""

import os
import pwd
import re
import shutil
import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from tests.rig.roost import CHECKOUT
from tests.rig.waiting import until


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin")
    assert found, f"{name} is not installed. Run `make machines`."
    return found


def free_port():
    """Below the range that the system hands out, so that it is still free after a server's restart."""
    while True:
        port = 12000 + int.from_bytes(os.urandom(2)) % 18000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Server:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.log = folder / "log"
        self.process = None
        folder.mkdir(parents=True)

    def __enter__(self):
        return self.start()

    def __exit__(self, *failure):
        self.kill()

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.argv, env={}, stdout=log, stderr=log)
        until(lambda: self.ready in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()


class Nats(Server):
    ready = "Server is ready"

    def __init__(self, folder, config="jetstream {}"):
        super().__init__(folder)
        (folder / "nats.conf").write_text(config)
        self.argv = [
            program("nats-server"),
            "-c",
            folder / "nats.conf",
            "-a",
            "127.0.0.1",
            "-p",
            str(self.port),
        ]
        self.argv += ["-sd", folder / "store"]

    def url(self, login="", port=None):
        return f"nats://{login}{'@' if login else ''}127.0.0.1:{port or self.port}"


def documented_config():
    """The server configuration in the manual, as it stands there."""
    return re.search(r"```conf\n(.*?)```", (CHECKOUT / "docs/machines.md").read_text(), re.DOTALL)[1]


class Sshd(Server):
    """A login gets the scratch environment of `roost`, and nothing of this user's."""

    ready = "Server listening"

    def __init__(self, folder, roost, *, jump_to=None, **env):
        super().__init__(folder)
        for key in ("host", "user"):
            make_key(folder / key)
        variables = " ".join(f'"{name}={value}"' for name, value in (roost.env | env).items())
        forwarding = "DisableForwarding yes"
        if jump_to:
            forwarding = f"PermitOpen 127.0.0.1:{jump_to.port} 127.0.0.1:{self.port}"
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nUsePAM no\nPermitUserRC no\n"
            f"PasswordAuthentication no\nKbdInteractiveAuthentication no\n{forwarding}\n"
            f"SetEnv {variables}\n"
        )
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # its service would make this
        self.argv = [program("sshd"), "-D", "-e", "-f", folder / "sshd_config"]

    def host_key(self):
        return (self.folder / "host.pub").read_text()


def make_key(path):
    subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path], check=True)
    return path


def introduce(roost, alias, sshd, *, port=None, key=None, host_key=None, settings=()):
    """Put a host in the SSH configuration of `roost`'s user. Call it before that daemon starts.

    ssh finds its files through the password database and not through HOME, so a wrapper names them.
    """
    folder = roost.folder / "ssh"
    if not folder.exists():
        folder.mkdir()
        (folder / "ssh").write_text(f'#!/bin/sh\nexec {program("ssh")} -F {folder}/config "$@"\n')
        (folder / "ssh").chmod(0o755)
        roost.env["PATH"] = f"{folder}:{roost.env['PATH']}"
    known = sshd.host_key() if host_key is None else host_key
    (folder / f"known-{alias}").write_text(known and f"{alias} {known}")
    with (folder / "config").open("a") as config:
        config.write(
            f"Host {alias}\n HostName 127.0.0.1\n Port {port or sshd.port}\n HostKeyAlias {alias}\n"
            f" User {pwd.getpwuid(os.geteuid()).pw_name}\n IdentityFile {key or sshd.folder / 'user'}\n"
            f" IdentitiesOnly yes\n IdentityAgent none\n GlobalKnownHostsFile /dev/null\n"
            f" UserKnownHostsFile {folder}/known-{alias}\n KexAlgorithms curve25519-sha256\n"
        )
        config.writelines(f" {setting}\n" for setting in settings)


class Cable:
    """A TCP relay to a port. Cut, it drops every connection; stalled, it holds bytes back without a word."""

    def __init__(self, target):
        self._target = target
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = []
        self._is_cut = False
        self._flowing = {way: threading.Event() for way in ("out", "back")}
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self._sockets.append(self._listener)
        self.cut()

    def cut(self):
        self._is_cut = True
        while self._sockets:
            _hang_up(self._sockets.pop())
        for flowing in self._flowing.values():
            flowing.set()

    def stall(self, *ways):
        for way in ways or self._flowing:
            self._flowing[way].clear()

    def mend(self):
        self._is_cut = False
        for flowing in self._flowing.values():
            flowing.set()

    def _accept(self):
        with suppress(OSError), self._listener:
            while True:
                near = self._listener.accept()[0]
                self._sockets.append(near)
                try:
                    self._sockets.append(far := socket.create_connection(("127.0.0.1", self._target)))
                except OSError:
                    _hang_up(near)
                    continue
                for ends in ((near, far, "out"), (far, near, "back")):
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, sink, way):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self._is_cut and (data := source.recv(65536)):
                self._flowing[way].wait()
                sink.sendall(data)
        _hang_up(source)
        _hang_up(sink)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
