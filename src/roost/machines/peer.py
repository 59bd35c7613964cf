"""One other machine, and the tries that keep the link to it up."""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress

from roost.machines.errors import LinkError
from roost.machines.link import Link, pause_after
from roost.machines.multiplexer import Multiplexer
from roost.machines.protocol import JUST_CONNECTED, Live
from roost.machines.replica import Replica
from roost.machines.sync import Sync
from roost.model.machine import Machine
from roost.system.tasks import end, first_to_end, keep_running, within

log = logging.getLogger(__name__)

_PAUSE_WITH_MESSAGES = 60.0


def _budget_seconds() -> float:
    try:
        return float(os.environ.get("ROOST_LINK_RETRY_SECONDS", 120))
    except ValueError:
        log.warning("ROOST_LINK_RETRY_SECONDS is not a number, so the default is used")
        return 120


class Peer:
    """A watched machine: its replica, and the link that is opened again whenever it fails."""

    def __init__(self, replica: Replica, link: Link) -> None:
        self.replica = replica
        self.link = link
        self.multiplexer: Multiplexer | None = None
        self.on_online: Callable[[], object] = lambda: None
        self._renewed = asyncio.Event()
        self._tried = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self.sync = Sync(replica, self._renewed, self._came_online)

    @property
    def machine(self) -> Machine:
        return self.replica.machine

    @property
    def online(self) -> bool:
        return self.replica.online

    def start(self) -> None:
        self.replica.describe(state="connecting", since=self.machine.since or time.time(), lagging=False)
        self._task = keep_running(f"the link to {self.machine.name}", self._keep_up)

    async def stop(self) -> None:
        if self._task:
            await end(self._task)

    def renew(self) -> None:
        """Try the link now, with a whole budget."""
        if self.machine.state == "offline":
            self.replica.describe(state="connecting")
        self._renewed.set()

    async def outcome(self) -> None:
        """Wait until it is online, or a try has failed."""
        if not self.online:
            self._tried.clear()
            await self._tried.wait()

    def take_live(self, live: Live) -> None:
        if self.multiplexer is None or live.upto == JUST_CONNECTED:
            self.renew()
        else:
            self.sync.take_streamed_live(live)

    def _came_online(self) -> None:
        self._tried.set()
        self.on_online()

    async def _keep_up(self) -> None:
        failures, failing_since = 0, time.monotonic()
        while True:
            self._renewed.clear()
            error = await self._connect()
            if self.online:
                failures, failing_since = 0, time.monotonic()
            spent = error.final or time.monotonic() - failing_since >= _budget_seconds()
            self.replica.describe(
                state="offline" if spent else "connecting", problem=str(error), lagging=False
            )
            self._tried.set()
            pause: float | None = pause_after(failures := failures + 1)
            if spent:
                pause = _PAUSE_WITH_MESSAGES if self.replica.sessions.held() and not error.final else None
            with suppress(TimeoutError):
                await within(self._renewed.wait(), pause)
                failures, failing_since = 0, time.monotonic()
                self.replica.describe(state="connecting")

    async def _connect(self) -> LinkError:
        multiplexer = self.multiplexer = Multiplexer()
        failure = LinkError("The link was closed.")
        try:
            await first_to_end(self.link.carry(multiplexer), self.sync.run(multiplexer, self.link))
        except LinkError as error:
            failure = error
        except Exception as error:
            log.exception("The link to %s failed", self.machine.name)
            failure = LinkError(f"The link failed with {type(error).__name__}. See daemon.log.")
        finally:
            self.multiplexer = None
            multiplexer.fail(failure)
        return failure
