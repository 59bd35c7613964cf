"""Roost as the Herdr pane of each hosted program, so that one with a Herdr integration needs no adapter."""

import asyncio
import time
from functools import partial

from roost.herdr.protocol import ROOST
from roost.herdr.receiver import PaneState, Receiver
from roost.providers.base import Provider
from roost.sessions.live import LiveSession
from roost.terminal.folder import RuntimeFolder
from roost.terminal.runtime import Runtime, SideRecord
from roost.terminal.spec import Channel, Spec

CHANNEL = "herdr"

_REPORTED_ID = "reported_id"  # outlasts the runtime, as the session's native id does
_REQUEST_SECONDS = 5.0


def offer(spec: Spec, folder: RuntimeFolder, session_id: str) -> None:
    """Give a program that is about to start a Herdr socket to report to.

    While the daemon is away the holder answers ok, and keeps the report for it.
    """
    spec.channels = [*spec.channels, Channel(CHANNEL, absent_reply={"result": {"type": "ok"}})]
    spec.env = spec.env | {
        "HERDR_ENV": "1",
        "HERDR_SOCKET_PATH": folder.socket_path(CHANNEL),
        "HERDR_PANE_ID": _pane_id(session_id),
    }


def _pane_id(session_id: str) -> str:
    return f"{ROOST}:{session_id}"


class PaneReports:
    """Answers a hosted program's Herdr reports, and passes their state and identity to its session."""

    def __init__(self, live: LiveSession, provider: Provider, runtime: Runtime, pane: PaneState) -> None:
        self.receiver = Receiver(_pane_id(live.session.id), pane)
        self._live = live
        self._runtime = runtime
        # A provider that reads its agent's transcripts knows which conversation is open.
        self._takes_identity = provider.history is None
        self._reported_id = live.log.tables.records.get(_REPORTED_ID, live.session.id, str)
        self._answered: set[int] = set()

    def on_side(self, record: SideRecord) -> None:
        """Take what happened on the Herdr socket. A connection may make one request, within five seconds."""
        connection = record.connection
        if record.kind == "open":
            asyncio.get_running_loop().call_later(_REQUEST_SECONDS, self._hang_up, connection)
        elif record.kind == "close":
            self._answered.discard(connection)
        elif connection not in self._answered:
            self._answered.add(connection)
            before = self.receiver.pane
            if reply := self.receiver.handle(record.data + b"\n", time.time()):
                self._runtime.reply(connection, reply)
            self._hang_up(connection)
            if self.receiver.pane != before:
                self._identify(self.receiver.pane)
                self._describe(before, self.receiver.pane)

    def _hang_up(self, connection: int) -> None:
        if connection in self._runtime.open_connections:
            self._runtime.hang_up(connection)

    def _identify(self, pane: PaneState) -> None:
        live, session = self._live, self._live.session
        native_id = pane.session_id or pane.session_path
        driver_gave_none = self._takes_identity and session.native_id in (None, self._reported_id)
        # A session that is attached from inside this one keeps its conversation to itself.
        if native_id and driver_gave_none and pane.session_source != ROOST:
            title = session.title
            live.identity(native_id, pane.session_path)
            live.describe(title=session.title or title)
            if native_id != self._reported_id:
                self._reported_id = native_id
                live.log.append(partial(live.log.tables.records.put, _REPORTED_ID, session.id, native_id))

    def _describe(self, before: PaneState, pane: PaneState) -> None:
        live, session = self._live, self._live.session
        if not (before.state or pane.state):
            return
        if pane.state == "idle" and session.state_source == "herdr" and session.turn_started_at is not None:
            live.turn_ended("completed")
        label = pane.message or pane.shown(time.time()).state_labels.get("blocked")
        live.state(None if pane.state == "unknown" else pane.state, "herdr", label)
