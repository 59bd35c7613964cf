"""One running Claude Code: what its hooks, transcript, status and screen mean."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.item import Item
from roost.model.message import Message
from roost.model.session import BackgroundTask, Failure, Setting
from roost.providers.claude import activity, files, picker, records, screen, tools
from roost.providers.claude.keys import keys_for
from roost.providers.claude.permissions import Pending, Permissions
from roost.providers.claude.rewinds import Rewinds
from roost.providers.claude.streaming import Streams
from roost.providers.claude.transcript import ClaudeReader
from roost.providers.driving.composer import Typed
from roost.providers.driving.driver import TypedDriver
from roost.providers.driving.follower import Follower
from roost.providers.driving.judge import Evidence, strongest
from roost.providers.driving.receipts import Receipts, same_text
from roost.providers.fields import text_or_none
from roost.providers.reporter import Reporter
from roost.providers.transcript import MISREADINGS
from roost.terminal.runtime import Runtime, SideRecord
from roost.terminal.status import Status

log = logging.getLogger(__name__)

_MODES = {"default": "Manual", "acceptEdits": "Accept edits", "plan": "Plan", "auto": "Auto"}
_NO_HOOKS = "Its hooks are off: approve in the terminal"
# The transcript trails the state by a moment, and `idle` promises that the reply can be read. A turn
# that ends without a record (a command, an early interrupt) is not waited for as long.
_RECORD_SECONDS = 6.0
_NO_RECORD_SECONDS = 0.5
_HOOK_SECONDS = 2.0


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
        self._process: files.StatusFile | None = None
        self._busy_since = 0.0
        modes = [Setting(*mode) for mode in _MODES.items()]
        report.describe(models=picker.MODELS, modes=modes, command_prefixes=list(self.box.command_prefixes))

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
        name, memory = event["hook_event_name"], self.memory
        memory.has_hooks = True
        if "agent_id" not in event and (native_id := text_or_none(event.get("session_id"))):
            self._follow(native_id, text_or_none(event.get("transcript_path")))
        if name == "SessionStart" and (model := text_or_none(event.get("model"))):
            self.report.describe(model=picker.model_family(model))
        elif name == "UserPromptSubmit":
            memory.prompted, memory.prompted_at = True, float(event["told_at"])
            memory.streams.begin_turn(memory.prompted_at)
            self.receipts.accepted(tools.text_of(event["prompt"]))
        elif name == "MessageDisplay":
            memory.streams.add(self.report, event["message_id"], event["index"], event["delta"])
        elif name == "PreToolUse":
            memory.prompted = memory.has_called = True
            self._permissions.on_call(event)
        elif name == "PostToolUse":
            self._permissions.on_call_moved_on(event["tool_use_id"])
        elif name == "PermissionRequest":
            self._permissions.on_request(connection, event)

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
        statuses = self.runtime.progress.statuses
        running = [BackgroundTask(*it) for it in reader.shells.items() if it[0] in statuses]
        self.report.describe(background=running)
        has_no_hooks = reader.offset and not memory.has_hooks
        self.fallback.note("hooks", _NO_HOOKS if has_no_hooks else None, ["approve"])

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
        await self._permissions.answer(approval, choice, answer)

    async def set_model(self, model: str) -> None:
        async with self.terminal.exclusive():
            self.require_idle()
            await picker.choose(self.terminal, self.keys("model"), model)
        self.report.describe(model=model)


def _stands_for(shown: str, message: Message) -> bool:
    """Claude turns an image's path into the image, which leaves too little to compare."""
    return same_text(shown, message) or ("[Image #" in shown and "/" in message.prompt)
