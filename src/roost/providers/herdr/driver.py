"""One pane as a session: Herdr's state, the transcript's items, and sending."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from roost.herdr.client import Client, Pane
from roost.herdr.protocol import HerdrError
from roost.model import wire
from roost.model.errors import Conflict
from roost.model.message import Message
from roost.model.session import State
from roost.model.transitions import TurnOutcome
from roost.providers.base import Driver, NotSent
from roost.providers.driving.box import InputBox
from roost.providers.driving.follower import describe
from roost.providers.herdr.conversation import Conversation
from roost.providers.herdr.terminal import PaneTerminal
from roost.providers.reporter import Reporter
from roost.system.tasks import keep_running, spawn

log = logging.getLogger(__name__)

_STATES: dict[str, State] = {"idle": "idle", "done": "idle", "working": "working", "blocked": "blocked"}
_LAST_RECORDS_SECONDS = 0.5  # an agent may write a turn's end after it has shown it
_RECHECK_SECONDS = 1.0


@dataclass
class Memory:
    location: str | None = None
    bookmark: dict[str, Any] | None = None


@dataclass
class Line:
    """What the sessions of one Herdr server share."""

    client: Client
    cue: asyncio.Event = field(default_factory=asyncio.Event)
    """Set to have its panes looked at again."""


class PaneDriver(Driver):
    """Drives the agent in one of Herdr's panes."""

    memory: Memory

    def __init__(
        self, line: Line, pane: Pane, box: InputBox | None, report: Reporter, memory: dict[str, Any]
    ) -> None:
        super().__init__(report)
        self.memory = wire.convert(memory, Memory)
        self.pane = pane
        self.conversation: Conversation | None = None
        self.closed = False
        self._client, self._look_again, self._box = line.client, line.cue.set, box
        self._screen: str | None = None
        self._obstacle: str | None = None
        self._news = asyncio.Event()
        self._tasks = {keep_running("a Herdr pane", self._follow)}
        report.describe(command_prefixes=list(box.command_prefixes) if box else [])

    def update(self, pane: Pane, conversation: Conversation | None) -> None:
        self.pane, self.conversation = pane, conversation
        if conversation:
            self.report.identity(conversation.native_id, conversation.location)
        reason = self._why_watch_only()
        self.report.limit(reason and f"Watch only: {reason}", without=["send"] if reason else [])
        if not (conversation and conversation.location):
            self.report.describe(title=pane.title or f"{pane.display_agent or pane.agent} in {pane.pane_id}")
        if _STATES.get(pane.status) != "idle":
            self.report.state(_STATES.get(pane.status), "herdr", pane.label)
        self._news.set()

    def hold(self, message: Message) -> str | None:
        return self._obstacle

    def is_command(self, text: str) -> bool:
        return bool(self._box and self._box.is_command(text.lstrip()))

    async def send(self, message: Message) -> None:
        if message.is_command:
            raise Conflict(
                "The agent would run this as a command, which gives no receipt. Type it in the pane."
            )
        try:
            await self._terminal().composer.send(message)
        except NotSent as refusal:
            self._obstacle = str(refusal)
            self._tasks.add(waiting := spawn(self._wait_until_clear(message)))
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
            return f"the pane names no conversation, which takes Herdr's integration for {agent}"
        if self.conversation.history is None:
            return f"Roost cannot read the transcript of {agent}, so no message could be confirmed"
        return None if self._box else f"Roost cannot tell a draft or a dialog on the screen of {agent}"

    def _terminal(self) -> PaneTerminal:
        assert self._box, "without one the session is watch-only"
        return PaneTerminal(self._client, self.pane, self._box)

    async def _wait_until_clear(self, message: Message) -> None:
        """Look at the pane for as long as a message waits. Herdr has no event for a change of the screen."""
        while self._obstacle:
            self._look_again()
            await asyncio.sleep(_RECHECK_SECONDS)
            session, terminal = self.report.session, self._terminal()
            await terminal.ready()
            waits = session.queue_length and session.state == "idle"
            self._obstacle = (terminal.obstacle or terminal.composer.hold(message)) if waits else None
            self.report.changed()

    async def _follow(self) -> None:
        """Report the pane's news. Idle comes only after the turn's items, which alone tell how it ended."""
        while await self._news.wait():
            ends_turn = self._is_idle() and self.report.session.turn_started_at is not None
            if ends_turn:
                await asyncio.sleep(_LAST_RECORDS_SECONDS)
                self._look_again()  # the transcript may be new
            self._news.clear()
            was_idle = self._is_idle()
            ending = await self._read()
            if was_idle and self._is_idle() and (ends_turn or self.report.session.turn_started_at is None):
                if ends_turn:
                    self.report.turn_ended(ending)
                self.report.state("idle", "herdr")

    def _is_idle(self) -> bool:
        return _STATES.get(self.pane.status) == "idle"

    async def _read(self) -> TurnOutcome:
        """Report what is new. A turn of which the transcript has no end was stopped before its first word."""
        while (conversation := self.conversation) and conversation.history and conversation.location:
            location = conversation.location
            bookmark = self.memory.bookmark if self.memory.location == location else None
            try:
                batch = await asyncio.to_thread(next, conversation.history.read(location, bookmark))
            except (OSError, wire.DecodeError) as error:  # the state goes on without the chat
                log.warning("Cannot read the transcript %s: %s", location, error)
                break
            if self.conversation != conversation:
                continue
            if batch.bookmark == bookmark:
                return batch.facts.ending or ("interrupted" if self._box else "completed")
            if bookmark is None:  # instead of the pane's title
                self.report.describe(title=next((i.text for i in batch.items if i.kind == "user"), ""))
            for item in batch.items:
                self.report.item(item)
            self.memory = Memory(location, batch.bookmark)
            self.report.describe(model=batch.facts.model)
            self.report.count(batch.facts.take_responses(), conversation.agent)
            describe(self.report, batch.facts)
        return "completed"
