"""Finds the agent that has started this server, by the processes above it.

The environment cannot tell: some agents pass a server only a few variables, and any process may inherit them.
"""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from roost.model.directing import Access, Caller
from roost.system.home import Home
from roost.terminal.folder import RuntimeFolder


def find(outside_access: Access) -> tuple[Home, Caller]:
    """The home of the daemon to ask, and the caller."""
    home, folder = Home.from_environment(), os.getcwd()
    for process in psutil.Process().parents():
        if runtime := _runtime_held_by(process):
            held_for = Home(runtime.parents[1])
            if os.environ.get("ROOST_HOME") and held_for.path.resolve() != home.path.resolve():
                return home, Caller(folder, access=outside_access)
            return held_for, Caller(folder, runtime.name, None if _is_own_server(process) else "ask")
    if named := os.environ.get("ROOST_SESSION"):  # it has left the session's processes, as under tmux
        return home, Caller(folder, named, "ask")
    return home, Caller(folder, access=outside_access)


def _runtime_held_by(process: psutil.Process) -> Path | None:
    """The runtime's folder if this process is a holder, which runs a script and holds the lock there."""
    with suppress(psutil.Error, OSError):
        for script in map(Path, process.cmdline()):
            if script.stem == "holder" and RuntimeFolder(script.parent).holder_pid() == process.pid:
                return script.parent
    return None


def _is_own_server(holder: psutil.Process) -> bool:
    """Whether the hosted agent itself started this server, and not another agent that it ran as a command.

    The holder gives the agent a process session of its own, and agents run their commands in new ones.
    """
    with suppress(psutil.Error, OSError):
        return psutil.Process(os.getsid(os.getppid())).ppid() == holder.pid
    return False
