"""Telling followers how far a job is, a few times a second at most."""

import time

from roost.model.events import Progress
from roost.store.log import Log

_INTERVAL = 0.25


class Job:
    """Tells followers of one job's progress. One that ends at once is never heard of, unless `long`."""

    def __init__(self, log: Log, name: str, *, long: bool = False) -> None:
        self._log = log
        self._name = name
        self._due = 0.0 if long else time.monotonic() + _INTERVAL
        self._last: Progress | None = None

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *failure: object) -> None:
        if last := self._last:
            self._log.append(Progress(self._name, last.label, last.total, last.total))

    def report(self, label: str, done: int, total: int) -> None:
        if done < total and time.monotonic() >= self._due:
            self._due, self._last = time.monotonic() + _INTERVAL, Progress(self._name, label, done, total)
            self._log.append(self._last)
