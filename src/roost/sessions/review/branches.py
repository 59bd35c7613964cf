"""Keeps each session's git branch current: looked up when it starts and after each turn."""

import asyncio
import os
import subprocess
from pathlib import Path

from roost.model import events
from roost.sessions.live import LiveSession
from roost.sessions.review.snapshots import may_be_in_checkout
from roost.sessions.roster import Roster
from roost.system.tasks import spawn


class Branches:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._looked_up: dict[str, float | None] = {}
        roster.log.listeners.append(self._follow)

    def _follow(self, event: events.Event, frame: bytes) -> None:
        if not isinstance(event, events.SessionChanged):
            return
        session, live = event.session, self._roster.live.get(event.session.id)
        if live is None or session.state == "ended":
            self._looked_up.pop(session.id, None)
        elif session.id not in self._looked_up or (
            session.completed_at and session.completed_at != self._looked_up[session.id]
        ):
            self._looked_up[session.id] = session.completed_at
            spawn(self._update(live))

    async def _update(self, live: LiveSession) -> None:
        if (branch := await asyncio.to_thread(_branch_of, live.session.cwd)) != live.session.branch:
            live.session.branch = branch
            live.changed()


def _branch_of(folder: str) -> str | None:
    try:
        if not may_be_in_checkout(Path(os.path.realpath(folder))):
            return None
        git = subprocess.run(
            ["git", "-C", folder, "branch", "--show-current"], capture_output=True, timeout=10
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return git.stdout.decode(errors="replace").strip() or None
