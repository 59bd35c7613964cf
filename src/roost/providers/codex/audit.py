"""Notices a server whose notifications no longer say what it does, as a newer version's might not."""

import asyncio
from collections.abc import Callable

from roost.providers.codex.rpc import Refused, Rpc
from roost.system.tasks import spawn

_LAG_SECONDS = 2.0
_LOOKS = 2  # one may fall between a change and its notification


class Unreliable(Exception):
    """A channel of this Codex is not what Roost knows, and connecting again will not mend it."""


class Audit:
    """Asks the server outright, once for each spell in which the TUI disagrees with what was notified."""

    def __init__(self, rpc: Rpc, believed: Callable[[], tuple[str, bool]]) -> None:
        """`believed` gives the thread, and whether it is taken to be in a turn."""
        self._rpc, self._believed = rpc, believed
        self._task: asyncio.Task[None] | None = None

    def doubt(self, differs: bool) -> None:
        if differs and self._task is None:
            self._task = spawn(self._ask())
        elif self._task and not differs:
            self._task.cancel()
            self._task = None

    async def _ask(self) -> None:
        for _ in range(_LOOKS):
            await asyncio.sleep(_LAG_SECONDS)
            try:
                found = await self._rpc.call("thread/read", threadId=self._believed()[0])
                active = found["thread"]["status"]["type"] == "active"
            except (Refused, OSError, LookupError, TypeError):
                return
            await self._rpc.handled()
            if active == self._believed()[1]:
                return
        self._rpc.fail(Unreliable("This Codex's app-server does not announce its turns"))
