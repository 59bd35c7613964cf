"""The local sessions that are in memory: every active one, and those from history that are in use."""

import secrets
import time
from collections.abc import Callable, Mapping
from weakref import WeakValueDictionary

from roost.model import events
from roost.model.errors import Elsewhere
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.providers.base import Provider
from roost.sessions.live import LiveSession
from roost.store.log import Log

KEPT_FROM_HISTORY = 20


def new_session_id() -> str:
    return secrets.token_hex(6)


class Roster:
    """Gives each local session its one `LiveSession`, which it loads when needed."""

    def __init__(self, log: Log, providers: Mapping[str, Provider]) -> None:
        self.log = log
        self.providers = providers
        self.machine = log.tables.identity.machine
        self.live: WeakValueDictionary[str, LiveSession] = WeakValueDictionary()
        """One that a request or a task still holds stays here, so that a session never has two writers."""
        self._kept: dict[str, LiveSession] = {}
        """Every active one, and the last few from history. The most recently changed comes last."""
        self.on_identity: Callable[[LiveSession, str | None, str | None], None] | None = None
        """Given to each session, to be told which conversation its agent has open."""
        self.on_cut_short: Callable[[LiveSession], None] = lambda live: None
        log.listeners.append(self._follow)

    def load_active(self) -> None:
        for session in self.log.tables.sessions.active(self.machine):
            self.adopt(session)

    def get(self, reference: str) -> LiveSession:
        if live := self._listed(reference):
            return live
        session = self.log.tables.sessions.resolve(reference)
        if session.machine != self.machine:
            raise Elsewhere(session.id, session.machine)
        return self._listed(session.id) or self.adopt(session)

    def by_native_id(self, provider: str, native_id: str) -> LiveSession | None:
        for live in list(self.live.values()):  # one may have been given this conversation in this very turn
            found = live.session
            if (found.provider, found.native_id) == (provider, native_id) and not found.archived:
                live.settled()
        session = self.log.tables.sessions.by_native_id(self.machine, provider, native_id)
        return self.get(session.id) if session else None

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
        provider = self.providers.get(session.provider)
        live = LiveSession(
            self.log, session, provider.info.capabilities if provider else session.capabilities
        )
        live.on_identity, live.on_cut_short = self.on_identity, self.on_cut_short
        for past in [key for key, each in self._kept.items() if _is_past(each)][:-KEPT_FROM_HISTORY]:
            del self._kept[past]
        self.live[session.id] = self._kept[session.id] = live
        return live

    def _listed(self, session_id: str) -> LiveSession | None:
        live = self.live.get(session_id)
        return live if live and not live.is_removed else None

    def _follow(self, event: events.Event, frame: bytes) -> None:
        if isinstance(event, events.SessionRemoved) and not self._listed(event.session):
            self.live.pop(event.session, None)
            self._kept.pop(event.session, None)
        elif isinstance(event, events.SessionChanged) and (live := self._listed(event.session.id)):
            self._kept.pop(event.session.id, None)
            self._kept[event.session.id] = live


def _is_past(live: LiveSession) -> bool:
    return live.session.archived and live.session.state == "ended"
