"""Which local session has which of an agent's conversations, and what happens when that changes.

A tab that leaves a conversation (`/clear`) gives it to a session in history. A tab that opens an earlier
one (`/resume`, `--resume`) takes over the session that had it, whose id and name then lead to the tab.
Either way the store relinks the conversation whole, so nothing in it is copied or lost.
"""

import time
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path

from roost.model import events, transitions
from roost.model.errors import Conflict
from roost.model.session import Alias, Session, Tally
from roost.providers.base import Provider
from roost.sessions.live import LiveSession
from roost.sessions.roster import Roster, new_session_id
from roost.sessions.workspace import join_marks

_DELETED = "deleted"
_ANY = "*"  # a conversation that was driven over ACP is in the transcripts of another provider


def may_wrap_another(session: Session) -> bool:
    """Whether its conversation may be in the history of another provider's agent, as one over ACP is."""
    return session.kind == "headless"


class Conversations:
    """Moves conversations between tabs and history, and remembers those that were deleted."""

    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.being_read: list[str] = []
        """The sessions into which history is copying a transcript."""
        self._log, self._tables = roster.log, roster.log.tables
        roster.on_identity = self._identify

    def driven(self, native_id: str | None) -> Session | None:
        """The session that has this conversation open under a runtime or a driver, whatever its provider.

        One that an agent has left in mid-turn is still open there, as a background task with its id.
        """
        for live in self.roster.live.values() if native_id else ():
            session = live.session
            if (
                native_id in (session.native_id, *(task.id for task in session.background))
                and session.state != "ended"
                and (live.driver or not session.external or (self.agent_of(session) and not session.archived))
            ):
                return session
        return None

    def agent_of(self, session: Session) -> Provider | None:
        """The provider to which a session that is open in an editor's panel goes back."""
        own = self.roster.providers.get(session.provider)
        return self.roster.providers.get(own.agent) if own and own.agent and session.transcript_path else None

    def deleted_at(self, provider: str, native_id: str | None) -> float | None:
        """When the user deleted this conversation, whose transcript the agent may still have."""
        times = (self._tables.records.get(_DELETED, f"{at}:{native_id}", float) for at in (provider, _ANY))
        return max(filter(None, times), default=None)

    def delete(self, live: LiveSession) -> None:
        if live.session.state not in ("ended", "disconnected"):
            raise Conflict("This session is still running. Stop it before you delete it.")
        self._log.commit()  # on a full disk it is refused before anything goes
        if live.session.native_id:
            owner = _ANY if may_wrap_another(live.session) else live.session.provider
            key = f"{owner}:{live.session.native_id}"
            self._log.append(partial(self._tables.records.put, _DELETED, key, time.time()))
        live.remove()
        self._log.commit()

    def _identify(self, live: LiveSession, native_id: str | None, transcript_path: str | None) -> None:
        session = live.session
        if native_id == session.native_id:
            session.transcript_path = transcript_path or session.transcript_path
            return
        earlier = self._earlier_sessions(
            replace(session, native_id=native_id, transcript_path=transcript_path)
        )
        if session.native_id is not None or (earlier and session.last_line):
            self._leave(live)
        session.native_id, session.transcript_path = native_id, transcript_path
        for other in earlier:
            self._take_over(live, other)

    def _earlier_sessions(self, session: Session) -> list[LiveSession]:
        """The others that have this session's conversation and can give it up, least recent first."""
        if session.native_id is None:
            return []
        agent = self.agent_of(session)
        providers = (session.provider, agent and agent.info.name)
        stored = self._tables.sessions.with_native_id(session.machine, session.native_id)
        others = [self.roster.get(s.id) for s in stored if s.id != session.id and s.provider in providers]
        return [
            live
            for live in sorted(others, key=lambda live: live.session.active_at)
            if live.session.native_id == session.native_id
            and (live.session.external or live.session.state == "ended")
        ]

    def _leave(self, live: LiveSession) -> None:
        """Give what was said so far to a session in history. The tab keeps its runtime and queue."""
        live.break_off("interrupted")
        session = live.session
        past = _split_off(session)
        if aliases := session.aliases:  # it goes back under the id and name that it came with
            past.id, past.aliases, session.aliases = aliases[-1].id, aliases[:-1], []
            if name := _given_name(aliases):
                past.name, past.named = name, True
                live.rename("" if session.name == name or not session.named else session.name)
        # A found session has a stand-in title before anything is said in it.
        if aliases or (past.last_line if past.external else past.title) or past.usage:
            self._log.append(
                events.SessionChanged(past), events.TranscriptChanged(session.id, moved_to=past.id)
            )

    def _take_over(self, live: LiveSession, other: LiveSession) -> None:
        other.break_off("interrupted")
        session, earlier = live.session, other.session
        session.aliases += [*earlier.aliases, Alias(earlier.id, earlier.name if earlier.named else "")]
        session.title, session.last_line, session.usage = earlier.title, earlier.last_line, earlier.usage
        if not session.named:
            live.rename(_given_name(session.aliases))
        if earlier.worktree and Path(session.cwd).is_relative_to(earlier.worktree):
            session.worktree = session.worktree or earlier.worktree
        join_marks(self._log, session.id, earlier.id)
        for message in other.outbox.messages:
            live.outbox.take_over(message)
            live.courier.pause("These messages were waiting when the conversation last ended")
        self._log.append(
            partial(self._tables.messages.hand_over_finished, earlier.id, session.id),
            events.TranscriptChanged(earlier.id, moved_to=session.id),
        )
        live.publish()  # other machines must know the alias by the time that they hear of the removal
        other.remove()
        self._log.append(events.TranscriptChanged(session.id))
        live.chat.reload()


def _given_name(aliases: list[Alias]) -> str:
    """What the user last called a conversation, if anything."""
    return next((alias.name for alias in reversed(aliases) if alias.name), "")


def _split_off(session: Session) -> Session:
    """The conversation so far as a session in history; `session` itself starts afresh."""
    past = deepcopy(session)
    transitions.end(past, "exited", None, time.time())
    past.id, past.archived, past.name, past.named = new_session_id(), True, past.title, False
    past.due_at, past.tally, session.tally.failure = None, Tally(), None  # the tab goes on counting
    past.queue_length, past.sending, past.hold, past.paused, past.worktree = 0, False, None, None, None
    session.title, session.last_line, session.usage, session.skipped_records = "", "", None, 0
    session.completed_at = session.failure = session.context = None
    session.todos, session.finished, session.unfinished, session.continuation = [], [], False, None
    return past
