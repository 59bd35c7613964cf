"""Agent extensions in the test IDE: stand-ins, whose part the test plays, or real ones that it listens to."""

import json
import shutil
import socket
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.rig.waiting import until


class Panel:
    """The extension's side of its webview, also after a reload. A subclass hears what the page posts."""

    id: str
    html = "<script>addEventListener('message', ({ data }) => console.log(JSON.stringify(data)))</script>"
    """Like some real extensions, it logs its state."""
    built = None
    """The folder of the real extension, to run in place of a stand-in."""

    def __init__(self, ide):
        """Installs the extension, so the IDE must not have started."""
        self.ide, self.received = ide, []
        self._writing, self._load = threading.Lock(), None
        self._server = socket.create_server(("127.0.0.1", 0))
        self._install(ide.folder / "extensions" / self.id)
        threading.Thread(target=self._accept, daemon=True).start()

    def open(self):
        """Show the panel, unless it has been shown since the window was loaded."""
        if self._load != self.ide.loads:
            self.ide.window.command(f"Open {self.id}")
            until(lambda: self._load == self.ide.loads, self.ide.window.describe)
        return self

    def on_load(self):
        pass

    def hear(self, message):
        pass

    def overhear(self, message):
        """What a real extension posts to its panel."""

    def post(self, message):
        self._write({"post": message})

    def click(self, message):
        """Give a real extension what its panel would post."""
        self._write({"click": message})

    def _install(self, folder):
        publisher, name = self.id.split(".")
        if self.built:
            shutil.copytree(self.built, folder)
            manifest = json.loads((folder / "package.json").read_text())
            manifest["wrapped"] = manifest["main"]
        else:
            folder.mkdir(parents=True)
            view = {"id": f"{name}.view", "name": name, "type": "webview", "visibility": "collapsed"}
            bar = {"activitybar": [{"id": name, "title": name, "icon": "$(beaker)"}]}
            manifest = {"publisher": publisher, "name": name, "version": "0.0.1"}
            manifest["engines"] = {"vscode": "^1.100.0"}
            manifest["contributes"] = {"viewsContainers": bar, "views": {name: [view]}, "commands": []}
        manifest["contributes"]["commands"].append({"command": f"{name}.open", "title": f"Open {self.id}"})
        (folder / "package.json").write_text(json.dumps(manifest | {"main": "main.js"}))
        (folder / "port").write_text(str(self._server.getsockname()[1]))
        shutil.copy(Path(__file__).with_suffix(".js"), folder / "main.js")

    def _write(self, record):
        with self._writing:
            self._socket.sendall(f"{json.dumps(record)}\n".encode())

    def _accept(self):
        while True:
            self._socket = self._server.accept()[0]
            if not self.built:
                self._write({"html": self.html})
            self.on_load()
            self._load = self.ide.loads
            threading.Thread(target=self._listen, args=[self._socket], daemon=True).start()

    def _listen(self, connection):
        with connection.makefile(encoding="utf-8") as lines, suppress(ConnectionError):
            for line in lines:
                match json.loads(line):
                    case _ if connection is not self._socket:  # an extension host outlives its window a while
                        pass
                    case {"heard": message}:
                        self.hear(message)
                        self.received.append(message)
                    case {"posted": message}:
                        self.overhear(message)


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
