"""Roost as users install it: outside the checkout, with no Node on PATH."""

import re
import urllib.request

import pytest

from tests.rig.roost import TOOLS

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_serves_the_dashboard_and_hosts_an_agent(stopped_roost, source):
    roost, programs = stopped_roost, TOOLS / "installs" / source / "bin"
    roost.command = [str(programs / "roost")]
    roost.env |= {"PATH": str(programs), "ROOST_PORT": "0"}
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor)
    page = browser.open(roost.cli()).read().decode()
    script = re.search(r'<script[^>]* src="([^"]+)"', page)[1]
    assert b"api/v1" in browser.open(f"{roost.url}/{script.removeprefix('./')}").read()
    assert roost.cli("send", roost.cli("new", "demo"), "say Installed.", "--wait") == "Installed."
    assert list(programs.parent.glob("lib/*/site-packages/roost/static/injected/vscode/chats.js"))
    assert "claude" in roost.cli("providers")
