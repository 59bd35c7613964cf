"""One running Gemini CLI: joins its title, transcript and screen."""

import time
from dataclasses import dataclass, field
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.model.item import Item
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.model.session import Capability, State
from roost.providers.base import CHAT, HostedDriver, NotSent
from roost.providers.driving import keyboard, outgoing
from roost.providers.driving.outgoing import Spell, Typed
from roost.providers.gemini import controls, screen
from roost.providers.gemini.activity import Activity, Judge, Signs
from roost.providers.gemini.composer import Composer
from roost.providers.gemini.conversation import Conversation, Place
from roost.providers.gemini.dialogs import Asking, Dialogs
from roost.providers.gemini.records import GeminiReader
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime

_NO_TRANSCRIPT = "Its transcript is missing or not recognised, so only the terminal works. See `roost doctor`"
_LAG_SECONDS = 5.0  # by which the title may trail a prompt's record
_MODEL_SECONDS = 20.0


@dataclass
class Turn:
    began_at: float
    titled: bool = False
    recorded: bool = False


@dataclass
class Memory:
    place: Place = field(default_factory=Place)
    steers: bool = False
    headless: bool = False
    typed: Typed = field(default_factory=Typed)
    asking: Asking = field(default_factory=Asking)
    turn: Turn | None = None
    skipped_at_rest: int = 0
    unread: bool = False
    """A turn has gone by of which the transcript told nothing."""
    command: Item | None = None
    """Stands for a command until the transcript has it, which for most is never."""


