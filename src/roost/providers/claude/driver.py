"""One running Claude Code: what its hooks, transcript, status and screen mean."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.model.item import Item
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.model.session import Command, Context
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
from roost.providers.claude.elicitations import Elicitations
from roost.providers.claude.keys import keys_for
from roost.providers.claude.memory import Memory
from roost.providers.claude.own_dialogs import OwnDialogs
from roost.providers.claude.permissions import Permissions
from roost.providers.claude.rewinds import Rewinds
from roost.providers.claude.streaming import Streams
from roost.providers.claude.turns import Turns
from roost.providers.driving.controls import KEY_SECONDS
from roost.providers.driving.driver import TypedDriver
from roost.providers.driving.follower import Follower
from roost.providers.driving.judge import Evidence, strongest
from roost.providers.driving.receipts import Receipts
from roost.providers.fields import number_in, object_in, text_or_none
from roost.providers.reporter import Reporter
from roost.providers.transcript import MISREADINGS
from roost.terminal.runtime import Runtime, SideRecord
from roost.terminal.status import Status

log = logging.getLogger(__name__)

_NO_HOOKS = "Its hooks are off: approve in the terminal"
_REWIND = Message("", "", "/rewind")


class ClaudeDriver(TypedDriver):
    """Drives one hosted Claude Code by its keyboard and its hooks."""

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
        self._own = OwnDialogs(report, self.terminal, self.memory, self._pulse)
        self._turns = Turns(report, self.memory, self._rewinds)
        self._commands = Commands(report, self.terminal, self.receipts)
        self._process: files.StatusFile | None = None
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
        self._own.review(self.lines, said.state == "blocked", self.clock())
        if self._own.is_working and said.label == activity.PICKER:
            return
        self._forms.review(self.lines)
        if said.state or self.report.session.state != "starting":
            last = self.verdict.state if self.verdict else None
            yield replace(said, after=self._turns.seconds_for_record(last)) if said.state == "idle" else said

    def on_verdict(self, verdict: Evidence) -> None:
        memory, reader, now = self.memory, self.memory.reader, self.clock()
        if verdict.state == "working" and not (self.verdict and self.verdict.state == "working"):
            self._turns.on_busy(now)
        elif verdict.state == "blocked":
            self._rewinds.on_dialog(self.lines)
        elif verdict.state == "idle":
            if memory.prompted:  # no report has said how it ended
                self._note_end(Status("done" if reader.facts.ending == "completed" else "idle"))
            if self._turns.is_on_record() and memory.ending and memory.ending.state == "done":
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

    def _said(self) -> Evidence:
        found = strongest(activity.evidence(self.runtime.progress.statuses, self._process, self.lines))
        return found or Evidence(None, "screen")

    def _dialogs(self) -> dict[str, Status]:
        return activity.dialogs(self.runtime.progress.statuses, self.lines)

    def _note_end(self, ending: Status) -> None:
        self.memory.prompted, self.memory.ending = False, ending
        self._permissions.on_turn_end()
        self._forms.on_turn_end()

    def end_turn(self) -> None:
        self._turns.end()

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
        keeper = self._own.card if approval.kind == "dialog" else self._permissions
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

    def recall(self, message: Message) -> bool:
        if message.instead_of and self._is_idle() and self.composer.holds(_REWIND):
            return self.composer.reclaim(_REWIND)  # the crash came before going back had begun
        return super().recall(message)

    async def rewind(self, item: Item) -> None:
        async with self._own.working():
            await self.composer.type_in(_REWIND)
            await going_back.restore(self.terminal, item, list(self.report.prompts()))
            self._rewinds.on_rewound(item, self.clock())
            await self.terminal.shows(lambda: self.composer.draft() and self._is_idle(), KEY_SECONDS)
            await self.composer.drop_draft()  # or keys that have waited would join the old prompt

    async def set_model(self, model: str) -> None:
        self.require_idle()
        async with self._own.working():
            self.require_idle()
            await picker.choose(self.terminal, self.keys("model"), model)
        self.report.describe(model=model)


def _stands_for(shown: str, message: Message) -> bool:
    shown, typed = tools.unnumbered(shown), screen.BOX.text_of(message)
    return normalised(shown) == normalised(typed) or screen.shows_own_image(shown, typed)
