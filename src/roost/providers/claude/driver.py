"""One running Claude Code: joins its hooks, transcript, status and screen."""

import asyncio
import logging
import re
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.item import Item
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.model.session import Failure
from roost.model.transitions import Source, TurnOutcome
from roost.providers import keyboard
from roost.providers.base import HostedDriver
from roost.providers.claude import controls, files, screen, tools
from roost.providers.claude.activity import Activity, ActivityReader
from roost.providers.claude.composer import Composer, Typed
from roost.providers.claude.permissions import Pending, Permissions
from roost.providers.claude.streaming import Streams
from roost.providers.claude.transcript import ClaudeReader
from roost.providers.follower import Spell
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime, SideRecord
from roost.terminal.status import Status

log = logging.getLogger(__name__)

_COMMAND = re.compile(r"\s*/[^\s/]+(\s|$)|!")  # `/etc/hosts` is text
_SOURCES: tuple[Source, ...] = ("osc7501", "status_file", "screen")
# The transcript trails the state by a moment, and `idle` promises that the reply can be read. A turn
# that ends without a record (a command, an early interrupt) is not waited for as long.
_RECORD_SECONDS = 6.0
_NO_RECORD_SECONDS = 0.5
_INTERRUPT_SECONDS = 5.0


@dataclass
class Memory:
    config: str = ""
    reader: ClaudeReader = field(default_factory=ClaudeReader)
    streams: Streams = field(default_factory=Streams)
    pending: Pending = field(default_factory=Pending)
    typed: Typed = field(default_factory=Typed)
    has_hooks: bool = False
    prompted: bool = False
    """The model is at work, and not just a command."""
    has_called: bool = False
    """This turn has called a tool."""
    ending: Status | None = None
    """The report that ended a turn whose end is not passed on yet."""
    command_item: str | None = None
    """Stands for a command until the transcript has it, which for some is never."""


