"""When the log commits by itself: at the end of a turn of the event loop, unless told to wait."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_UNHURRIED_SECONDS = 0.025
_DEMAND_SECONDS = 1.0


class Pacer:
    def __init__(self, commit: Callable[[], None]) -> None:
        self._commit = commit
        self._soon: asyncio.Handle | None = None
        self._delayed: asyncio.Handle | None = None
        self._held = self._unhurried = False
        self._committed_at = -_UNHURRIED_SECONDS
        self._answered_at = -_DEMAND_SECONDS

    def request(self) -> None:
        """There is something to commit."""
        if self._soon or self._held or (self._unhurried and self._delayed):
            return
        loop = asyncio.get_running_loop()
        if self._unhurried and (wait := self._committed_at + _UNHURRIED_SECONDS - time.monotonic()) > 0:
            self._delayed = loop.call_later(wait, self._end_delay)
        else:
            self._soon = loop.call_soon(self._end_turn)

    def note_commit(self) -> None:
        self._committed_at = time.monotonic()
        if self._delayed:
            self._delayed.cancel()
            self._delayed = None

    def note_answer(self) -> None:
        self._answered_at = time.monotonic()

    def is_in_demand(self) -> bool:
        """Whether a request was answered a moment ago. Bulk work then keeps its commits short."""
        return time.monotonic() - self._answered_at < _DEMAND_SECONDS

    def stop(self) -> None:
        self._held = True

    @contextmanager
    def held(self) -> Iterator[None]:
        """Gather everything into one commit, so that states passed through while catching up are not seen."""
        self._held = True
        try:
            yield
        finally:
            self._held = False
            self.request()

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        """What is appended inside waits a moment if a commit was just made, to share the next with more.

        A commit costs far more than a change in it, and a fleet sends hundreds of changes a second.
        Nothing may be awaited inside.
        """
        self._unhurried = True
        try:
            yield
        finally:
            self._unhurried = False

    def _end_delay(self) -> None:
        self._delayed = None
        self.request()

    def _end_turn(self) -> None:
        self._soon = None
        if not self._held:
            self._commit()
