"""Starts an IDE with its debug port open on loopback. A running one is never ended."""

import os
import shutil
import socket
import subprocess
from collections.abc import Mapping
from pathlib import Path

from roost.model.errors import Conflict, NotFound, Unavailable
from roost.model.ide import IdeApp
from roost.providers.ide.catalog import APPS, App

# Set in an IDE's own terminal, these would make the new one a client of that IDE, or plain Node.
_PARENT_MARKERS = ("VSCODE_", "ELECTRON_RUN_AS_NODE", "ROOST_SESSION")


def apps(env: Mapping[str, str]) -> list[IdeApp]:
    return [IdeApp(app.name, app.title, _program(app, env) is not None) for app in APPS]


def app_named(name: str) -> App:
    if app := next((app for app in APPS if name.lower() in (app.name, *app.commands)), None):
        return app
    raise NotFound(f"There is no IDE named {name!r}. Use one of: {', '.join(app.name for app in APPS)}.")


def running_without_port(app: App) -> Conflict:
    return Conflict(
        f"{app.title} is running without a debug port, which it can open only as it starts."
        " Save your work and quit it, then launch it again."
    )


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port: int = free.getsockname()[1]
    return port


def start(app: App, args: list[str], env: Mapping[str, str], log: Path) -> "subprocess.Popen[bytes]":
    """Run the IDE's command, which usually returns at once."""
    if (program := _program(app, env)) is None:
        raise NotFound(
            f"{app.title} is not installed: there is no `{app.commands[0]}` on PATH. Add it there."
        )
    try:
        with log.open("wb") as errors:
            return subprocess.Popen(
                [program, *args],
                env={key: value for key, value in env.items() if not key.startswith(_PARENT_MARKERS)},
                cwd=Path.home(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                start_new_session=True,
            )
    except OSError as error:
        raise Unavailable(f"{program} does not run: {error.strerror}. Install {app.title} again.") from error


def failure(app: App, status: int | None, log: Path) -> Unavailable:
    why = f"ended with status {status}" if status else "opened no debug port"
    said = log.read_text(errors="replace").strip().rpartition("\n")[2][:200]
    return Unavailable(
        f"{app.title} {why}{said and f' ({said})'}."
        " If it is running, quit it; then launch it from a desktop session."
    )


def _program(app: App, env: Mapping[str, str]) -> str | None:
    bundled = [
        f"{base}/{bundle}.app/Contents/Resources/app/bin"
        for base in ("/Applications", Path.home() / "Applications")
        for bundle in app.bundles
    ]
    path = os.pathsep.join([env.get("PATH", os.defpath), *bundled])
    return next(filter(None, (shutil.which(command, path=path) for command in app.commands)), None)
