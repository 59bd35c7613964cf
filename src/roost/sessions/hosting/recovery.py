"""Taking up runtimes that are running already: after a restart, and when a silent holder answers again."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial

import psutil

from roost.model.errors import Conflict, Unavailable
from roost.providers.registry import Missing
from roost.sessions.hosting.hosted import Hosted
from roost.sessions.hosting.hosts import Hosts
from roost.sessions.live import LiveSession
from roost.sessions.roster import Roster
from roost.sessions.saved import SAVED, Saved, read_note
from roost.system.tasks import within
from roost.terminal.processes import is_stopped
from roost.terminal.runtime import Runtime

log = logging.getLogger(__name__)

_ANSWER_SECONDS = 4.0
_CATCH_UP_SECONDS = 5.0
_LOOK_SECONDS = 1.0
_LONGEST_PAUSE = 60.0


class Recovery:
    """Joins sessions to runtimes that are running already, and marks those that have lost theirs."""

    def __init__(self, hosts: Hosts, roster: Roster) -> None:
        self._hosts, self._roster = hosts, roster
        self._log, self._tables = roster.log, roster.log.tables
        self._silent: set[str] = set()
        """The runtimes whose holders live, and did not answer at the start."""

    async def restore(self) -> None:
        """Take up every runtime that answers. A session without one is shown as lost, or disconnected."""
        hosts = self._hosts
        with self._log.held():
            attached = filter(None, await asyncio.gather(*map(self._attach_or_log, hosts.runtime_ids())))
            with suppress(TimeoutError):
                async with asyncio.timeout(_CATCH_UP_SECONDS):
                    await asyncio.gather(*(hosted.caught_up.wait() for hosted in attached))
            for live in list(self._roster.live.values()):
                if live.session.state != "ended" and live.session.id not in hosts.hosted:
                    self._mark_missing(live)
                live.changed()
        for session_id in set(hosts.runtime_ids()) - hosts.hosted.keys():
            session, folder = self._tables.sessions.get(session_id), hosts.folder(session_id)
            if folder.holder_pid():
                self._silent.add(session_id)
            elif session and session.state == "ended":  # the last daemon died while it let this one go
                folder.remove()

    async def wait_for_the_silent(self) -> None:
        await asyncio.gather(*map(self._wait_for, self._silent))

    async def recover(self, session_id: str) -> LiveSession:
        """Take up a live runtime again as the same chat, even one that the database has lost."""
        async with self._hosts.turn(session_id):
            live = self._roster.live.get(session_id)
            hosted = (live and self._hosts.running(live)) or await self.attach(session_id)
        if hosted is None:
            raise Conflict("That runtime does not answer, or its note is gone. Try again, or stop it.")
        return hosted.live

    async def attach(self, session_id: str) -> Hosted | None:
        """Join a session to its runtime, unless there is none that answers."""
        folder = self._hosts.folder(session_id)
        if not session_id.isalnum() or folder.holder_pid() is None or self._is_frozen(session_id):
            return None
        session = self._tables.sessions.get(session_id)
        saved = self._tables.records.get(SAVED, session_id, Saved)
        if session is None or saved is None:
            if (note := read_note(folder)) is None:
                return None
            session = replace(note.session, machine=self._roster.machine)
            saved = replace(note.saved, recovered=True)
        provider = self._roster.providers.get(session.provider) or Missing()
        await provider.prepare()
        try:
            runtime = await within(Runtime.attach(folder, saved.progress), _ANSWER_SECONDS)
        except (Unavailable, Conflict, TimeoutError) as error:
            log.warning("The runtime %s cannot be taken up: %r", session_id, error)
            return None
        live = self._roster.live.get(session_id) or self._roster.adopt(session)
        if saved.recovered:  # its row is not of the note's moment
            vars(live.session).update(vars(session))
        if live.session.state == "ended":
            live.begin()
        elif live.session.state == "disconnected":
            live.reconnect(saved.approvals, saved.limitation, saved.claims)
        return self._hosts.join(live, provider, runtime, saved)

    async def _attach_or_log(self, session_id: str) -> Hosted | None:
        try:
            return await self.attach(session_id)
        except Exception:
            log.exception("Could not take up the runtime %s", session_id)
            return None

    async def _wait_for(self, session_id: str) -> None:
        live, pause = self._roster.live.get(session_id), _LOOK_SECONDS
        while True:
            await asyncio.sleep(pause)
            if self._is_frozen(session_id):
                continue
            async with self._hosts.turn(session_id):
                if session_id in self._hosts.hosted or (live and live.is_removed):
                    return
                if not self._hosts.folder(session_id).holder_pid():
                    if live and live.session.state == "disconnected":
                        self._mark_missing(live)
                    return
                if await self._attach_or_log(session_id):
                    return
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _is_frozen(self, session_id: str) -> bool:
        with suppress(psutil.Error):
            pid = self._hosts.folder(session_id).holder_pid()
            return bool(pid and is_stopped(psutil.Process(pid)))
        return False

    def _mark_missing(self, live: LiveSession) -> None:
        session, folder = live.session, self._hosts.folder(live.session.id)
        if session.external:
            live.disconnect("Looking for it again")
        elif folder.holder_pid():
            if session.state != "disconnected" and (
                saved := self._tables.records.get(SAVED, session.id, Saved)
            ):
                saved = replace(saved, approvals=session.approvals, limitation=session.limitation)
                self._log.append(partial(self._tables.records.put, SAVED, session.id, saved))
            live.disconnect("Its runtime does not answer. It is taken up again as soon as it does")
        else:
            live.end("lost")
            self._log.append(partial(self._tables.records.remove, SAVED, session.id))
            folder.remove()
