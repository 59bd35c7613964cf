"""Roost as users install it: outside the checkout, with no Node on PATH."""

import re
import subprocess
import urllib.request

import pytest

from tests.rig.roost import TOOLS
from tests.rig.waiting import until

pytestmark = pytest.mark.slow

IMPORT_ALL = """
import importlib, pkgutil, roost
for module in pkgutil.walk_packages(roost.__path__, "roost."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
"""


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


def test_the_newest_dependencies_serve_every_module_and_route_and_an_agent_over_acp(stopped_roost):
    roost, programs = stopped_roost, TOOLS / "installs/wheel/bin"
    subprocess.run([programs / "python", "-c", IMPORT_ALL], env=roost.env, cwd=roost.work, check=True)
    roost.command = [str(programs / "roost")]
    assert "/api/v1/sessions" in roost.start().client.call(dict, "GET", "openapi.json")["paths"]
    session = roost.new("opencode-acp")
    assert roost.cli("send", session, "@@say Counted.", "--wait") == "Counted."
    assert until(lambda: roost.client.session(session).usage).output_tokens
