"""One pane as a session: Herdr's state, the transcript's items, and sending."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from roost.herdr.client import Client, Pane
from roost.herdr.protocol import HerdrError
from roost.model import wire
from roost.model.errors import Conflict
from roost.model.message import Message
from roost.model.session import State
from roost.providers.base import Driver, NotSent
from roost.providers.driving.box import InputBox
from roost.providers.driving.keyboard import as_visible_text
from roost.providers.herdr.conversation import Conversation
from roost.providers.herdr.typist import Typist
from roost.providers.history import Batch, History
from roost.providers.reporter import Reporter
from roost.system.tasks import spawn

log = logging.getLogger(__name__)

_STATES: dict[str, State] = {"idle": "idle", "done": "idle", "working": "working", "blocked": "blocked"}
_LAST_RECORDS_SECONDS = 0.5  # an agent may write a turn's end after it has shown it
_RECHECK_SECONDS = 1.0


@dataclass
class Memory:
    location: str | None = None
    bookmark: dict[str, Any] | None = None


class PaneDriver(Driver):
    memory: Memory

    def __init__(
        self,
        report: Reporter,
        memory: dict[str, Any],
        *,
        client: Client,
        pane: Pane,
        box: InputBox | None,
        look_again: Callable[[], None],
    ) -> None:
        super().__init__(report)
        self.memory = wire.convert(memory, Memory)
        self.pane = pane
        self.conversation: Conversation | None = None
        self.closed = False
        self._client = client
        self._box = box
        self._look_again = look_again
        self._screen: str | None = None
        self._obstacle: str | None = None
        self._news = asyncio.Event()
        self._tasks = {spawn(self._follow())}
        report.describe(command_prefixes=list(box.command_prefixes) if box else [])

    def update(self, pane: Pane, conversation: Conversation | None) -> None:
        self.pane, self.conversation = pane, conversation
        if conversation:
            self.report.identity(conversation.native_id, conversation.location)
        reason = self._why_watch_only()
        self.report.limit(reason, without=["send"] if reason else [])
        if not (conversation and conversation.location):
            self.report.describe(title=pane.title or f"{pane.display_agent or pane.agent} in {pane.pane_id}")
        if _STATES.get(pane.status) != "idle":
            self.report.state(_STATES.get(pane.status), "herdr", pane.label)
        self._news.set()

    def hold(self, message: Message) -> str | None:
        return self._obstacle

    def is_command(self, text: str) -> bool:
        return super().is_command(as_visible_text(text).lstrip())

    async def send(self, message: Message) -> None:
        if self.is_command(message.prompt):
            raise Conflict(
                "The agent would run this as a command, which gives no receipt. Type it in the pane."
            )
        try:
            await self._typist().send(message.prompt)
        except NotSent as refusal:
            self._obstacle = str(refusal)
            self._tasks.add(waiting := spawn(self._wait_until_clear()))
            waiting.add_done_callback(self._tasks.discard)
            raise

    async def refresh_screen(self) -> None:
        with suppress(HerdrError):
            self._screen = (await self._client.read_pane(self.pane.pane_id)).rstrip()

    def screen_text(self) -> str | None:
        return self._screen

    def close(self) -> None:
        self.closed = True
        for task in self._tasks:
            task.cancel()

    def _why_watch_only(self) -> str | None:
        agent = self.pane.agent
        if self.conversation is None:
            return f"Watch only: the pane names no conversation, which takes Herdr's integration for {agent}"
        if self.conversation.history is None:
            return (
                f"Watch only: Roost cannot read the transcript of {agent}, so no message could be confirmed"
            )
        if self._box is None:
            return f"Watch only: Roost cannot tell a draft or a dialog on the screen of {agent}"
        return None

    def _typist(self) -> Typist:
        assert self._box, "without one the session is watch-only"
        return Typist(self._client, self.pane, self._box)

    async def _wait_until_clear(self) -> None:
        """Herdr has no event for a change of the screen, so look for as long as a message waits."""
        while self._obstacle:
            self._look_again()
            await asyncio.sleep(_RECHECK_SECONDS)
            session = self.report.session
            waits = session.queue_length and session.state == "idle"
            self._obstacle = await self._typist().obstacle() if waits else None
            self.report.changed()

    async def _follow(self) -> None:
        """Idle is reported only after the turn's items."""
        while await self._news.wait():
            ends_turn = self._is_idle() and self.report.session.turn_started_at is not None
            if ends_turn:
                await asyncio.sleep(_LAST_RECORDS_SECONDS)
                self._look_again()  # the transcript may be new
            self._news.clear()
            was_idle = self._is_idle()
            await self._read()
            if was_idle and self._is_idle() and (ends_turn or self.report.session.turn_started_at is None):
                if ends_turn:
                    self.report.turn_ended("completed")
                self.report.state("idle", "herdr")

    def _is_idle(self) -> bool:
        return _STATES.get(self.pane.status) == "idle"

    async def _read(self) -> None:
        while (conversation := self.conversation) and conversation.history and conversation.location:
            location = conversation.location
            bookmark = self.memory.bookmark if self.memory.location == location else None
            batch = await asyncio.to_thread(_next_batch, conversation.history, location, bookmark)
            if self.conversation != conversation:
                continue
            if batch is None or batch.bookmark == bookmark:
                return
            if bookmark is None:
                self.report.describe(title=batch.facts.title or _first_prompt(batch))
            for item in batch.items:
                self.report.item(item)
            facts = batch.facts
            self.report.describe(
                title=facts.title, model=facts.model, usage=facts.usage, skipped_records=facts.skipped
            )
            self.memory = Memory(location, batch.bookmark)
            self.report.changed()


def _first_prompt(batch: Batch) -> str:
    return next((item.text for item in batch.items if item.kind == "user"), "")


def _next_batch(history: History, location: str, bookmark: dict[str, Any] | None) -> Batch | None:
    try:
        return next(history.read(location, bookmark))
    except (OSError, wire.DecodeError) as error:  # the state goes on without the chat
        log.warning("Cannot read the transcript %s: %s", location, error)
        return None
