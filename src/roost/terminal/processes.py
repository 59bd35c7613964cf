"""The processes that make up a hosted program, as opposed to the tools and jobs that it runs."""

import os
from collections.abc import Iterable
from contextlib import suppress

import psutil


def program_processes(groups: Iterable[int]) -> list[psutil.Process]:
    """The leaders of these process groups, and the real programs under those that are only launchers.

    A launcher hands on its group and its output. A tool's output is a pipe, and a shell's job has a group
    of its own. Where /proc shows no outputs, or the leader has ended first, the group alone decides.
    """
    outputs = {group: _output_of(group) for group in groups}
    found: list[psutil.Process] = []
    for pid in psutil.pids():
        if (group := group_of(pid)) in outputs and outputs[group] in (None, _output_of(pid)):
            with suppress(psutil.Error):
                found.append(psutil.Process(pid))
    return found


def group_of(pid: int) -> int:
    """The process group of a process, or 0 if it is gone."""
    try:
        return os.getpgid(pid)
    except OSError:
        return 0


def is_stopped(process: psutil.Process) -> bool:
    return bool(process.status() == psutil.STATUS_STOPPED)


def terminal_of(process: psutil.Process) -> str | None:
    """The path of a process's terminal. psutil knows only those that there were when it was first asked."""
    output = _output_of(process.pid) or ""
    return output if output.startswith(("/dev/pts/", "/dev/tty")) else process.terminal()


def _output_of(pid: int) -> str | None:
    try:
        return os.readlink(f"/proc/{pid}/fd/1")
    except OSError:
        return None
