"""The ways in through Tailscale and Cloudflare. The test takes the tunnel's place, at the tunnel's port."""

import json
import os
import signal
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from roost.model import limits
from roost.model.requests import WorkspaceEdit
from roost.model.workspace import Settings
from tests.rig.user_terminal import UserTerminal
from tests.rig.waiting import PATIENCE, has_ended, until
from tests.workspace.receiver import Receiver
from tests.workspace.tunnel_stand_in import NAME, PUBLIC
from tests.workspace.tunnels import Tunnels


@pytest.fixture
def tunnels(stopped_roost):
    return Tunnels(stopped_roost)


def pair(roost, *arguments):
    return json.loads(roost.cli("pair", "--json", *arguments))


def status(roost):
    return json.loads(roost.cli("status", "--json"))


def is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize(("via", "origin"), [("tailscale", f"https://{NAME}"), ("cloudflared", PUBLIC)])
def test_the_guards_hold_on_a_tunnel_and_none_closes_it_with_its_sockets(tunnels, via, origin):
    roost = tunnels.roost.start()
    link = pair(roost, "--via", via)["url"]
    assert link.startswith(f"{origin}/?token=") and roost.token not in link
    assert (status(roost)["via"], status(roost)["via_url"], status(roost)["url"]) == (via, origin, roost.url)
    ran, host = tunnels.ran(via), urlsplit(origin).netloc
    with httpx.Client(
        base_url=ran.target, headers={"Host": host}, trust_env=False, timeout=PATIENCE
    ) as phone:
        assert phone.get("/api/v1/sessions").status_code == 401
        cookie = phone.get(link.removeprefix(origin)).headers["set-cookie"]
        assert "Secure" in cookie and "HttpOnly" in cookie
        signed_in = {"Cookie": cookie.partition(";")[0], "Origin": origin}

        def answer(**headers):
            return phone.get("/api/v1/sessions", headers=signed_in | headers).status_code

        assert answer() == 200
        assert answer(Host="localhost") == answer(Host="other.example") == 403
        assert answer(Origin="https://other.example") == answer(Origin=f"{origin}:8443") == 403
        assert answer(**{"Tailscale-Funnel-Request": "?1"}) == 403
        assert phone.get(f"{roost.url}/api/v1/sessions", headers=signed_in).status_code == 403
        assert phone.post("/api/v1/ways", headers=signed_in, json={"via": "none"}).status_code == 409

        tries = range(limits.LOGIN_FAILURES_PER_MINUTE + 1)
        assert [phone.post("/api/v1/login", json={"token": "x"}).status_code for _ in tries][-2:] == [
            401,
            429,
        ]
        roost.client.request("POST", "login", {"token": roost.token})  # at the machine itself

    line = socket.create_connection(("127.0.0.1", ran.port))
    with connect(f"ws://{host}/api/v1/events", sock=line, additional_headers=signed_in) as events:
        events.recv(PATIENCE)
        assert roost.cli("pair", "--via", "none") == "The way in is closed."
        with pytest.raises(ConnectionClosed):
            while True:
                events.recv(PATIENCE)
    assert has_ended(ran.pid) and "via" not in status(roost)
    until(lambda: is_free(ran.port))


def test_a_tunnel_ends_with_a_killed_daemon_holds_its_port_until_then_and_is_remembered(tunnels):
    roost = tunnels.roost
    roost.env["TUNNEL_TOKEN"] = "of the user's own tunnel"
    roost.start()
    assert "Cloudflare can read all the traffic" in roost.cli("pair", "--via", "cloudflared")
    first = tunnels.ran("cloudflared")
    assert "TUNNEL_TOKEN" not in first.env and "--config" in first.argv
    roost.kill()
    until(lambda: has_ended(first.pid))
    assert (status(roost)["via"], status(roost)["via_url"]) == ("cloudflared", None)

    roost.start()
    assert pair(roost)["url"].startswith(PUBLIC)
    os.kill(crashed := tunnels.ran("cloudflared").pid, signal.SIGKILL)
    until(lambda: tunnels.ran("cloudflared").pid != crashed and status(roost)["via_url"])

    last = tunnels.ran("cloudflared")
    try:
        os.kill(status(roost)["pid"], signal.SIGSTOP)
        psutil.Process(last.pid).parent().kill()  # with the daemon, both of those that would end it
        roost.kill()
        assert not is_free(last.port) or has_ended(last.pid)
    finally:
        with suppress(ProcessLookupError):
            os.kill(last.pid, signal.SIGKILL)
    roost.cli("pair", "--via", "none")
    assert tunnels.ran("cloudflared").pid == last.pid


def test_tailscale_keeps_off_the_users_ports_and_a_failure_changes_nothing(tunnels):
    roost = tunnels.roost.start("--public-url", "https://example.com/roost")
    assert pair(roost)["url"].startswith("https://example.com/roost/?")
    for state, cure in (({"BackendState": "Stopped"}, "tailscale up"), ({"CertDomains": None}, "no HTTPS")):
        tunnels.give("status", json.dumps(state))
        assert cure in roost.refused("pair", "--via", "tailscale")
    assert "via" not in status(roost)

    tunnels.give("status", "{}")
    entries = {
        "TCP": {"443": {"HTTPS": True}},
        "AllowFunnel": {f"{NAME}:8443": True},
        "Foreground": {"session": {"TCP": {"8444": {"HTTPS": True}}}},
    }
    tunnels.give("entries", json.dumps(entries))
    assert pair(roost, "--via", "tailscale")["url"].startswith(f"https://{NAME}:8445/roost/?")
    tunnels.give("failure", 'failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel"')
    assert "has ended. It said: failed to request" in roost.refused("pair", "--via", "cloudflared")
    assert status(roost)["via"] == "tailscale" and not has_ended(tunnels.ran("tailscale").pid)
    proxied = {"Host": "example.com", "Origin": "https://example.com", **roost.client.headers}
    assert httpx.get(f"{roost.url}/api/v1/sessions", headers=proxied, trust_env=False).status_code == 200

    tunnels.give("failure", "")
    tunnels.give("entries", "{}")
    roost.kill()
    until(lambda: has_ended(tunnels.ran("tailscale").pid))
    roost.start()
    assert pair(roost)["url"].startswith(f"https://{NAME}:8445/?")  # the address that the phone knows
    with Receiver() as receiver:
        roost.client.request("PATCH", "workspace", WorkspaceEdit(settings=Settings(webhook_url=receiver.url)))
        roost.client.request("POST", "notifications/webhook/test")
        assert receiver.next().headers["Click"] == f"https://{NAME}:8445/settings"


def test_only_the_users_own_answer_opens_a_way(tunnels):
    roost = tunnels.roost.start()
    printed = roost.cli("pair", input="1\n")
    assert "▀" not in printed and "Only this machine" in printed and "--via tailscale" in printed
    inside = {"ROOST_SESSION": "any"}
    assert "may not change" in roost.refused("pair", "--via", "tailscale", "--allow-inside", env=inside)
    with UserTerminal(roost, "pair") as terminal:
        terminal.wait_for("Type a number")
        terminal.type("\r")
        assert terminal.exit_status() == 0
    assert "via" not in status(roost)

    with UserTerminal(roost, "pair") as terminal:
        terminal.wait_for("Type a number")
        terminal.type("9\r1\r")
        assert terminal.exit_status() == 0
        assert "▀" in terminal.contents() and f"https://{NAME}/?token=" in terminal.contents()
    assert f"Phones, via tailscale: https://{NAME}" in roost.cli("status")
