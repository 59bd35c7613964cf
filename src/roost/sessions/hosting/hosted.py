"""Joins a session to its runtime: passes the stream to the driver, and saves how far that has got."""

import asyncio
import logging
import time
from functools import partial

from roost.model import wire
from roost.model.session import EndReason, Failure, State
from roost.model.transitions import Source
from roost.providers.base import Provider
from roost.sessions.hosting.freezing import Freezing
from roost.sessions.hosting.pane_reports import CHANNEL, PaneReports
from roost.sessions.live import LiveSession
from roost.sessions.saved import LAST_SCREEN, SAVED, Note, Saved
from roost.system.tasks import spawn
from roost.terminal.runtime import Progress, Runtime, SideRecord
from roost.terminal.status import Status

log = logging.getLogger(__name__)

_STARTING_SECONDS = 60.0
_SAVE_SECONDS = 2.0
_FAILURE_LINES = 12


class Hosted:
    """One session under a runtime, and that runtime's listener."""

    def __init__(self, live: LiveSession, provider: Provider, runtime: Runtime, saved: Saved) -> None:
        self.live = live
        self.runtime = runtime
        self.caught_up = asyncio.Event()
        self.released: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._stopping = False
        self._appended = saved.progress
        self._saving: asyncio.TimerHandle | None = None
        self._starting = asyncio.get_running_loop().call_later(_STARTING_SECONDS, live.decide)
        live.host(runtime.pid, saved.claims)
        self.freezing = Freezing(live, runtime)
        live.check_process = self.freezing.look
        for tail in saved.tails:
            live.tail(tail.id, tail.kind, tail.text, append=False, parent=tail.parent)
        if runtime.missed_output:
            live.state(None, "osc7501")
        self._reports = PaneReports(live, provider, runtime, saved.pane)
        live.driver = self.driver = provider.driver(live, runtime, saved.memory)
        if saved.recovered:
            self.driver.on_recovered()
        live.on_settled = self._save
        live.changed()
        self._noted: tuple[object, ...] = ()
        self._noted_states: dict[Source, State] = {}
        runtime.note = lambda: wire.encode(Note(live.session, self._saved()))
        runtime.start(self)

    def on_status(self, status: Status) -> None:
        self.driver.on_status(status)
        self.live.changed()

    def on_side(self, record: SideRecord) -> None:
        (self._reports if record.channel == CHANNEL else self.driver).on_side(record)
        self._save_soon()

    def on_screen(self) -> None:
        if self.freezing.is_frozen:
            self.freezing.look()
        if (
            self.runtime.missed_output
            and "" not in self.runtime.progress.statuses
            and "osc7501" in self.live.claims
        ):
            self.live.state(None, "osc7501")
        self.driver.on_screen()
        if self.live.courier.held_by_driver:
            self.live.changed()
        self._save_soon()

    def on_caught_up(self) -> None:
        self.live.courier.driver = self.driver
        self.live.changed()
        self.caught_up.set()
        self.driver.on_caught_up()

    def on_exit(self, code: int | None) -> None:
        live, session = self.live, self.live.session
        screen = self.runtime.screen.text()
        reason: EndReason = "stopped" if self._stopping else "lost" if code is None else "exited"
        self._let_go()
        failure = None
        if reason == "exited" and code:
            lines = [line for line in screen.splitlines() if line.strip()][-_FAILURE_LINES:]
            how = f"Exited with status {code}" if code > 0 else f"Ended by signal {-code}"
            failure = Failure("\n".join([how, *lines]), at=time.time())
        live.end(reason, code, failure)
        records = live.log.tables.records
        live.log.append(
            partial(records.remove, SAVED, session.id),
            partial(live.log.tables.conversations.put_record, LAST_SCREEN, session.id, screen),
        )
        # The holder keeps the exit status until that is safely written down.
        live.log.after_commit(lambda: spawn(self._release()))

    async def stop(self) -> None:
        self._stopping = True
        await self.runtime.stop()

    async def detach(self) -> None:
        """Let go of the runtime as the daemon stops. The agent lives on."""
        self.live.release_driver()
        self.live.settled()
        self._let_go()
        await self.runtime.detach()

    def _let_go(self) -> None:
        self.live.on_settled, self.live.check_process = None, lambda: None
        self.caught_up.set()
        self._starting.cancel()
        if self._saving:
            self._saving.cancel()

    async def _release(self) -> None:
        try:
            await self.runtime.release()
        finally:
            self.released.set_result(None)

    def _saved(self) -> Saved:
        memory = wire.to_builtins(self.driver.memory) or {}
        live, pane = self.live, self._reports.receiver.pane
        return Saved(self.runtime.progress, memory, live.claims, live.chat.tails.whole(), pane)

    def _save_soon(self) -> None:
        """Plan to save how far the stream has got.

        What caused no event needs no commit of its own, but the holder keeps it until one comes.
        """
        if self._saving is None:
            self._saving = asyncio.get_running_loop().call_later(_SAVE_SECONDS, self.live.changed)

    def _save(self) -> None:
        if self._saving:
            self._saving.cancel()
            self._saving = None
        session, saved = self.live.session, wire.to_builtins(self._saved())
        self.live.log.append(partial(self.live.log.tables.records.put, SAVED, session.id, saved))
        states = {source: claim.state for source, claim in self.live.claims.items()}
        if states != self._noted_states:
            self._noted_states = states
            self.live.log.after_commit(self.runtime.save_note_soon)
        self._appended = wire.convert(saved["progress"], Progress)
        self.live.log.after_commit(self._acknowledge)
        # What an agent cannot be asked for again.
        vital = (session.id, session.native_id, session.name, *(asked.id for asked in session.approvals))
        if vital != self._noted:
            self._noted = vital
            self.runtime.save_note()
            self.live.log.after_commit(self.runtime.save_note_soon)  # in case the disk was full

    def _acknowledge(self) -> None:
        self.runtime.acknowledge(self._appended)