class ClaudeDriver(HostedDriver):
    memory: Memory

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self._activity = ActivityReader(runtime, Path(self.memory.config))
        self._permissions = Permissions(report, runtime, self.memory.pending)
        self._composer = Composer(runtime, self.memory.typed, self._obstacle)
        self._controls = controls.Controls(runtime, lambda: self._look() == "idle")
        self._spell = Spell(self._look)
        self._last: Activity | None = None
        self._busy_since = self._resting_since = 0.0
        self._screen_changed = False
        report.describe(models=controls.MODELS, modes=controls.MODES, command_prefixes=["/", "!"])

    # Signals

    def on_status(self, status: Status) -> None:
        if status.state != "blocked" and not self._activity.blocked_agents():
            self._permissions.on_dialog_closed()
        if not status.id:
            self._take_command()
            if status.state == "working":
                self._end_turn()
            elif (
                status.state in ("idle", "done", "error") or status.kind == "auth"
            ) and self.memory.prompted:
                ending = replace(status, state="error") if status.kind == "auth" else status
                self.memory.prompted, self.memory.ending = False, ending
                self._permissions.on_turn_end()
        self._signalled()

    def on_side(self, record: SideRecord) -> None:
        if record.kind == "close":
            self._permissions.on_hang_up(record.connection)
        elif record.kind == "line":
            try:
                self._on_hook(record.connection, wire.foreign_object(record.data) or {})
            except (LookupError, TypeError, AttributeError) as error:
                log.warning("A hook event of Claude Code was not understood: %r", error)
                self.runtime.hang_up(record.connection)
            self._signalled()

    def on_screen(self) -> None:
        self._screen_changed = True
        self._spell.nudge()

    def on_caught_up(self) -> None:
        self._signalled()

    def on_recovered(self) -> None:
        self.memory.reader = ClaudeReader()

    def close(self) -> None:
        self._spell.close()
        if self.runtime.exited:
            while self._read_transcript():
                pass
            self._end_turn()

    def _on_hook(self, connection: int, event: dict[str, Any]) -> None:
        name, memory = event["hook_event_name"], self.memory
        memory.has_hooks = True
        if "agent_id" not in event:
            self._follow(event["session_id"], event["transcript_path"])
        if name == "SessionStart" and "model" in event:
            self.report.describe(model=controls.model_family(str(event["model"])))
        elif name == "UserPromptSubmit":
            memory.prompted = True
            memory.streams.begin_turn()
            self._accept(tools.text_of(event["prompt"]))
        elif name == "MessageDisplay":
            memory.streams.add(self.report, event["message_id"], event["index"], event["delta"])
        elif name == "PreToolUse":
            memory.prompted = memory.has_called = True
            self._permissions.on_call(event)
        elif name == "PostToolUse":
            self._permissions.on_call_moved_on(event["tool_use_id"])
        elif name == "PermissionRequest":
            self._permissions.on_request(connection, event)

    def _signalled(self) -> None:
        self._review_permissions(bool(self._activity.blocked_agents()))
        self._look()
        self._spell.nudge()

    # The transcript

    def _follow(self, native_id: str, path: str | None) -> None:
        session = self.report.session
        if native_id != session.native_id:
            while self._read_transcript():
                pass
            self.memory.reader, self.memory.streams = ClaudeReader(), Streams()
        if native_id != session.native_id or (path and path != session.transcript_path):
            self.report.identity(native_id, path)

    def _follow_without_hooks(self) -> None:
        process, session = self._activity.process, self.report.session
        if process and (process.native_id != session.native_id or not session.transcript_path):
            path = files.transcript_of(Path(self.memory.config), process.native_id)
            self._follow(process.native_id, str(path) if path else None)

    def _read_transcript(self) -> bool:
        """Whether more is waiting."""
        path, reader = self.report.session.transcript_path, self.memory.reader
        offset, model = reader.offset, reader.facts.model
        try:
            items, more = reader.advance(Path(path)) if path else ([], False)
        except OSError:
            return False
        for item in items:
            self._record(item)
        if items or reader.offset != offset:
            facts = reader.facts
            self.report.describe(title=facts.title, usage=facts.usage, skipped_records=facts.skipped)
            if facts.model != model and self._last:  # the first reading is of the past
                self.report.describe(model=controls.model_family(facts.model))
            for call in filter(reader.has_started, self._permissions.waiting_calls()):
                self._permissions.on_call_moved_on(call)
            self.report.changed()
        return more

    def _record(self, item: Item) -> None:
        memory, replaces, message = self.memory, None, None
        is_new = self.report.stored_item(item.id) is None
        if item.tool and item.tool.status != "running":
            self._permissions.on_call_moved_on(item.id)
        elif item.tool and not is_new:
            return  # read again after a resume: its result is stored already, or follows
        elif item.kind == "assistant" and item.parent is None and is_new:
            replaces = memory.streams.replaced_by(item.text)
        elif item.kind == "user" and is_new and self.is_command(item.text):
            replaces, memory.command_item = memory.command_item, None
        elif item.kind == "user" and is_new:
            memory.command_item, echoes = None, memory.typed.echoes
            message = next((sent for sent, text in echoes.items() if text == normalised(item.text)), None)
            echoes.pop(message or "", None)
        self.report.item(item, replaces=replaces, message=message)

    # The state

    def _look(self) -> str | None:
        """Bring everything up to date, and give the state as Claude has it at this instant."""
        if not self.runtime.caught_up or self.runtime.exited:
            return None
        activity = self._activity.read(self.report.session.native_id)
        if not self.memory.has_hooks:
            self._follow_without_hooks()
        if self._read_transcript():
            self._spell.nudge()
            return "working"
        if self._screen_changed:
            self._screen_changed = False
            self.report.describe(mode=screen.mode(self.runtime.screen) or self.report.session.mode)
        if activity.state != "blocked" and self._last and self._last.source == "status_file":
            self._permissions.on_dialog_closed()
        self._review_permissions(activity.state == "blocked" and activity.label != "dialog open")
        if activity != self._last and (activity.state != "idle" or self._turn_is_on_record()):
            self._pass_on(activity)
        if activity.state != "idle":
            self._resting_since = 0.0
        return activity.state

    def _review_permissions(self, blocked: bool) -> None:
        self._permissions.review(blocked=blocked, blocked_agents=self._activity.blocked_agents())

    def _turn_is_on_record(self) -> bool:
        memory, now = self.memory, time.time()
        if self._last is None or not (self._last.state == "working" or memory.ending):
            return True
        self._resting_since = self._resting_since or now
        recorded = (memory.reader.ended_at or 0) >= self._busy_since
        if recorded and not memory.streams.open_tails:
            return True
        has_begun = memory.streams.open_tails or self._last.state == "blocked" or memory.has_called
        leaves_record = memory.ending and (memory.ending.state != "idle" or has_begun)
        if now - self._resting_since < (_RECORD_SECONDS if leaves_record else _NO_RECORD_SECONDS):
            self._spell.nudge()
            return False
        if recorded and memory.ending and memory.ending.state == "done":
            memory.streams.drop_unrecorded(self.report)
        return True

    def _pass_on(self, activity: Activity) -> None:
        last, self._last, memory = self._last, activity, self.memory
        if activity.state == "working" and (last is None or last.state != "working"):
            self._busy_since = time.time() - _NO_RECORD_SECONDS / 10
            if not memory.has_hooks:
                memory.prompted = True
        if activity.state == "idle":
            if activity.source == "status_file" and memory.prompted:  # the file does not say how a turn ended
                memory.prompted, memory.ending = False, Status(memory.reader.outcome)
            self._end_turn()
        if activity.state is None and self.report.session.state == "starting":
            return
        self.report.state(activity.state, activity.source, activity.label)
        for other in _SOURCES:
            if other != activity.source:
                self.report.state(None, other)
        unhooked = not memory.has_hooks and memory.reader.offset > 0
        self.report.limit(
            "Its hooks are off: approve in the terminal" if unhooked else None, without=["approve"] * unhooked
        )

    def _end_turn(self) -> None:
        ending, self.memory.ending = self.memory.ending, None
        if ending:
            self.memory.has_called = False
            outcome: TurnOutcome = "completed" if ending.state == "done" else "interrupted"
            if ending.state == "error":
                outcome = self.memory.reader.failure or Failure(ending.message or "The turn failed")
            self.report.turn_ended(outcome)

    # Commands

    def is_command(self, text: str) -> bool:
        return _COMMAND.match(text) is not None

    def hold(self, message: Message) -> str | None:
        return self._composer.hold(message)

    async def send(self, message: Message) -> None:
        await self._composer.send(message)
        if message.is_command and not screen.draft(self.runtime.screen):
            self._take_command(message)

    def _obstacle(self, message: Message) -> str | None:
        state = self._look()
        if self.report.session.approvals or state == "blocked":
            return "The agent is waiting for an answer first"
        return None if state == "idle" or (state == "working" and message.now) else "The agent is not ready"

    def _accept(self, prompt: str) -> None:
        sending = [message for message in self.report.in_flight if message.status == "sending"]
        if sending and "[Image #" in prompt:
            self.memory.typed.echoes[sending[0].id] = normalised(prompt)
            self.report.accepted(message=sending[0].id)
        else:
            self.report.accepted(text=prompt)

    def _take_command(self, message: Message | None = None) -> None:
        """A command's receipt is that Claude reacts to it."""
        message = message or self._composer.submitting
        if message and message.is_command and any(message.id == other.id for other in self.report.in_flight):
            self.memory.command_item = f"sent-{message.id}"
            self.report.item(
                Item(self.memory.command_item, time.time(), "user", message.prompt), message=message.id
            )

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        await self._permissions.answer(approval, choice, answer)

    async def interrupt(self) -> None:
        runtime, asked_at = self.runtime, asyncio.get_running_loop().time()
        had_draft = bool(screen.draft(runtime.screen)) and not self.report.session.sending
        async with runtime.exclusive_input():  # a message that is being typed goes first
            if self.report.in_flight:
                await keyboard.screen_shows(runtime, lambda: self._look() != "idle", _INTERRUPT_SECONDS)
            if self._look() == "idle":
                return  # two Escapes at rest would open the rewind menu
            self._permissions.on_turn_end()
            runtime.write(keyboard.ESCAPE)
            await keyboard.screen_shows(runtime, lambda: self._look() == "idle", _INTERRUPT_SECONDS)
        if not had_draft and self._look() == "idle":
            await self._composer.clear_returned_prompt(asked_at)

    async def set_model(self, model: str) -> None:
        await self._controls.set_model(model)
        self.report.describe(model=model)

    async def set_mode(self, mode: str) -> None:
        await self._controls.set_mode(mode)
        self.report.describe(mode=mode)
