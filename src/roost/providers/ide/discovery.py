"""Finds this user's running IDEs and their debug ports, without connecting to anything."""

import os
import pwd
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from roost.providers.ide.catalog import APPS, App

# Chromium rewrites its arguments as one text, so they are searched as one.
_PORT = re.compile(r" --remote-debugging-port[= ](\d{1,5})\b")
_DATA = re.compile(r" --user-data-dir[= ](.+?)(?= --|$)")
_NOT_MAIN = re.compile(r" --type=|/cli\.js\b| tunnel\b| serve-web\b")
_NAMES = {name.lower()[:15] for app in APPS for name in (*app.commands, *app.bundles, *app.data_folders)}
_PORT_FILE = "DevToolsActivePort"


@dataclass(frozen=True)
class Port:
    """The address of an IDE's debugging port."""

    address: str
    path: str | None = None
    """Of the socket of one run of the IDE. A port file outlives its run, when the port may be anyone's."""


@dataclass
class Running:
    """An IDE that is running, with the port and the data folder that its arguments name."""

    app: App
    port: int | None
    data: Path | None

    @property
    def folders(self) -> list[Path]:
        """The folders in which it may keep its data."""
        if sys.platform == "darwin":
            base = Path.home() / "Library/Application Support"
        else:
            base = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return [self.data] if self.data else [base / name for name in self.app.data_folders]

    @property
    def debug_port(self) -> Port | None:
        if self.port:
            return Port(f"127.0.0.1:{self.port}")
        return next(filter(None, map(_port_file, self.folders)), None)


class Processes:
    """Finds the IDEs among this user's processes.

    A process is examined when it is new and once more, as it may not have started its program yet.
    """

    def __init__(self) -> None:
        self._settled: set[int] = set()
        self._seen: set[int] = set()
        self._ides: dict[int, Running] = {}

    def ides(self) -> list[Running]:
        pids = set(psutil.pids())
        self._ides = {pid: ide for pid, ide in self._ides.items() if pid in pids}
        self._ides |= {pid: ide for pid in pids - self._settled if (ide := _examine(pid))}
        self._settled, self._seen = self._seen & pids, pids
        return list(self._ides.values())

    def ports(self) -> set[Port]:
        return {port for ide in self.ides() if (port := ide.debug_port)}


def _examine(pid: int) -> Running | None:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        name = process.name().lower()
        if (name[:15] not in _NAMES and name != "electron") or process.uids().real != os.getuid():
            return None
        line = " ".join(process.cmdline())
        app = next((app for app in APPS if _is_program(app, name, line)), None)
        if app is None or not line or _NOT_MAIN.search(line):
            return None
        port, data = _PORT.search(line), _DATA.search(line)
        running = Running(app, int(port[1]) if port else None, Path(data[1]) if data else None)
        if _shares_home(process, running):
            return running
    return None


def _is_program(app: App, name: str, line: str) -> bool:
    if ".app/Contents/MacOS/" in line:
        return any(f"/{bundle}.app/Contents/MacOS/" in line for bundle in app.bundles)
    return name in app.commands


def _shares_home(process: psutil.Process, running: Running) -> bool:
    """Whether an IDE runs in Roost's own HOME.

    One account may run several set-ups side by side, each in a HOME of its own.
    """
    with suppress(psutil.AccessDenied):
        if home := process.environ().get("HOME"):
            return Path(home) == Path.home()
    # On Linux, rewriting its arguments wipes out Chromium's environment, but its open files tell.
    with suppress(psutil.AccessDenied):
        mine = [folder.resolve() for folder in running.folders if folder.is_relative_to(Path.home())]
        if any(Path(file.path).is_relative_to(folder) for file in process.open_files() for folder in mine):
            return True
    with suppress(KeyError):
        return Path.home() == Path(pwd.getpwuid(os.getuid()).pw_dir)
    return False


def _port_file(folder: Path) -> Port | None:
    try:
        port, path = (folder / _PORT_FILE).read_text().split()
        return Port(f"127.0.0.1:{int(port)}", path) if path.startswith("/devtools/") else None
    except (OSError, ValueError):
        return None
