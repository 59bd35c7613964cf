"""Stand-ins for agent extensions that cannot be installed here: the test plays the extension's part."""

import json
import shutil
import socket
import threading
from contextlib import suppress
from pathlib import Path

from tests.rig.waiting import PATIENCE


def install(folder, extension_id):
    publisher, name = extension_id.split(".")
    view = {"id": f"{name}.view", "name": name, "type": "webview", "visibility": "collapsed"}
    manifest = {
        "publisher": publisher,
        "name": name,
        "version": "0.0.1",
        "engines": {"vscode": "^1.100.0"},
        "main": "main.js",
        "contributes": {
            "viewsContainers": {"activitybar": [{"id": name, "title": name, "icon": "$(beaker)"}]},
            "views": {name: [view]},
            "commands": [{"command": f"{name}.open", "title": f"Open {extension_id}"}],
        },
    }
    (folder := folder / extension_id).mkdir(parents=True)
    (folder / "package.json").write_text(json.dumps(manifest))
    shutil.copy(Path(__file__).with_suffix(".js"), folder / "main.js")


class Panel:
    """Opens an extension's webview in a window. `respond(panel, message)` hears what the page posts."""

    def __init__(self, ide, window, extension_id, html, respond=lambda panel, message: None):
        self.received = []
        self._respond = respond
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(PATIENCE)
            (ide.folder / "extensions" / extension_id / "port").write_text(str(server.getsockname()[1]))
            window.command(f"Open {extension_id}")
            self._socket = server.accept()[0]
        self.show(html)
        threading.Thread(target=self._listen, daemon=True).start()

    def show(self, html):
        self._write({"html": html})

    def post(self, message):
        self._write({"post": message})

    def _write(self, record):
        self._socket.sendall(f"{json.dumps(record)}\n".encode())

    def _listen(self):
        with self._socket, self._socket.makefile(encoding="utf-8") as lines, suppress(ConnectionError):
            for line in lines:
                self.received.append(message := json.loads(line))
                self._respond(self, message)
