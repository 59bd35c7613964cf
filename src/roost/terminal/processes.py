"""The processes that make up a hosted program, as opposed to the tools and jobs that it runs."""

import os
from collections.abc import Iterable
from contextlib import suppress

import psutil


def program_processes(groups: Iterable[int]) -> list[psutil.Process]:
    """The leaders of these process groups, and the real programs under those that are only launchers.

    A launcher hands on its group and its output. A tool's output is a pipe, and a shell's job has a group
    of its own. Where /proc does not show outputs, the group alone decides.
    """
    found: list[psutil.Process] = []
    for group in groups:
        with suppress(psutil.Error):
            found.append(leader := psutil.Process(group))
            output = _output_of(group)
            for process in leader.children(recursive=True):
                with suppress(ProcessLookupError):
                    if os.getpgid(process.pid) == group and _output_of(process.pid) == output:
                        found.append(process)
    return found


def is_stopped(process: psutil.Process) -> bool:
    return bool(process.status() == psutil.STATUS_STOPPED)


def _output_of(pid: int) -> str | None:
    try:
        return os.readlink(f"/proc/{pid}/fd/1")
    except OSError:
        return None
