"""Tells the terminal around an attached session what its agent does: by OSC 7501, and as Herdr reports."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from roost.client import Client
from roost.client.following import follow
from roost.herdr import Reporter
from roost.herdr.protocol import ROOST, STATES
from roost.model import events
from roost.model.errors import RoostError
from roost.model.session import Session
from roost.terminal.status import Status, encode

_CLEAR = Status("clear")
_RETRY_SECONDS = 1.0


class Pane:
    """Reports a session's state to the terminal around it.

    The state comes from the daemon's events, so it is right whoever prompted or answered.

    The state comes from the daemon's events, so it is right whoever prompted or answered.
    """

    def __init__(
        self,
        session: Session,
        client: Callable[[], Client],
        announce: Callable[[bytes], None],
        *,
        launched: bool,
    ) -> None:
        self._session = session
        self._client = client
        self._announce = announce
        self._announced = _CLEAR
        self._start: str | None = "startup" if launched else "resume"
        self._identity: tuple[str | None, str | None] = (None, None)
        self._lock = threading.Lock()
        self._closed = False
        self._herdr = Reporter(ROOST, source=ROOST)

    def __enter__(self) -> Self:
        self._report(self._session)
        threading.Thread(target=self._follow, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._closed = True
            self._show(_CLEAR)
        self._herdr.close()

    def _follow(self) -> None:
        while not self._closed:
            with suppress(RoostError):  # the daemon is away, and may come back at another address
                for event in follow(self._client()):
                    if self._closed:
                        return
                    if isinstance(event, events.SessionChanged):
                        self._report(event.session)
                    elif isinstance(event, events.Snapshot):
                        for session in event.sessions:
                            self._report(session)
            time.sleep(_RETRY_SECONDS)

    def _report(self, session: Session) -> None:
        with self._lock:
            if self._closed or session.id != self._session.id:
                return
            identity = (session.native_id, session.transcript_path)
            if session.native_id and identity != self._identity:
                if self._identity[0] not in (None, session.native_id):
                    self._start = None  # only the agent knows whether it cleared, resumed or forked
                self._identity = identity
                self._herdr.session(id=session.native_id, path=session.transcript_path, start=self._start)
            self._herdr.report(next((s for s in STATES if s == session.state), "unknown"), session.label)
            self._herdr.describe(name=session.provider, title=session.name)
            self._show(_status(session))

    def _show(self, status: Status) -> None:
        if status != self._announced:
            self._announced = status
            with suppress(OSError):  # the terminal may be gone
                self._announce(encode(status))


def _status(session: Session) -> Status:
    app = session.provider
    if session.state == "blocked":
        kinds = [
            "question" if approval.kind == "question" else "permission" for approval in session.approvals
        ]
        return Status("blocked", kinds[0] if kinds else "", session.label or "", app=app)
    if session.state == "idle" and session.failure:
        return Status("error", message=session.failure.text, app=app)
    if session.state == "idle" and session.completed_at:
        return Status("done", app=app)
    return Status(session.state, app=app) if session.state in ("idle", "working") else _CLEAR
