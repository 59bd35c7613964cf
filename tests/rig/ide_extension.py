"""Stand-ins for agent extensions that cannot be installed here: the test plays the extension's part."""

import json
import shutil
import socket
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.rig.waiting import until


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
    """The extension's side of its webview, also after a reload. A subclass hears what the page posts."""

    id: str
    html = "<script>addEventListener('message', ({ data }) => console.log(JSON.stringify(data)))</script>"
    """Like some real extensions, it logs its state."""

    def __init__(self, ide):
        self.ide, self.received, self.loads = ide, [], 0
        self._writing = threading.Lock()
        self._server = socket.create_server(("127.0.0.1", 0))
        (ide.folder / "extensions" / self.id / "port").write_text(str(self._server.getsockname()[1]))
        threading.Thread(target=self._accept, daemon=True).start()

    def open(self, loads=0):
        self.ide.window.command(f"Open {self.id}")
        until(lambda: self.loads > loads)
        return self

    def on_load(self):
        pass

    def hear(self, message):
        pass

    def post(self, message):
        self._write({"post": message})

    def _write(self, record):
        with self._writing:
            self._socket.sendall(f"{json.dumps(record)}\n".encode())

    def _accept(self):
        while True:
            self._socket = self._server.accept()[0]
            self.on_load()
            self._write({"html": self.html})
            self.loads += 1
            threading.Thread(target=self._listen, args=[self._socket], daemon=True).start()

    def _listen(self, connection):
        with connection, connection.makefile(encoding="utf-8") as lines, suppress(ConnectionError):
            for line in lines:
                self.hear(message := json.loads(line))
                self.received.append(message)


class Tap:
    """Stands between Roost and a debug port, and keeps every byte that Roost is sent."""

    def __init__(self, port):
        self.heard = bytearray()
        self._is_cut, self._links = False, []
        self._port, self._server = port, socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._server.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    @contextmanager
    def cut(self):
        self._is_cut = True
        for link in self._links:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
        try:
            yield
        finally:
            self._is_cut = False

    def _accept(self):
        while True:
            self._links.append(roost := self._server.accept()[0])
            try:
                if self._is_cut:
                    raise ConnectionError
                ide = socket.create_connection(("127.0.0.1", self._port))
            except OSError:
                roost.close()
                continue
            for ends in ((roost, ide, bytearray()), (ide, roost, self.heard)):
                threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, sink, kept):
        with source, suppress(OSError):
            while data := source.recv(65536):
                kept += data
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
