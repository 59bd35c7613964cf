"""One machine's sessions. Each is shown as the machine reported it, unless that may no longer be true."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from roost.machines import screening
from roost.machines.protocol import Census
from roost.machines.remote_outbox import RemoteOutbox
from roost.model import events, transitions
from roost.model import outbox as rules
from roost.model.machine import OUT_OF_REACH, Machine
from roost.model.message import Message
from roost.model.session import Hold, Session
from roost.providers.base import Provider
from roost.sessions.hosting.secret_arguments import masked_session
from roost.sessions.roster import new_session_id
from roost.sessions.workspace import join_marks
from roost.store.log import Log

_REPORTED = "reported"  # the record of a session that is shown otherwise
_DELETED = "deleted"


class FarSessions:
    """Stores the sessions and messages that one other machine reports, and holds its outboxes."""

    def __init__(self, log: Log, machine: Machine, providers: Mapping[str, Provider]) -> None:
        self.machine = machine
        self.active = {session.id for session in log.tables.sessions.active(machine.id)}
        self.outboxes = {session: RemoteOutbox(log, session, self.show_again) for session in self.active}
        self._log = log
        self._providers = providers
        self._tables = log.tables
        self._count = len(self._tables.sessions.ids_of(machine.id))

    def owns(self, session_id: str) -> bool:
        return session_id in self.active or self._tables.sessions.machine_of(session_id) == self.machine.id

    def outbox(self, session_id: str) -> RemoteOutbox:
        if session_id not in self.outboxes:
            self.outboxes[session_id] = RemoteOutbox(self._log, session_id, self.show_again)
        return self.outboxes[session_id]

    def held(self) -> int:
        """How many messages wait here for the machine."""
        return sum(len(outbox.messages) for outbox in self.outboxes.values())

    def take(self, session: Session) -> None:
        if session.machine != self.machine.id or not screening.is_id(session.id):
            return
        is_new = not self.owns(session.id)
        if is_new and (self._count >= screening.SESSIONS or self._tables.sessions.machine_of(session.id)):
            return
        if session.archived or session.id in self.active or len(self.active) < screening.ACTIVE_SESSIONS:
            self._count += is_new
            self._show(masked_session(screening.session(session), self._providers))
            for alias in session.aliases:
                if alias.id != session.id and self.owns(alias.id):
                    self._pass_on(alias.id, session.id)

    def take_message(self, given: Message) -> None:
        if self.owns(given.session) and (message := screening.message(given)):
            self._log.append(events.MessageChanged(message))
            if outbox := self.outboxes.get(message.session):
                outbox.release(message.id)

    def take_census(self, census: Census) -> None:
        for session in census.sessions:
            known = self._reported(session.id) if self.owns(session.id) else None
            if known and known.native_id not in (None, session.native_id):
                self.forget_conversation(session.id)
            if session.aliases:  # before those that it took over are removed
                self.take(session)
        for session_id in set(self._tables.sessions.ids_of(self.machine.id)) - census.revisions.keys():
            self.remove(session_id)
        # One that has gone to history meanwhile is told with its transcript; until then it is just ended.
        for session_id in self.active - {session.id for session in census.sessions}:
            if (known := self._reported(session_id)) and known.state_source != _DELETED:
                self._show(replace(_stilled(known), state="ended", archived=True))
        for session in census.sessions:
            self.take(session)
        waiting = {(message.session, message.id) for message in census.messages}
        for session_id in self.active:
            for message in self._tables.messages.waiting(session_id):
                if not message.held and (session_id, message.id) not in waiting:
                    self._log.append(events.MessageChanged(replace(message, status="delivered")))
        for message in census.messages:
            self.take_message(message)

    def remove(self, session_id: str) -> None:
        """Remove a session. While messages still wait for it, it stays as ended until they are dropped."""
        if (held := self._held_for(session_id)) and (reported := self._reported(session_id)):
            ended = replace(_stilled(reported), capabilities=[])
            transitions.end(ended, "exited", None, reported.active_at)
            self._show(replace(ended, state_source=_DELETED))
            for message in held:
                self.outbox(session_id).update(
                    message.id, status="failed", problem="Its session was deleted."
                )
            return
        self._log.append(events.SessionRemoved(session_id))
        self._count -= 1
        self.active.discard(session_id)
        self.outboxes.pop(session_id, None)

    def forget_conversation(self, session_id: str) -> None:
        """Drop the conversation that a session has left. Unless that was deleted, it is copied anew."""
        gone = new_session_id()
        self._log.append(events.TranscriptChanged(session_id, moved_to=gone), events.SessionRemoved(gone))

    def show_again(self, session_id: str) -> None:
        if reported := self._reported(session_id):
            if reported.state_source == _DELETED and not self._held_for(session_id):
                self.remove(session_id)
            else:
                self._show(reported)

    def _pass_on(self, earlier_id: str, session_id: str) -> None:
        """Give a session's marks and held messages, kept only here, to the one that took it over."""
        join_marks(self._log, session_id, earlier_id)
        for message in self._held_for(earlier_id):
            self.outbox(session_id).take_over(message)
            self.outbox(earlier_id).release(message.id)
        if self.owns(earlier_id):
            self.remove(earlier_id)

    def _show(self, reported: Session) -> None:
        session, records = _shown(reported, self.machine, self._held_for(reported.id)), self._tables.records
        if session != self._tables.sessions.get(reported.id):
            self._log.append(events.SessionChanged(session))
        if session is reported:
            self._log.append(partial(records.remove, _REPORTED, reported.id))
        else:
            self._log.append(partial(records.put, _REPORTED, reported.id, reported))
        if session.archived:  # so no message waits for it
            self.active.discard(reported.id)
            self.outboxes.pop(reported.id, None)
        else:
            self.active.add(reported.id)

    def _held_for(self, session_id: str) -> list[Message]:
        return outbox.messages if (outbox := self.outboxes.get(session_id)) else []

    def _reported(self, key: str) -> Session | None:
        return self._tables.records.get(_REPORTED, key, Session) or self._tables.sessions.get(key)


def _stilled(session: Session) -> Session:
    """The session without all that only a running agent has."""
    return replace(session, label=None, approvals=[], background=[], sending=False, turn_started_at=None)


def _shown(session: Session, machine: Machine, held: Sequence[Message]) -> Session:
    online = machine.state == "online"
    if not online and session.state != "ended" and not session.archived:
        session = replace(
            _stilled(session),
            state="disconnected",
            state_since=machine.since,
            state_source=OUT_OF_REACH,
            limitation=f"{machine.name} is out of reach. This is the last that is known of the session.",
            hold=session.hold and Hold(f"Queued on {machine.name}, which is out of reach"),
            paused=None,
        )
    if not held:
        return session
    doubt = rules.doubt(held)
    hold = doubt or (session.hold if online else Hold(f"Waiting for {machine.name} to come back"))
    return replace(
        session,
        archived=False,
        queue_length=session.queue_length + len(held),
        sending=session.sending or (online and not doubt and any(m.status == "queued" for m in held)),
        hold=rules.or_refusal(hold, held),
    )
