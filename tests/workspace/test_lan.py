"""The way in over the local network, between two network namespaces that a cable joins."""

import ctypes
import hashlib
import http.client
import json
import os
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from ipaddress import IPv4Address
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from roost.server.ways import certificate
from tests.rig.network import CLONE_NEWNET
from tests.rig.waiting import PATIENCE, until


class Host:
    """A network namespace, and the one thread that is in it. What that thread opens or starts stays there."""

    def __init__(self):
        self._thread = ThreadPoolExecutor(1)
        assert self.do(ctypes.CDLL(None).unshare, CLONE_NEWNET) == 0, "This test needs network namespaces"
        self.namespace = self.do(os.open, "/proc/thread-self/ns/net", os.O_RDONLY)
        self.ip("link set lo up")

    def do(self, function, *arguments, **options):
        return self._thread.submit(function, *arguments, **options).result()

    def ip(self, command, **options):
        self.do(
            subprocess.run,
            ["ip", *command.split()],
            env={"PATH": "/usr/sbin:/sbin:/usr/bin"},
            check=True,
            **options,
        )

    def close(self):
        os.close(self.namespace)
        self._thread.shutdown()


@pytest.fixture
def hosts():
    with closing(Host()) as desk, closing(Host()) as phone:
        yield desk, phone


def plug(desk, phone):
    far = f"/proc/self/fd/{phone.namespace}"
    desk.ip(f"link add eth0 type veth peer name wlan0 netns {far}", pass_fds=[phone.namespace])
    for host, name, address in ((desk, "eth0", "192.168.7.2/24"), (phone, "wlan0", "192.168.7.9/24")):
        host.ip(f"address add {address} dev {name}")
        host.ip(f"link set {name} up")


def move(desk, address):
    desk.ip("address flush dev eth0")
    desk.ip(f"address add {address} dev eth0")


def dial(phone, url, fingerprint):
    """A TLS connection, checked as a careful person would: by the fingerprint, and then in full."""
    address = (urlsplit(url).hostname, urlsplit(url).port)
    shown = phone.do(ssl.get_server_certificate, address, timeout=PATIENCE)
    assert hashlib.sha256(ssl.PEM_cert_to_DER_cert(shown)).digest().hex(":").upper() == fingerprint
    line = phone.do(socket.create_connection, address, PATIENCE)
    return line, ssl.create_default_context(cadata=shown)


def get(phone, url, fingerprint, **headers):
    parts, (line, trust) = urlsplit(url), dial(phone, url, fingerprint)
    with closing(http.client.HTTPConnection(parts.netloc)) as connection:
        connection.sock = trust.wrap_socket(line, server_hostname=parts.hostname)
        connection.request("GET", f"{parts.path}?{parts.query}", headers=headers)
        return connection.getresponse()


def is_refused(host, address, port):
    with host.do(socket.socket) as probe:
        return probe.connect_ex((address, port)) != 0


@pytest.mark.slow
def test_a_phone_pairs_over_tls_until_the_way_is_closed_or_the_machine_leaves(stopped_roost, hosts):
    roost, (desk, phone) = stopped_roost, hosts

    def run(*arguments):
        return json.loads(desk.do(roost.cli, *arguments, "--json"))

    def status_with(field, text):
        return until(lambda: text in ((now := run("status"))[field] or "") and now)

    desk.do(roost.start)
    port = urlsplit(roost.url).port
    assert "no private address" in desk.do(roost.refused, "pair", "--via", "lan")
    plug(desk, phone)
    assert not run("pair")["reachable"] and is_refused(phone, "192.168.7.2", port)

    until(lambda: desk.do(roost.run, "pair", "--via", "lan").returncode == 0)  # once the cable has a carrier
    pairing, origin = run("pair"), f"https://192.168.7.2:{port}"
    mark = pairing["way"]["fingerprint"]
    assert pairing["url"].startswith(f"{origin}/?token=") and mark in desk.do(roost.cli, "pair")
    desk.ip("address add 10.9.9.2/24 dev eth0")
    assert is_refused(desk, "10.9.9.2", port)

    sessions = f"{origin}/api/v1/sessions"
    assert get(phone, sessions, mark).status == 401
    cookie = get(phone, pairing["url"], mark).headers["set-cookie"]
    assert "Secure" in cookie
    signed_in = {"Cookie": cookie.partition(";")[0], "Origin": origin}
    for foreign in ({"Host": "localhost"}, {"Host": "rebound.example"}, {"Origin": "https://192.168.7.2"}):
        assert get(phone, sessions, mark, **signed_in | foreign).status == 403

    roost.kill()
    desk.do(roost.start)
    assert status_with("via_url", origin)["fingerprint"] == mark
    assert get(phone, sessions, mark, **signed_in).status == 200

    move(desk, "192.168.7.3/24")
    moved = status_with("via_url", "192.168.7.3")
    assert get(phone, f"{moved['via_url']}/", moved["fingerprint"]).status == 401
    move(desk, "10.1.1.2/24")
    assert status_with("via_problem", "has left the network 192.168.7.0/24")["via_url"] is None
    assert is_refused(desk, "10.1.1.2", port) and not run("pair")["reachable"]
    move(desk, "192.168.7.2/24")
    status_with("via_url", origin)

    (line, trust), (dawdler, _) = dial(phone, origin, mark), dial(phone, origin, mark)
    url = f"wss://192.168.7.2:{port}/api/v1/events"
    with dawdler, connect(url, sock=line, ssl=trust, additional_headers=signed_in) as events:
        events.recv(PATIENCE)
        run("pair", "--via", "none")
        with pytest.raises(ConnectionClosed):
            while True:
                events.recv(PATIENCE)
        with trust.wrap_socket(
            dawdler, server_hostname="192.168.7.2"
        ) as late:  # connected before the closing
            head = f"Host: 192.168.7.2:{port}\r\nCookie: {signed_in['Cookie']}"
            late.sendall(f"GET /api/v1/sessions HTTP/1.1\r\n{head}\r\n\r\n".encode())
            assert late.recv(12) == b"HTTP/1.1 403"
    assert is_refused(phone, "192.168.7.2", port)


def test_a_certificate_is_private_kept_and_made_anew_when_damaged(tmp_path):
    def fingerprint():
        return certificate.load(tmp_path, IPv4Address("192.168.7.2"))[1]

    first, [path] = fingerprint(), tmp_path.iterdir()
    assert fingerprint() == first and path.stat().st_mode & 0o077 == 0
    path.write_text(path.read_text()[:-100])
    assert fingerprint() != first
