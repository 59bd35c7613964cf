"""One running Claude Code: joins its hooks, transcript, status and screen."""

import asyncio
import logging
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.message import Message
from roost.model.session import Failure
from roost.model.transitions import Source, TurnOutcome
from roost.providers.base import HostedDriver
from roost.providers.claude import composer, controls, screen, tools
from roost.providers.claude.activity import Activity, ActivityReader
from roost.providers.claude.chat import Chat
from roost.providers.claude.memory import Memory
from roost.providers.claude.permissions import Permissions
from roost.providers.claude.transcript import ClaudeReader
from roost.providers.driving import outgoing
from roost.providers.driving.outgoing import Spell
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime, SideRecord
from roost.terminal.status import Status

log = logging.getLogger(__name__)

_SOURCES: tuple[Source, ...] = ("osc7501", "status_file", "screen")
# The transcript trails the state by a moment, and `idle` promises that the reply can be read. A turn
# that ends without a record (a command, an early interrupt) is not waited for as long.
_RECORD_SECONDS = 6.0
_NO_RECORD_SECONDS = 0.5
_INTERRUPT_SECONDS = 5.0


class ClaudeDriver(HostedDriver):
    memory: Memory

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self._activity = ActivityReader(runtime, Path(self.memory.config))
        self._permissions = Permissions(report, runtime, self.memory.pending)
        self._chat = Chat(report, self.memory, self._permissions)
        self._composer = composer.Composer(runtime, self.memory.typed, self._obstacle)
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
            self._chat.take_command(self._composer.submitting)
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
            self._chat.read_all()
            self._end_turn()

    def _on_hook(self, connection: int, event: dict[str, Any]) -> None:
        name, memory = event["hook_event_name"], self.memory
        memory.has_hooks = True
        if "agent_id" not in event:
            self._chat.follow(event["session_id"], event["transcript_path"])
        if name == "SessionStart" and "model" in event:
            self.report.describe(model=controls.model_family(str(event["model"])))
        elif name == "UserPromptSubmit":
            memory.prompted, memory.prompted_at = True, float(event["told_at"])
            memory.streams.begin_turn(memory.prompted_at)
            self._chat.accept(tools.text_of(event["prompt"]))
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

    # The state

    def _look(self) -> str | None:
        """Bring everything up to date, and give the state as Claude has it at this instant."""
        if not self.runtime.caught_up or self.runtime.exited:
            return None
        activity = self._activity.read(self.report.session.native_id)
        if not self.memory.has_hooks and (process := self._activity.process):
            self._chat.find_and_follow(process.native_id)
        if self._chat.read():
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
        recorded = (memory.reader.rests_since or 0) >= min(self._busy_since, memory.prompted_at or now)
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
        self._chat.is_current = True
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
            self.memory.has_called, self.memory.prompted_at = False, None
            outcome: TurnOutcome = "completed" if ending.state == "done" else "interrupted"
            if ending.state == "error":
                outcome = self.memory.reader.failure or Failure(ending.message or "The turn failed")
            self.report.turn_ended(outcome)

    # Commands

    def is_command(self, text: str) -> bool:
        return composer.is_command(text)

    def hold(self, message: Message) -> str | None:
        return self._composer.hold(message)

    async def send(self, message: Message) -> None:
        await self._composer.send(message)
        if message.is_command and not screen.draft(self.runtime.screen):
            self._chat.take_command(message)

    def _obstacle(self, message: Message) -> str | None:
        state = self._look()
        if self.report.session.approvals or state == "blocked":
            return "The agent is waiting for an answer first"
        return None if state == "idle" or (state == "working" and message.now) else "The agent is not ready"

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        await self._permissions.answer(approval, choice, answer)

    async def interrupt(self) -> None:
        runtime, asked_at = self.runtime, asyncio.get_running_loop().time()
        had_draft = bool(screen.draft(runtime.screen)) and not self.report.session.sending
        async with runtime.exclusive_input():  # a message that is being typed goes first
            if self.report.in_flight:
                await outgoing.screen_shows(runtime, lambda: self._look() != "idle", _INTERRUPT_SECONDS)
            if self._look() == "idle":
                return  # two Escapes at rest would open the rewind menu
            self._permissions.on_turn_end()
            runtime.write(outgoing.ESCAPE)
            await outgoing.screen_shows(runtime, lambda: self._look() == "idle", _INTERRUPT_SECONDS)
        if not had_draft and self._look() == "idle":
            await self._composer.clear_returned_prompt(asked_at)

    async def set_model(self, model: str) -> None:
        await self._controls.set_model(model)
        self.report.describe(model=model)

    async def set_mode(self, mode: str) -> None:
        await self._controls.set_mode(mode)
        self.report.describe(mode=mode)
