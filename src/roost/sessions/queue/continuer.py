"""Plans to continue a session later, and carries them out.

A plan is a field of its session, so it is committed with the failure that led to it, and outlives a restart.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from roost.model import continuing, events
from roost.model.errors import Conflict, RoostError, Unavailable
from roost.model.item import Item
from roost.model.session import Continuation
from roost.sessions.commands import require
from roost.sessions.live import LiveSession
from roost.sessions.queue.resuming import resume_queue
from roost.sessions.roster import Roster
from roost.system.tasks import Alarm

log = logging.getLogger(__name__)


class Continuer:
    """Plans when sessions that were cut short go on, and resumes each when its time comes."""

    def __init__(self, roster: Roster, revive: Callable[[LiveSession], Awaitable[None]]) -> None:
        """`revive` starts the agent of a session that has ended."""
        self._roster, self._log, self._revive = roster, roster.log, revive
        self._by_default = self._log.tables.workspace().settings.auto_continue
        self._news = asyncio.Event()
        roster.on_cut_short = self._plan
        self._log.listeners.append(self._follow)

    def plan_at_reset(self, live: LiveSession) -> None:
        require(live, "send")
        if (at := continuing.reset_time(live.session, time.time())) is None:
            raise Conflict("This session is not at a usage limit whose end is known. Resume it instead.")
        live.session.continuation = Continuation(at, asked=True)
        live.changed()

    def cancel(self, live: LiveSession) -> None:
        """Drop a session's plan to continue. The queue then waits for the user, as after any error."""
        if live.session.continuation:
            live.session.continuation = None
            live.courier.pause("Paused after an error")

    def set_automatic(self, live: LiveSession, wanted: bool | None) -> None:
        live.session.auto_continue = wanted
        self._review(live, is_named=True)
        live.changed()

    async def run(self) -> None:
        alarm = Alarm(self._news.set)
        try:
            while True:
                self._news.clear()
                sessions = self._roster.live.values()
                plans = [(plan.at, live) for live in sessions if (plan := live.session.continuation)]
                at, live = min(plans, key=lambda plan: plan[0], default=(None, None))
                if at and live and at <= time.time():
                    await self._carry_out(live)
                    await asyncio.sleep(continuing.STAGGER_SECONDS)
                else:
                    alarm.set(at)
                    await self._news.wait()
        finally:
            alarm.set(None)

    def _plan(self, live: LiveSession) -> None:
        session = live.session
        is_wanted = continuing.is_automatic(session, self._by_default) and not live.is_plain_program
        if is_wanted and session.continuation is None:
            at = continuing.next_try(session, time.time())
            session.continuation = Continuation(at) if at else None
            live.changed()

    def _review(self, live: LiveSession, *, is_named: bool) -> None:
        """Plan or cancel after `auto_continue` has changed.

        Turned on for all, it wakes none but those that still wait at a limit.
        """
        session, now = live.session, time.time()
        if not continuing.is_automatic(session, self._by_default):
            if session.continuation and not session.continuation.asked:
                self.cancel(live)
        elif is_named or (continuing.reset_time(session, now) or now) > now:
            self._plan(live)

    def _follow(self, event: events.Event, frame: bytes) -> None:
        if isinstance(event, events.SessionChanged) and event.session.continuation:
            self._news.set()
        elif isinstance(event, events.WorkspaceChanged):
            before, self._by_default = self._by_default, event.workspace.settings.auto_continue
            for live in list(self._roster.live.values()) if before != self._by_default else ():
                if live.session.auto_continue is None:
                    self._review(live, is_named=False)

    async def _carry_out(self, live: LiveSession) -> None:
        session, plan = live.session, live.session.continuation
        try:
            if session.archived:
                self.cancel(live)
            elif session.state == "ended":
                await self._revive(live)
            if plan and session.continuation is plan:  # else the user has stepped in meanwhile
                resume_queue(live, is_asked=plan.asked)
                session.tally.continued = True
        except Exception as error:
            if not isinstance(error, RoostError):
                log.exception("Continuing session %s failed", session.id)
            if plan is None or session.continuation is not plan:
                return
            session.tries += 1
            may_pass = isinstance(error, Unavailable)  # as a full disk does
            if may_pass and session.tries < continuing.MOST_TRIES:
                session.continuation = replace(plan, at=time.time() + continuing.back_off(session.tries))
                live.changed()
                return
            self.cancel(live)
            text, now = f"Could not continue by itself. {error}", time.time()
            live.item(Item(f"continue-{now}", now, "notice", text, is_error=True))
