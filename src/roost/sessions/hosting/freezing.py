"""Noticing that a hosted agent is frozen: stopped by a signal, while its last report still says idle."""

import time
from contextlib import suppress

import psutil

from roost.sessions.live import LiveSession
from roost.terminal.processes import is_stopped, program_processes
from roost.terminal.runtime import Runtime

_STARTING_SECONDS = 5.0
_REFIND_SECONDS = 30.0


class Freezing:
    """Watches one agent. Finding its processes is costly, so that is done only when they may differ."""

    def __init__(self, live: LiveSession, runtime: Runtime) -> None:
        self._live, self._runtime = live, runtime
        self._processes: list[psutil.Process] = []
        self._began_at = self._found_at = time.monotonic()
        self._found_when_up = self._one_has_gone = False

    @property
    def is_frozen(self) -> bool:
        return "process" in self._live.claims

    def is_outdated(self) -> bool:
        """A launcher has surely started the real program once that reports a state."""
        if self._one_has_gone and time.monotonic() - self._found_at > _REFIND_SECONDS:
            return True
        return not self._found_when_up and (
            self._is_up or self._found_at - self._began_at < _STARTING_SECONDS
        )

    def find_processes(self) -> None:
        is_up, found = self._is_up, program_processes(self._runtime.groups)
        with suppress(psutil.Error):
            found.append(psutil.Process(self._runtime.holder_pid))
        self._processes, self._found_at = found, time.monotonic()
        self._found_when_up, self._one_has_gone = is_up, False

    def look(self) -> None:
        """Bring the session's state up to date."""
        if self._runtime.exited or self._live.driver is None:
            return
        if self._is_up and not self._found_when_up:
            self.find_processes()
        label = None
        for process in self._processes:
            try:
                if is_stopped(process):
                    label = f"Frozen: {process.name()} is stopped. `kill -CONT {process.pid}` continues it"
            except psutil.Error:
                self._one_has_gone = True
        claim = self._live.claims.get("process")
        if self._processes and label != (claim and claim.label):
            self._live.state("unknown" if label else None, "process", label)

    @property
    def _is_up(self) -> bool:
        return self._runtime.caught_up and self._live.session.state in ("idle", "working", "blocked")
