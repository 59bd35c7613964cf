"""Chromium over its bare DevTools protocol.

Playwright would have the page's main thread copy each WebSocket frame to it, which no user's browser does.
"""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from websockets.sync.client import ClientConnection, connect

from tests.rig.roost import Roost
from tests.rig.waiting import until

_FLAGS = ("--headless", "--no-sandbox", "--no-first-run", "--disable-background-networking")


class Page:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket

    def call(self, method: str, **params: object) -> Any:
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        return next(each for each in map(json.loads, self._socket) if "id" in each)["result"]

    def evaluate(self, script: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=script)
        if "exceptionDetails" in answer:
            raise AssertionError(answer["result"]["description"])
        return answer["result"].get("value")

    @contextmanager
    def tracing(self, *categories: str) -> Iterator[list[Any]]:
        """Gives a list, which has the trace's events afterwards."""
        events: list[Any] = []
        self.call(
            "Tracing.start", traceConfig={"includedCategories": categories, "excludedCategories": ["*"]}
        )
        yield events
        self._socket.send(json.dumps({"id": 1, "method": "Tracing.end"}))
        for message in map(json.loads, self._socket):
            if message.get("method") == "Tracing.tracingComplete":
                break
            events += message.get("params", {}).get("value", ())


@contextmanager
def opened(roost: Roost) -> Iterator[Page]:
    """A blank page of 1440 by 900, in a new profile."""
    profile = Path(tempfile.mkdtemp(dir=roost.folder))
    command = [shutil.which("chromium"), *_FLAGS, "--remote-debugging-port=0", f"--user-data-dir={profile}"]
    with subprocess.Popen([*command, "about:blank"], env=roost.env, stderr=subprocess.DEVNULL) as browser:
        try:
            noted = profile / "DevToolsActivePort"
            port = until(lambda: noted.exists() and noted.read_text()).split()[0]
            tab = httpx.put(f"http://127.0.0.1:{port}/json/new", trust_env=False).json()
            with connect(
                tab["webSocketDebuggerUrl"], max_size=None, proxy=None, ping_interval=None
            ) as socket:
                page, size = Page(socket), {"width": 1440, "height": 900}
                page.call("Emulation.setDeviceMetricsOverride", **size, deviceScaleFactor=1, mobile=False)
                page.call("Emulation.setFocusEmulationEnabled", enabled=True)
                yield page
        finally:
            browser.terminate()
