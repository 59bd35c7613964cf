"""Noticing that a hosted agent is frozen: stopped by a signal, while its last report still says idle."""

import time
from contextlib import suppress

import psutil

from roost.model.session import State
from roost.sessions.live import LiveSession
from roost.terminal.processes import is_stopped, program_processes
from roost.terminal.runtime import Runtime

_STARTING_SECONDS = 5.0  # for so long, a launcher may be yet to start the real program
_SEARCH_SECONDS = 1.0  # a search reads every process of the machine, so quick turns share one


class Freezing:
    """Watches the processes of one hosted agent, and its holder."""

    def __init__(self, live: LiveSession, runtime: Runtime) -> None:
        self._live, self._runtime = live, runtime
        self._processes: list[psutil.Process] = []
        self._started_by = time.monotonic() + _STARTING_SECONDS
        self._found_in: State | None = None
        """The state in which they were found. Until that changes they are taken to be the same ones."""
        self._found_at = 0.0

    @property
    def is_frozen(self) -> bool:
        return "process" in self._live.claims

    def look(self) -> None:
        """Bring the session's state up to date."""
        if self._runtime.exited or not self._runtime.caught_up or self._live.driver is None:
            return
        is_recent = self._found_in and time.monotonic() - self._found_at < _SEARCH_SECONDS
        if self._found_in != self._live.session.state and not is_recent:
            self._find_processes()
        label = None
        for process in self._processes:
            try:
                if is_stopped(process):
                    label = f"Frozen: {process.name()} is stopped. `kill -CONT {process.pid}` continues it"
            except psutil.Error:
                self._found_in = None
        claim = self._live.claims.get("process")
        if label != (claim and claim.label):
            self._live.state("unknown" if label else None, "process", label)

    def _find_processes(self) -> None:
        self._processes = program_processes(self._runtime.groups)
        with suppress(psutil.Error):
            self._processes.append(psutil.Process(self._runtime.holder_pid))
        self._found_at = time.monotonic()
        self._found_in = self._live.session.state if self._found_at > self._started_by else None
