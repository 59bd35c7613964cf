"""One running Claude Code: what its hooks, transcript, status and screen mean."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.model.item import Item
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.model.session import Command, Context, Failure
from roost.providers.claude import (
    activity,
    files,
    gauges,
    going_back,
    picker,
    progress,
    records,
    screen,
    tools,
)
from roost.providers.claude.commands import Commands
from roost.providers.claude.elicitations import Elicitations, Form
from roost.providers.claude.keys import keys_for
from roost.providers.claude.permissions import Pending, Permissions
from roost.providers.claude.rewinds import Rewinds
from roost.providers.claude.streaming import Streams
from roost.providers.claude.transcript import ClaudeReader
from roost.providers.driving import menus
from roost.providers.driving.composer import Typed
from roost.providers.driving.controls import KEY_SECONDS
from roost.providers.driving.driver import TypedDriver
from roost.providers.driving.follower import Follower
from roost.providers.driving.judge import Evidence, strongest
from roost.providers.driving.receipts import Receipts
from roost.providers.fields import number_in, object_in, text_or_none
from roost.providers.reporter import Reporter
from roost.providers.transcript import MISREADINGS
from roost.system.tasks import spawn
from roost.terminal.runtime import Runtime, SideRecord
from roost.terminal.status import Status

log = logging.getLogger(__name__)

_NO_HOOKS = "Its hooks are off: approve in the terminal"
# The transcript trails the state by a moment, and `idle` promises that the reply can be read. A turn
# that ends without a record (a command, an early interrupt) is not waited for as long.
_RECORD_SECONDS = 6.0
_NO_RECORD_SECONDS = 0.5
_HOOK_SECONDS = 2.0
_LIMIT_MENU = "Stop and wait for limit to reset"


@dataclass
class Parent:
    """The transcript that a fork began from. The fork writes its own only with its first prompt."""

    path: str
    forked_at: float
    reader: ClaudeReader = field(default_factory=ClaudeReader)


@dataclass
class Memory:
    config: str = ""
    parent: Parent | None = None
    resumed: bool = False
    """It continues a conversation whose past is not read yet."""
    reader: ClaudeReader = field(default_factory=ClaudeReader)
    streams: Streams = field(default_factory=Streams)
    pending: Pending = field(default_factory=Pending)
    forms: dict[str, Form] = field(default_factory=dict)
    menu: menus.Shown = field(default_factory=menus.Shown)
    left_menu_of: float = 0.0
    """The time of the last failure whose menu Roost has closed."""
    typed: Typed = field(default_factory=Typed)
    stand_ins: dict[str, str] = field(default_factory=dict)
    has_hooks: bool = False
    prompted: bool = False
    """The model is at work, and not just a command."""
    prompted_at: float | None = None
    """When this turn's prompt was submitted, which may be well before the daemon heard of it."""
    has_called: bool = False
    """This turn has called a tool."""
    ending: Status | None = None
    """The report that ended a turn whose end is not passed on yet."""


