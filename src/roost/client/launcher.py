"""Starting and stopping this machine's daemon."""

import os
import signal
import sys
import time

from roost.model.errors import Unavailable
from roost.system import daemon
from roost.system.files import private_folder
from roost.system.home import Home

SERVE = [sys.executable, "-P", "-m", "roost", "serve"]
_PATIENCE_SECONDS = 90
_PAUSE_SECONDS = 0.02


def ensure_running(home: Home) -> daemon.Address:
    if address := daemon.running(home):
        return address
    import subprocess

    output = private_folder(home.path) / "daemon.out"
    child = None
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if address := daemon.running(home):
            return address
        if not daemon.is_locked(home):  # else one is starting or stopping
            if child is None:
                with output.open("wb") as file:
                    child = subprocess.Popen(
                        SERVE,
                        env=os.environ | {"ROOST_HOME": str(home.path)},
                        cwd="/",
                        stdin=subprocess.DEVNULL,
                        stdout=file,
                        stderr=file,
                        start_new_session=True,
                    )
            elif child.poll() is not None:
                last_line = output.read_text(errors="replace").strip().rpartition("\n")[2]
                silence = f"it could not write down why. Check for free disk space in {home.path}."
                raise Unavailable(f"The daemon did not start: {last_line.removeprefix('roost: ') or silence}")
        time.sleep(_PAUSE_SECONDS)
    raise Unavailable(f"The daemon is still not ready. Look in {home.log}.")


def wait_until_running(home: Home, cure: str) -> daemon.Address:
    """Wait for a daemon that something else starts, and give its address."""
    deadline = time.monotonic() + _PATIENCE_SECONDS / 3
    while (address := daemon.running(home)) is None:
        if time.monotonic() > deadline:
            raise Unavailable(f"The daemon did not start. {cure}")
        time.sleep(_PAUSE_SECONDS)
    return address


def shut_down(home: Home) -> bool:
    """Stop the daemon, and say whether one was running. Its agents live on."""
    address = daemon.running(home)
    if address is None:
        return False
    os.kill(address.pid, signal.SIGTERM)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while daemon.running(home) == address:
        if time.monotonic() > deadline:
            raise Unavailable(
                f"The daemon does not stop. End it with `kill -9 {address.pid}`; agents are safe."
            )
        time.sleep(_PAUSE_SECONDS)
    return True
