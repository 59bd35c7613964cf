"""The local sessions that are in memory: every active one, and those from history that have been acted on."""

import time
from collections.abc import Mapping
from functools import partial

from roost.model import events
from roost.model.errors import Conflict, Elsewhere
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.providers.base import Provider
from roost.sessions.live import LiveSession, new_session_id
from roost.store.log import Log

_DELETED = "deleted"


class Roster:
    def __init__(self, log: Log, providers: Mapping[str, Provider]) -> None:
        self.log = log
        self.machine = log.tables.identity.machine
        self.live: dict[str, LiveSession] = {}
        self.being_read: list[str] = []
        """The sessions into which history is copying a transcript."""
        self._providers = providers
        log.listeners.append(self._forget_removed)

    def load_active(self) -> None:
        for session in self.log.tables.sessions.active():
            if session.machine == self.machine:
                self.adopt(session)

    def get(self, reference: str) -> LiveSession:
        if reference in self.live:
            return self.live[reference]
        session = self.log.tables.sessions.resolve(reference)
        if session.machine != self.machine:
            raise Elsewhere(session.id, session.machine)
        return self.live.get(session.id) or self.adopt(session)

    def by_native_id(self, provider: str, native_id: str) -> LiveSession | None:
        for live in self.live.values():  # one may have been given this conversation in this very turn
            found = live.session
            if (found.provider, found.native_id) == (provider, native_id) and not found.archived:
                live.settled()
        session = self.log.tables.sessions.by_native_id(self.machine, provider, native_id)
        return self.get(session.id) if session else None

    def driven(self, native_id: str | None) -> Session | None:
        """The session that has this conversation open under a runtime or a driver, whatever its provider."""
        for live in self.live.values() if native_id else ():
            session = live.session
            if (
                session.native_id == native_id
                and session.state != "ended"
                and (live.driver or not session.external or (self.agent_of(session) and not session.archived))
            ):
                return session
        return None

    def agent_of(self, session: Session) -> Provider | None:
        """The provider to which a session that is open in an editor's panel goes back."""
        own = self._providers.get(session.provider)
        return self._providers.get(own.agent) if own and own.agent and session.transcript_path else None

    def deleted_at(self, provider: str, native_id: str | None) -> float | None:
        """When the user deleted this conversation, whose transcript the agent may still have."""
        return self.log.tables.records.get(_DELETED, f"{provider}:{native_id}", float)

    def blank(self, info: ProviderInfo, cwd: str) -> Session:
        """A session that is not listed until it is adopted."""
        now = time.time()
        return Session(
            id=new_session_id(),
            provider=info.name,
            machine=self.machine,
            cwd=cwd,
            kind=info.kind,
            capabilities=list(info.capabilities),
            state_since=now,
            created_at=now,
            active_at=now,
        )

    def adopt(self, session: Session) -> LiveSession:
        provider = self._providers.get(session.provider)
        live = LiveSession(
            self.log, session, provider.info.capabilities if provider else session.capabilities
        )
        live.on_identity = self._remove_twins
        self.live[session.id] = live
        return live

    def remove(self, live: LiveSession) -> None:
        if live.session.state not in ("ended", "disconnected"):
            raise Conflict("This session is still running. Stop it before you delete it.")
        self.log.commit()  # on a full disk it is refused before anything goes
        if live.session.native_id:
            key = f"{live.session.provider}:{live.session.native_id}"
            self.log.append(partial(self.log.tables.records.put, _DELETED, key, time.time()))
        live.remove()
        self.log.commit()

    def _remove_twins(self, live: LiveSession) -> None:
        """An agent has opened a conversation that history lists too; its transcript is read again anyway."""
        session = live.session
        clause = "native_id = ? AND provider IN (?, ?) AND machine = ? AND id != ?"
        agent = self.agent_of(session)
        values = (session.native_id, session.provider, agent and agent.info.name, self.machine, session.id)
        for twin in self.log.tables.sessions.where(clause, *values):
            other = self.live.get(twin.id) or self.adopt(twin)
            if (twin.external or other.session.state == "ended") and not other.outbox.messages:
                other.remove()

    def _forget_removed(self, event: events.Event, frame: bytes) -> None:
        if isinstance(event, events.SessionRemoved):
            self.live.pop(event.session, None)
