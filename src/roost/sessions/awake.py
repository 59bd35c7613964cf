"""Keeps this machine awake while one of its agents works, or something is due to be sent."""

import asyncio
import time

from roost.model import events
from roost.model.health import Check
from roost.model.session import Session
from roost.sessions.roster import Roster
from roost.system.sleep import stay_awake
from roost.system.tasks import Alarm

_AHEAD_SECONDS = 86400.0
_LINGER_SECONDS = 3.0  # the next turn may be about to begin
_RETRY_SECONDS = 600.0


def awake_from(session: Session) -> float | None:
    """From when this session needs the machine awake: 0 for now."""
    has_subagent = any(task.kind == "subagent" for task in session.background)
    if session.state == "working" or session.sending or (has_subagent and session.state == "idle"):
        return 0.0
    is_held = session.paused or session.state == "ended"
    times = [session.continuation and session.continuation.at, None if is_held else session.due_at]
    return min((at - _AHEAD_SECONDS for at in times if at), default=None)


class Wakefulness:
    """Holds off this machine's sleep for as long as one of its sessions needs that."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._is_wanted = roster.log.tables.workspace().settings.keep_awake
        self._needs: dict[str, float] = {}
        self._news = asyncio.Event()
        self._alarm = Alarm(self._news.set)
        self._problem: str | None = None
        roster.log.listeners.append(self._follow)

    async def run(self) -> None:
        for live in self._roster.live.values():
            self._note(live.session.id, awake_from(live.session))
        try:
            while True:
                await self._until(True)
                self._problem = None
                self._problem = await stay_awake(self._until_rest)
                await asyncio.sleep(_RETRY_SECONDS if self._problem else 0)
        finally:
            self._alarm.set(None)

    def checks(self) -> list[Check]:
        if not (self._is_wanted and self._problem):
            return []
        text = f"Roost cannot keep this machine awake ({self._problem})"
        return [Check("sleep", "note", text, "Turn off its sleep, or turn off Keep awake in Settings.")]

    def _is_needed(self) -> bool:
        first = min(self._needs.values(), default=None) if self._is_wanted else None
        is_needed = first is not None and first <= time.time()
        self._alarm.set(None if is_needed else first)
        return is_needed

    async def _until(self, needed: bool) -> None:
        while self._is_needed() != needed:
            self._news.clear()
            await self._news.wait()

    async def _until_rest(self) -> None:
        while self._is_needed():
            await self._until(False)
            await asyncio.sleep(_LINGER_SECONDS)

    def _follow(self, event: events.Event, frame: bytes) -> None:
        match event:
            case events.SessionChanged() if event.session.machine == self._roster.machine:
                self._note(event.session.id, awake_from(event.session))
            case events.SessionRemoved():
                self._note(event.session, None)
            case events.WorkspaceChanged():
                self._is_wanted = event.workspace.settings.keep_awake
                self._news.set()

    def _note(self, session_id: str, needed_from: float | None) -> None:
        if self._needs.pop(session_id, None) != needed_from:
            self._news.set()
        if needed_from is not None:
            self._needs[session_id] = needed_from
