"""Starts an IDE with its debug port open on loopback. A running one is never ended."""

import os
import shutil
import socket
import subprocess
from collections.abc import Mapping
from pathlib import Path

from roost.model.errors import Conflict, Invalid, NotFound, Unavailable
from roost.providers.ide.catalog import APPS, App
from roost.providers.ide.discovery import Processes

# Set in an IDE's own terminal, these would make the new one a client of that IDE, or plain Node.
_PARENT_MARKERS = ("VSCODE_", "ELECTRON_RUN_AS_NODE", "ROOST_SESSION")


def start(name: str, folder: str | None, env: Mapping[str, str]) -> tuple[str, "subprocess.Popen[bytes]"]:
    """The debug port's address, and the IDE's command, which usually returns at once. This blocks."""
    app = next((app for app in APPS if name.lower() in (app.name, *app.commands)), None)
    if app is None:
        raise NotFound(f"There is no IDE named {name!r}. Use one of: {', '.join(a.name for a in APPS)}.")
    if folder and not (Path(folder).is_absolute() and os.path.exists(folder)):
        raise Invalid(f"There is no folder {folder!r}. Give the whole path of one that exists.")
    argv, address = [_program(app, env)], _address_if_running(app)
    if address is None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        argv.append(f"--remote-debugging-port={port}")
        address = f"127.0.0.1:{port}"
    try:
        return address, subprocess.Popen(
            [*argv, *([folder] if folder else [])],
            env={key: value for key, value in env.items() if not key.startswith(_PARENT_MARKERS)},
            cwd=Path.home(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise Unavailable(f"{argv[0]} does not run: {error.strerror}. Install {app.title} again.") from error


def _address_if_running(app: App) -> str | None:
    running = [ide for ide in Processes().ides() if ide.app is app]
    for port in filter(None, (ide.debug_port for ide in running)):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", int(port.address.rpartition(":")[2]))) == 0:
                return port.address
    if running:
        raise Conflict(
            f"{app.title} is running without a debug port, which it can open only as it starts."
            " Save your work and quit it, then launch it again."
        )
    return None


def _program(app: App, env: Mapping[str, str]) -> str:
    bundled = [
        f"{base}/{bundle}.app/Contents/Resources/app/bin"
        for base in ("/Applications", Path.home() / "Applications")
        for bundle in app.bundles
    ]
    path = os.pathsep.join([env.get("PATH", os.defpath), *bundled])
    if found := next(filter(None, (shutil.which(command, path=path) for command in app.commands)), None):
        return found
    raise NotFound(f"{app.title} is not installed: there is no `{app.commands[0]}` on PATH. Add it there.")
