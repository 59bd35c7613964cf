"""The jobs that a shell runs, to notice when the one that reported a state is gone."""

import os
from contextlib import suppress

import psutil


def running_under(shell: int) -> list[int]:
    """Its children that lead a process group of their own in its terminal."""
    jobs = []
    with suppress(psutil.Error):
        for child in psutil.Process(shell).children():
            with suppress(OSError):
                if os.getpgid(child.pid) == child.pid and os.getsid(child.pid) == shell:
                    jobs.append(child.pid)
    return list(filter(is_running, jobs))


def is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False
