"""Keeps a copy of each other machine's usage, so that one which is out of reach stays in the totals."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlencode

from roost.machines import requests, screening
from roost.machines.errors import LinkError
from roost.machines.peer import Peer
from roost.machines.protocol import Request
from roost.model import events
from roost.model.usage import Lagging, Sums
from roost.store.log import Log
from roost.system.tasks import spawn

_KIND = "usage"
_REST_SECONDS = 60.0


@dataclass
class Copied:
    """How far a machine's sums have been copied."""

    epoch: str = ""
    revision: int = 0
    as_of: float | None = None
    """When the copy was last known to be whole."""


class FarUsage:
    """Copies the other machines' sums of tokens: when asked, and a while after they change."""

    def __init__(self, log: Log, peers: Mapping[str, Peer]) -> None:
        self._log, self._tables, self._peers = log, log.tables, peers
        self._copying: dict[str, asyncio.Task[None]] = {}
        self._resting: dict[str, asyncio.TimerHandle] = {}
        log.listeners.append(self._follow)

    async def refresh(self, patience: float) -> list[Lagging]:
        """Ask every machine for its news. Gives those that have not told it in time."""
        began = time.time()
        if tasks := [self._begin(machine) for machine in self._peers]:
            await asyncio.wait(tasks, timeout=patience)
        stands = ((peer.machine, self._copied(peer.machine.id).as_of) for peer in self._peers.values())
        return [Lagging(machine.id, machine.name, as_of) for machine, as_of in stands if (as_of or 0) < began]

    def close(self) -> None:
        self._log.listeners.remove(self._follow)
        for task in self._copying.values():
            task.cancel()
        for timer in self._resting.values():
            timer.cancel()

    def _follow(self, event: events.Event, frame: bytes) -> None:
        """Copy a while after a machine has shown that it uses tokens, whether or not anyone looks."""
        if isinstance(event, events.SessionChanged) and event.session.usage:
            machine = event.session.machine
            if machine in self._peers and machine not in self._resting:
                self._resting[machine] = asyncio.get_running_loop().call_later(
                    _REST_SECONDS, self._begin, machine
                )

    def _begin(self, machine: str) -> asyncio.Task[None]:
        if timer := self._resting.pop(machine, None):
            timer.cancel()
        if machine not in self._copying or self._copying[machine].done():
            self._copying[machine] = spawn(self._copy(machine))
        return self._copying[machine]

    async def _copy(self, machine: str) -> None:
        with suppress(LinkError):  # its figures keep their date
            while peer := self._peers.get(machine):
                copied = self._copied(machine)
                query = urlencode({"epoch": copied.epoch, "revision": copied.revision})
                reply = await requests.call(peer, Request("http", "GET", "usage/sums", query), b"")
                if reply.status != 200 or self._peers.get(machine) is not peer:
                    return
                news = screening.sums(screening.read(reply.body, Sums))
                as_of = time.time() if not news.has_more else None if news.from_start else copied.as_of
                self._log.append(partial(self._keep, machine, news, Copied(news.epoch, news.revision, as_of)))
                if not news.has_more or (news.epoch, news.revision) == (copied.epoch, copied.revision):
                    return

    def _keep(self, machine: str, news: Sums, copied: Copied) -> None:
        if news.from_start:
            self._tables.usage.forget(machine)
        self._tables.usage.copy(machine, news.sums)
        self._tables.records.put(_KIND, machine, copied)

    def _copied(self, machine: str) -> Copied:
        return self._tables.records.get(_KIND, machine, Copied) or Copied()
