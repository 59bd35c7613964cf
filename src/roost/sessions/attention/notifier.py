"""Decides when an inbox entry becomes a notification, and sends it on every channel."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from roost.model import events
from roost.model import notification as rules
from roost.model.attention import Attention, attention
from roost.model.errors import Conflict, RoostError
from roost.model.machine import Machine
from roost.model.notification import Channels, Notification
from roost.model.session import Session
from roost.model.workspace import Marks
from roost.sessions.attention import webhook
from roost.sessions.attention.delivery import RETRY_SECONDS
from roost.sessions.attention.push import Push
from roost.store.feed import Feed
from roost.system import daemon, way
from roost.system.home import Home
from roost.system.tasks import spawn

log = logging.getLogger(__name__)

_KNOWN = "notified"
_MOST_KNOWN = 200
_MOST_UNDER_WAY = 100
_SETTLE_SECONDS = 1.0  # what passes sooner needs nobody, and a turn's last line has arrived by then
_RECONNECT_SECONDS = 20.0  # after a restart, all that Roost only watches is briefly out of reach
_CONFIRM_SECONDS = 5.0  # how long a page that shows the session has to confirm that an entry reached it


class Notifier:
    """Tells each inbox entry that lasts once, unless the user is looking at its session."""

    def __init__(self, home: Home, feed: Feed) -> None:
        self.push = Push(feed.log, home.path / "push-key.pem")
        self._home = home
        self._feed = feed
        self._log = feed.log
        self._tables = feed.log.tables
        self._entries: dict[str, Attention] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._due: list[Notification] = []
        self._known: dict[str, list[str]] = {}
        self._under_way: dict[str, set[asyncio.Task[None]]] = {}
        self._problems: dict[str, str] = {}
        self._log.listeners.append(self._follow)

    def channels(self, device: str | None) -> Channels:
        subscribed = device in self.push.subscriptions()
        return Channels(
            subscribed,
            self._problems.get(device or "") if subscribed else None,
            self._problems.get(self._tables.workspace().settings.webhook_url),
        )

    async def test_webhook(self) -> None:
        url = self._tables.workspace().settings.webhook_url
        if not url:
            raise Conflict("No webhook is set. Enter its address first.")
        await self._attempt(url, self._to_webhook(url, _test(), ()))

    async def test_push(self, device: str) -> None:
        await self._attempt(device, self.push.send(device, _test(), ()))

    def close(self) -> None:
        self._log.listeners.remove(self._follow)
        self._due.clear()
        for timer in self._timers.values():
            timer.cancel()
        for tasks in self._under_way.values():
            for task in tasks:
                task.cancel()

    def _follow(self, event: events.Event, frame: bytes) -> None:
        match event:
            case events.InboxChanged():
                self._await_settling(event.inbox)
            case events.SessionChanged() if event.session.archived:
                self._known.pop(event.session.id, None)
            case events.SessionChanged() if self._tables.marks(event.session.id).muted:
                self._pass_over(event.session)
            case events.SessionRemoved():
                self._known.pop(event.session, None)

    def _await_settling(self, inbox: list[Attention]) -> None:
        earlier, self._entries = self._entries, {entry.key: entry for entry in inbox}
        for key in self._timers.keys() - self._entries.keys():
            self._timers.pop(key).cancel()
        for key, entry in self._entries.items():
            if key not in self._timers and entry != earlier.get(key):
                delay = _RECONNECT_SECONDS if entry.reason == "disconnected" else _SETTLE_SECONDS
                self._settle_in(delay, key, time.monotonic())

    def _settle_in(self, delay: float, key: str, raised_at: float) -> None:
        self._timers[key] = asyncio.get_running_loop().call_later(delay, self._settled, key, raised_at)

    def _pass_over(self, session: Session) -> None:
        """Note a muted session's events as known, so that they are no news when it is unmuted."""
        settings = self._tables.workspace().settings
        for entry in attention(session, Marks(session.id), settings, session.active_at):
            self._note(entry, session)

    def _settled(self, key: str, raised_at: float) -> None:
        del self._timers[key]
        entry = self._entries[key]
        ids = (entry.session, *entry.others)
        # A phone that has lost its signal leaves its socket open. One that is there answers each inbox event.
        viewers = [follower for follower in self._feed.followers if follower.viewing.intersection(ids)]
        looked_at = any(viewer.viewing_said_at >= raised_at for viewer in viewers)
        if viewers and not looked_at and time.monotonic() < raised_at + _CONFIRM_SECONDS:
            self._settle_in(_SETTLE_SECONDS, key, raised_at)
            return
        sessions = list(filter(None, map(self._tables.sessions.get, ids)))
        news = [self._note(entry, session) for session in sessions]
        if news and all(news) and not looked_at and not self._is_consequence(entry):
            machine = self._tables.records.get("machine", sessions[0].machine, Machine)
            far = machine.name if machine and machine.link != "local" else None
            notification = rules.notification(entry, sessions[0], far)
            self._log.append(events.Notified(notification))
            self._due.append(notification)
            asyncio.get_running_loop().call_soon(self._send_due)

    def _send_due(self) -> None:
        """Send the notifications that wait. They go after their commit, so that a crash cannot double one."""
        while self._due:
            self._send(self._due.pop(0))

    def _is_consequence(self, entry: Attention) -> bool:
        """Whether the entry is a queue that stalled because of a failure, and so is the same event."""
        return entry.reason == "stalled_queue" and any(
            other.reason in ("error", "interrupted", "disconnected")
            and entry.session in (other.session, *other.others)
            for other in self._entries.values()
        )

    def _note(self, entry: Attention, session: Session) -> bool:
        earlier = self._known.get(session.id) or self._tables.records.get(_KNOWN, session.id, list[str]) or []
        is_news = rules.note(entry, session, known := list(earlier))
        if known != earlier:
            self._known[session.id] = known = known[-_MOST_KNOWN:]
            self._log.append(partial(self._tables.records.put, _KNOWN, session.id, known))
        return is_news

    def _send(self, notification: Notification) -> None:
        if url := self._tables.workspace().settings.webhook_url:
            self._start(url, partial(self._to_webhook, url, notification, RETRY_SECONDS))
        for device in self.push.subscriptions():
            self._start(device, partial(self.push.send, device, notification, RETRY_SECONDS))

    async def _to_webhook(self, url: str, notification: Notification, retries: Sequence[float]) -> None:
        address = daemon.last_address(self._home)
        dashboard = address.public_url if address else ""
        if address and address.public_url == address.url:  # no --public-url
            dashboard = way.read(self._home).url or dashboard
        await webhook.send(url, notification, dashboard, daemon.token(self._home), retries)

    def _start(self, receiver: str, send: Callable[[], Awaitable[None]]) -> None:
        async def deliver() -> None:
            try:
                await self._attempt(receiver, send())
            except RoostError as error:
                log.warning("A notification was not delivered: %s", error)

        under_way = self._under_way.setdefault(receiver, set())
        if len(under_way) < _MOST_UNDER_WAY:
            under_way.add(task := spawn(deliver()))
            task.add_done_callback(under_way.discard)
        else:
            log.warning("A notification was dropped, as %d wait for the same receiver", _MOST_UNDER_WAY)

    async def _attempt(self, receiver: str, sending: Awaitable[None]) -> None:
        try:
            await sending
        except RoostError as error:
            self._problems[receiver] = str(error)
            raise
        self._problems.pop(receiver, None)


def _test() -> Notification:
    return Notification(secrets.token_hex(6), "Roost", "Notifications reach you here.")