class ClaudeDriver(TypedDriver):
    memory: Memory
    follower: Follower
    sources = ("osc7501", "status_file", "screen")

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self._config = Path(self.memory.config)
        self.box, self.typed = screen.Box(self._config), self.memory.typed
        self.follower = Follower(report, self.memory.reader, self._record)
        self.receipts = Receipts(report, self.memory.stand_ins, _stands_for)
        self._permissions = Permissions(report, self.terminal, self.memory.pending)
        self._rewinds = Rewinds(report, self.memory.reader)
        self._forms = Elicitations(report, self.terminal, self.memory.forms)
        self._menu = menus.MenuCard(report, self.terminal, self.memory.menu, self._own_menu)
        self._is_in_picker = False
        """Roost itself is working one of Claude's dialogs."""
        self._commands = Commands(report, self.terminal, self.receipts)
        self._process: files.StatusFile | None = None
        self._busy_since = 0.0
        report.describe(
            models=picker.MODELS, modes=picker.MODES, command_prefixes=list(self.box.command_prefixes)
        )

    # Signals

    def on_status(self, status: Status) -> None:
        if status.state != "blocked" and not self._dialogs():
            self._permissions.on_dialog_closed()
        if not status.id:
            if self.report.session.state != "working":  # in mid-turn it reports much else
                self.on_reaction()
            has_ended = status.state in ("idle", "done", "error") or status.kind == "auth"
            if status.state == "working":
                self.end_turn()
            elif has_ended and self.memory.prompted:
                self._note_end(replace(status, state="error") if status.kind == "auth" else status)
        self._permissions.review(self._dialogs())
        super().on_status(status)

    def on_side(self, record: SideRecord) -> None:
        if record.kind == "close":
            self._permissions.on_hang_up(record.connection)
        elif record.kind == "line":
            try:
                self._on_hook(record.connection, wire.foreign_object(record.data) or {})
            except MISREADINGS as error:
                log.warning("A hook event of Claude Code was not understood: %r", error)
                self.runtime.hang_up(record.connection)
            self._permissions.review(self._dialogs())
            super().on_side(record)

    def on_recovered(self) -> None:
        self.memory.reader.restart()

    def _on_hook(self, connection: int, event: dict[str, Any]) -> None:
        name, memory = event.get("hook_event_name"), self.memory
        if "agent_id" not in event:
            self._note_window(number_in(object_in(event.get("context_window")).get("context_window_size")))
        if name is None:  # the status line, which may still speak of a conversation that was left
            self.report.describe(limits=gauges.plan_limits(event) or self.report.session.limits)
            return
        memory.has_hooks = True
        if "agent_id" not in event and (native_id := text_or_none(event.get("session_id"))):
            self._follow(native_id, text_or_none(event.get("transcript_path")))
        if name == "SessionStart" and event.get("source") == "clear":  # as for a plan, which is no interrupt
            memory.prompted, memory.ending = False, None
        if name == "SessionStart" and (model := text_or_none(event.get("model"))):
            self.report.describe(model=picker.model_family(model))
        elif name == "UserPromptSubmit":
            memory.prompted, memory.prompted_at = True, float(event["told_at"])
            memory.streams.begin_turn(memory.prompted_at)
            self.receipts.accepted(tools.text_of(event["prompt"]))
        elif name == "MessageDisplay":
            # A turn that Claude begins by itself, as for a plan, has had no prompt.
            memory.prompted |= self.report.session.state == "working" and memory.ending is None
            memory.streams.add(self.report, event["message_id"], event["index"], event["delta"])
        elif name == "PreToolUse":
            memory.prompted = memory.has_called = True
            self._permissions.on_call(event)
        elif name == "PostToolUse":
            self._permissions.on_call_moved_on(event["tool_use_id"])
        elif name == "PermissionRequest":
            self._permissions.on_request(connection, event)
        elif name == "Elicitation":
            self._forms.on_request(event)
        elif name == "ElicitationResult":
            self._forms.on_result(connection, event)

    def _note_window(self, size: int) -> None:
        reader = self.memory.reader
        if size and size != reader.window:
            reader.window = size
            if known := reader.facts.context or self.report.session.context:
                reader.facts.context = Context(known.used, size)
                self.report.describe(context=reader.facts.context)

    # The chat

    def read(self) -> bool:
        memory, session = self.memory, self.report.session
        self._process = files.status_of(self._config, self.runtime.pid, session.native_id, self._process)
        if (parent := memory.parent) and not self.runtime.exited:
            items, more = parent.reader.read_on(Path(parent.path))
            for item in items:
                if item.at < parent.forked_at:
                    self.report.item(item, message="")
            memory.parent = parent if more else None
            if not more and (known := parent.reader.facts.context):
                self.report.describe(context=Context(known.used, memory.reader.window))
            return True
        if not memory.has_hooks and self._process:  # then nothing names the transcript
            native_id = self._process.native_id
            if native_id != session.native_id or not session.transcript_path:
                self._follow(native_id, files.transcript_of(self._config, native_id))
        model, more = memory.reader.facts.model, super().read()
        if self.verdict and memory.reader.facts.model not in (model, None):  # else it is a model of the past
            self.report.describe(model=picker.model_family(memory.reader.facts.model))
        for call in filter(memory.reader.has_started, self._permissions.waiting_calls()):
            self._permissions.on_call_moved_on(call)
        return more

    def _follow(self, native_id: str, path: str | None) -> None:
        is_another = native_id != self.report.session.native_id
        self.follower.follow(native_id, path)
        if is_another:  # they quote the conversation that was left, which may be deleted
            self.memory.streams = Streams()

    def _record(self, item: Item) -> None:
        is_new, replaces = self.report.stored_item(item.id) is None, None
        if item.tool and item.tool.status != "running":
            self._permissions.on_call_moved_on(item.id)
        elif is_new and item.kind == "assistant" and item.parent is None:
            replaces = self.memory.streams.replaced_by(item.text, item.at)
        elif is_new and item.kind == "notice" and item.text.startswith(records.REFUSED):
            reason, _, prompt = item.text.partition(records.REFUSED_PROMPT)
            self.receipts.refused(prompt, " ".join(reason.split()))
        self.receipts.record(item, replaces)

    # The state

    def evidence(self) -> Iterator[Evidence]:
        said = self._said()
        if said.state != "blocked" and self.verdict and self.verdict.source == "status_file":
            self._permissions.on_dialog_closed()
        asks = said.state == "blocked" and said.label != activity.PICKER
        self._permissions.review({*self._dialogs(), *[""] * asks})
        if self._is_in_picker and said.label == activity.PICKER:
            return
        self._forms.review(self.lines)
        self._review_menu(
            screen.own_menu(self.lines) if said.state == "blocked" and not self._is_in_picker else None
        )
        if said.state or self.report.session.state != "starting":
            yield replace(said, after=self._seconds_for_record()) if said.state == "idle" else said

    def on_verdict(self, verdict: Evidence) -> None:
        memory, reader, now = self.memory, self.memory.reader, self.clock()
        if verdict.state == "working" and not (self.verdict and self.verdict.state == "working"):
            self._busy_since = now - _NO_RECORD_SECONDS / 10
            memory.prompted |= not memory.has_hooks
        elif verdict.state == "blocked":
            self._rewinds.on_dialog(self.lines)
        elif verdict.state == "idle":
            if memory.prompted:  # no report has said how it ended
                self._note_end(Status("done" if reader.facts.ending == "completed" else "idle"))
            if self._is_on_record() and memory.ending and memory.ending.state == "done":
                memory.streams.drop_unrecorded(self.report)
            self.end_turn()
            if memory.resumed and reader.offset:
                memory.resumed = False
                self._rewinds.on_new_process(now)
            self._rewinds.on_rest(self.composer.draft(), now)
        listed = [*self.report.session.finished, *self.report.session.background]
        tasks = progress.tasks(reader.tasks(), listed, reader.endings, self.runtime.progress.statuses)
        self.report.describe(background=list(tasks))
        has_no_hooks = reader.offset and not memory.has_hooks
        self.fallback.note("hooks", _NO_HOOKS if has_no_hooks else None, ["approve"])

    def _own_menu(self) -> menus.Menu | None:
        return screen.own_menu(self.runtime.screen.lines())

    def _review_menu(self, menu: menus.Menu | None) -> None:
        """The menu at a usage limit holds up every message. It stays only for a person at the terminal."""
        failure = self.report.session.failure
        if menu and _LIMIT_MENU in menu.labels and failure and failure.at != self.memory.left_menu_of:
            wait = (failure.resets_at or inf) - self.clock() if self.runtime.is_watched else 0
            if wait <= 0:
                self.memory.left_menu_of, self._is_in_picker = failure.at, True
                spawn(self._leave(menu))
                return
            self._pulse.after(min(wait, 60))
        self._menu.review(None if menu and going_back.CONFIRMING in " ".join(menu.text.split()) else menu)

    async def _leave(self, menu: menus.Menu) -> None:
        with suppress(Conflict):
            async with self._working_a_dialog():
                await menus.dismiss(self.terminal, lambda: self._own_menu() == menu)

    def _said(self) -> Evidence:
        found = strongest(activity.evidence(self.runtime.progress.statuses, self._process, self.lines))
        return found or Evidence(None, "screen")

    def _dialogs(self) -> dict[str, Status]:
        return activity.dialogs(self.runtime.progress.statuses, self.lines)

    def _is_on_record(self) -> bool:
        return (self.memory.reader.rests_since or 0) >= (self.memory.prompted_at or self._busy_since)

    def _was_refused(self) -> bool:
        """Whether a hook has blocked this turn's prompt. Claude does not wait for Roost's hook then."""
        memory, reader = self.memory, self.memory.reader
        is_last_record = reader.at == reader.refused_at > (memory.prompted_at or inf) - _HOOK_SECONDS
        return is_last_record and (memory.ending is None or memory.ending.state == "idle")

    def _seconds_for_record(self) -> float:
        memory, last = self.memory, self.verdict and self.verdict.state
        is_ending = last == "working" or memory.ending or memory.prompted
        is_recorded = self._is_on_record() and not memory.streams.open_tails
        if not (last and is_ending) or is_recorded or self._was_refused():
            return 0.0
        has_begun = memory.streams.open_tails or last == "blocked" or memory.has_called
        is_accepted = any(message.status == "accepted" for message in self.report.in_flight)
        leaves_record = has_begun or is_accepted or (memory.ending and memory.ending.state != "idle")
        return _RECORD_SECONDS if leaves_record else _NO_RECORD_SECONDS

    def _note_end(self, ending: Status) -> None:
        self.memory.prompted, self.memory.ending = False, ending
        self._permissions.on_turn_end()
        self._forms.on_turn_end()

    def end_turn(self) -> None:
        memory, recorded = self.memory, self.memory.reader.facts.ending
        if ending := memory.ending:
            is_recorded, was_refused = self._is_on_record(), self._was_refused()
            memory.ending, memory.has_called, memory.prompted_at = None, False, None
            if isinstance(recorded, Failure) and (is_recorded or ending.state == "error"):
                self.report.turn_ended(recorded)
            elif ending.state == "error":
                self.report.turn_ended(Failure(ending.message or "The turn failed"))
            elif ending.state == "done":
                self.report.turn_ended("completed")
            elif not was_refused:
                self.report.turn_ended("interrupted")
                self._rewinds.on_interrupt()

    # Controls

    def keys(self, action: str) -> str:
        return "escape" if action == "interrupt" and self._dialogs() else keys_for(action, self._config)

    def shown_mode(self) -> str | None:
        return screen.mode(self.lines)

    def scene(self) -> object:
        return "-- INSERT --" in screen.footer(self.lines), list(self._dialogs())

    def is_at_rest(self) -> bool:
        self.look()
        return self._said().state == "idle"

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        keeper = self._menu if approval.kind == "dialog" else self._permissions
        await (self._forms if approval.kind == "form" else keeper).answer(approval, choice, answer)

    async def commands(self) -> list[Command]:
        if not (self.memory.has_hooks or self.box.rows(self.lines)):
            raise Conflict("Claude Code has not started yet. Answer its dialog first.")
        return await self._commands.listed()

    async def send(self, message: Message) -> None:
        if await self._commands.is_in_doubt(message):
            await self._commands.try_out(message, self.composer)
        else:
            await super().send(message)

    def on_reaction(self) -> None:
        if self._commands.on_trial is None:
            super().on_reaction()
        elif self.runtime.exited:
            self.receipts.taken(self._commands.on_trial)
        else:
            self.composer.submitting = None

    async def rewind(self, item: Item) -> None:
        terminal = self.terminal
        async with self._working_a_dialog("/rewind"):
            await going_back.restore(terminal, item, list(self.report.prompts()))
            self._rewinds.on_rewound(item, self.clock())
            await terminal.shows(lambda: self.composer.draft() and self._is_idle(), KEY_SECONDS)
            self.composer.own_draft()

    @asynccontextmanager
    async def _working_a_dialog(self, command: str = "") -> AsyncIterator[None]:
        """Inside, a dialog is Roost's own business: it is no card, and does not call for the user."""
        self._is_in_picker = True
        try:
            if command:
                await self.composer.send(Message("", "", command))
            async with self.terminal.exclusive():
                yield
        finally:
            self._is_in_picker = False
            self.look_soon()

    async def set_model(self, model: str) -> None:
        self.require_idle()
        async with self._working_a_dialog():
            self.require_idle()
            await picker.choose(self.terminal, self.keys("model"), model)
        self.report.describe(model=model)


def _stands_for(shown: str, message: Message) -> bool:
    shown, typed = screen.unnumbered(shown), screen.BOX.text_of(message)
    return normalised(shown) == normalised(typed) or screen.shows_own_image(shown, typed)
