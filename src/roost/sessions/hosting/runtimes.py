"""The Hosted Runtimes tool: every holder of this home, whether or not the daemon follows it."""

import asyncio
from contextlib import suppress
from dataclasses import replace

import psutil

from roost.model.errors import Conflict, Invalid, NotFound
from roost.model.runtime import HostedRuntime
from roost.sessions.hosting.hosts import Hosts
from roost.sessions.hosting.recovery import Recovery
from roost.sessions.hosting.supervisor import Supervisor
from roost.sessions.live import LiveSession
from roost.sessions.roster import Roster
from roost.sessions.saved import read_note
from roost.terminal.link import end_holder_and_wait


class Runtimes:
    """Lists, recovers, stops and prunes the runtimes of this home."""

    def __init__(self, roster: Roster, hosts: Hosts, recovery: Recovery, supervisor: Supervisor) -> None:
        self._roster, self._hosts, self._recovery, self._supervisor = roster, hosts, recovery, supervisor

    async def all(self) -> list[HostedRuntime]:
        measured = await asyncio.to_thread(list, map(_measured, self._found()))
        return sorted(measured, key=lambda runtime: runtime.started_at or 0)

    async def recover(self, reference: str) -> LiveSession:
        runtime = self._resolve(reference)
        if runtime.state == "dead":
            raise Conflict("That runtime has ended. Prune it, then resume its session.")
        return await self._recovery.recover(runtime.session)

    async def stop(self, reference: str) -> None:
        runtime = self._resolve(reference)
        live = self._roster.live.get(runtime.session)
        if live and live.session.state != "ended":
            await self._supervisor.stop(live)
        else:
            async with self._hosts.turn(runtime.session):
                folder = self._hosts.folder(runtime.session)
                await end_holder_and_wait(folder)
                folder.remove()

    def prune(self) -> list[HostedRuntime]:
        """Remove what dead runtimes left. It never ends a process."""
        dead = [runtime for runtime in self._found() if runtime.state == "dead"]
        for runtime in dead:
            live = self._roster.live.get(runtime.session)
            if live and live.session.state != "ended" and not live.session.external:
                live.end("lost")
            self._hosts.folder(runtime.session).remove()
        return dead

    def _found(self) -> list[HostedRuntime]:
        return list(filter(None, map(self._described, self._hosts.runtime_ids())))

    def _described(self, session_id: str) -> HostedRuntime | None:
        """A runtime as it is listed, or None while it is just starting or ending."""
        folder, hosted = self._hosts.folder(session_id), self._hosts.hosted.get(session_id)
        holder_pid = folder.holder_pid()
        session = self._roster.log.tables.sessions.get(session_id)
        runtime = HostedRuntime(session_id, "attached", listed=session is not None, holder_pid=holder_pid)
        if hosted is None:
            if self._hosts.turn(session_id).locked() and not (holder_pid and session):
                return None
            runtime.state = "detached" if holder_pid else "dead"
        elif hosted.live.session.state == "ended":
            return None
        if hosted is None and (note := read_note(folder)):  # a session from the backup has no pid
            session = replace(session or note.session, pid=note.session.pid)
        if session:
            runtime.name, runtime.provider, runtime.cwd = session.name, session.provider, session.cwd
            runtime.pid = session.pid if holder_pid else None
        return runtime

    def _resolve(self, reference: str) -> HostedRuntime:
        """The runtime with this name or id prefix, even if the database has lost its session."""
        found = self._found() if reference else []
        named = [runtime for runtime in found if reference in (runtime.session, runtime.name)]
        match named or [runtime for runtime in found if runtime.session.startswith(reference)]:
            case []:
                raise NotFound(f"No runtime matches {reference!r}. `roost runtimes` lists them.")
            case [runtime]:
                return runtime
            case several:
                ids = ", ".join(runtime.session for runtime in several)
                raise Invalid(f"{reference!r} matches several runtimes ({ids}). Use one of these ids.")


def _measured(runtime: HostedRuntime) -> HostedRuntime:
    if runtime.holder_pid:
        with suppress(psutil.Error):
            holder = psutil.Process(runtime.holder_pid)
            runtime.started_at = holder.create_time()
            runtime.memory = runtime.holder_memory = holder.memory_info().rss
            for process in holder.children(recursive=True):
                with suppress(psutil.Error):
                    runtime.memory += process.memory_info().rss
    return runtime