class GeminiDriver(HostedDriver):
    memory: Memory

    def __init__(
        self, report: Reporter, runtime: Runtime, memory: dict[str, Any], followed: set[Conversation]
    ) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self._conversation = Conversation(report, self.memory.place, followed, self._record)
        self._composer = Composer(runtime, self.memory.typed, self._obstacle)
        self._dialogs = Dialogs(report, runtime, self.memory.place, self.memory.asking, self._look)
        self._judge = Judge()
        self._spell = Spell(self._look)
        self._lines: list[str] | None = None
        self._passed_on: Activity | None = None
        report.describe(models=controls.MODELS, modes=controls.MODES, command_prefixes=["/"])
        self._limit(None)

    # Signals

    def on_screen(self) -> None:
        self._lines = None
        if screen.state(self.runtime.screen.title) in ("working", "blocked"):
            self.memory.turn = self.memory.turn or Turn(time.time())
            self.memory.turn.titled = True
        self._spell.nudge()

    def on_state(self) -> None:
        self._spell.nudge()

    def on_caught_up(self) -> None:
        self.on_screen()
        self._look()

    def on_recovered(self) -> None:
        self.memory.place.reader = GeminiReader()
        self.memory.asking.about = ""

    def close(self) -> None:
        self._spell.close()
        if self.runtime.exited:
            self._conversation.keep_up(at_once=True)
            while self._conversation.read():
                pass
            self._end_turn()
        self._conversation.close()

    def _record(self, item: Item) -> None:
        memory, replaces, message = self.memory, None, None
        is_new = self.report.stored_item(item.id) is None
        if item.tool and item.tool.status == "running" and not is_new:
            return  # read again after a resume: its result is stored already, or follows
        if item.kind == "user" and is_new and item.at >= memory.place.launched_at:
            memory.turn = memory.turn or Turn(item.at)
            memory.turn.recorded, memory.unread = True, False
            if memory.command and normalised(memory.command.text) == normalised(item.text):
                replaces = memory.command.id
            # Hints that were waiting together, some typed in the terminal, are one record.
            hints = (m for m in self.report.in_flight if m.status == "accepted")
            message = next((m.id for m in hints if normalised(m.prompt) in normalised(item.text)), None)
            memory.command = None
        self.report.item(item, replaces=replaces, message=message)

    # The state

    def _look(self) -> State | None:
        """Bring everything up to date, and give the state if nothing puts it in doubt."""
        if not self.runtime.caught_up or self.runtime.exited:
            return None
        said = screen.state(self.runtime.screen.title)
        if self._read_transcript(at_once=said == "idle" and self.memory.turn is not None):
            self._spell.nudge()
            return None
        if self._lines is None:
            self._lines = self.runtime.screen.lines()
            self.report.describe(mode=screen.mode(self._lines) or self.report.session.mode)
        turn, dialog = self.memory.turn, screen.dialog(self._lines)
        signs = Signs(
            said=said,
            has_title=bool(self.runtime.screen.title.strip()),
            has_box=screen.draft(self._lines) is not None,
            dialog=dialog,
            starting=self.report.session.state == "starting",
            loaded=self._conversation.is_open,
            open_turn=bool(turn and turn.recorded and self.memory.place.reader.phase == "open"),
            untitled_turn=bool(turn and not turn.titled),
        )
        activity = (
            Activity("working", "screen")
            if self.memory.headless
            else self._judge.verdict(signs, time.monotonic())
        )
        if self._judge.is_waiting:
            self._spell.nudge()
        if activity or said != "blocked":
            self._dialogs.review(dialog if said == "blocked" else None)
        if activity:
            self._pass_on(activity)
        elif turn and said == "idle":
            self._pass_on(Activity("working"))
        return activity.state if activity else None

    def _read_transcript(self, *, at_once: bool) -> bool:
        """Whether more is waiting."""
        conversation, memory = self._conversation, self.memory
        conversation.keep_up(at_once=at_once)
        if conversation.read():
            return True
        contents = self.runtime.screen.contents
        if memory.turn and not memory.turn.recorded:
            conversation.find_shown(contents, memory.turn.began_at - _LAG_SECONDS, at_once=at_once)
        elif memory.place.native_id is None:
            conversation.find_shown(contents, 0.0)
        return conversation.read()

    def _pass_on(self, activity: Activity) -> None:
        if activity.state == "idle":
            self._end_turn()
        if activity != self._passed_on:
            self._passed_on = activity
            self.report.state(activity.state, activity.source, activity.label)
            self.report.state(None, "screen" if activity.source == "title" else "title")
        self._limit(activity.problem or (_NO_TRANSCRIPT if self.memory.unread else None))

    def _end_turn(self) -> None:
        memory, reader = self.memory, self.memory.place.reader
        turn, memory.turn = memory.turn, None
        for call in reader.abandon_calls():
            self.report.item(call)
        if turn and turn.recorded and reader.phase != "open":
            self.report.turn_ended(
                reader.phase if reader.phase != "failed" else reader.failure or "interrupted"
            )
        elif turn and not turn.recorded:  # a command, unless the transcript has changed its form
            memory.unread |= reader.facts.native_id is None or reader.facts.skipped > memory.skipped_at_rest
        memory.skipped_at_rest = reader.facts.skipped

    def _limit(self, problem: str | None) -> None:
        without: list[Capability] = [] if self.memory.steers else ["send_now"]
        without = list(CHAT) if problem or self.memory.headless else without
        offered = self.report.session.capabilities
        if problem != self.report.session.limitation or any(
            (name in offered) == (name in without) for name in CHAT
        ):
            self.report.limit(problem, without=without)

    # Commands

    def is_command(self, text: str) -> bool:
        return keyboard.is_slash_command(keyboard.as_text(text))

    def hold(self, message: Message) -> str | None:
        return self._mid_turn_obstacle(message) or self._composer.hold(message)

    async def send(self, message: Message) -> None:
        await self._composer.send(message)
        if self._composer.holds(message) or all(message.id != other.id for other in self.report.in_flight):
            return
        if message.is_command:  # its receipt is that it leaves the box
            self.memory.command = Item(f"sent-{message.id}", time.time(), "user", message.prompt)
            self.report.item(self.memory.command, message=message.id)
        elif self._composer.draft() == "":
            self.report.accepted(message=message.id)

    def _obstacle(self, message: Message) -> str | None:
        state = self._look()
        if state == "blocked":
            return "The agent is waiting for an answer first"
        if state == "working" and message.now and self.memory.steers:
            return self._mid_turn_obstacle(message)
        return None if state == "idle" else "The agent is not ready"

    def _mid_turn_obstacle(self, message: Message) -> str | None:
        if self.report.session.state != "working":
            return None
        if message.is_command:
            return "Gemini CLI takes a command only between turns"
        if self.memory.place.reader.open_calls:  # a call is on record before its dialog opens
            return "Waiting for the tool call, which may ask for an answer"
        if any(other.id != message.id for other in self.report.in_flight):
            return "Gemini CLI has not read the last message yet"
        return None

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        await self._dialogs.answer(approval, choice, answer)

    async def interrupt(self) -> None:
        await controls.interrupt(self.runtime, turn_is_coming=bool(self.report.in_flight or self.memory.turn))

    async def set_model(self, model: str) -> None:
        if self.report.session.state != "idle":
            raise Conflict(controls.BETWEEN_TURNS)
        try:
            await self._composer.send(Message("", self.report.session.id, f"/model set {model}"))
        except NotSent as refusal:
            raise Conflict(f"{refusal}.") from None

        def is_set() -> bool:
            self._look()
            return self.memory.place.reader.facts.model == model

        if not await outgoing.screen_shows(self.runtime, is_set, _MODEL_SECONDS):
            raise Conflict("Gemini CLI did not change its model. Choose it in the terminal.")

    async def set_mode(self, mode: str) -> None:
        await controls.set_mode(self.runtime, mode, lambda: self._look() == "idle")
        self.report.describe(mode=mode)
