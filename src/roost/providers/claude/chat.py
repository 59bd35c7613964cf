"""The chat of a running Claude Code: its transcript's items, and the receipts of what Roost sent."""

import time
from pathlib import Path

from roost.model.item import Item
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.providers.claude import composer, controls, files
from roost.providers.claude.memory import Memory
from roost.providers.claude.permissions import Permissions
from roost.providers.claude.streaming import Streams
from roost.providers.claude.transcript import ClaudeReader
from roost.providers.reporter import Reporter


class Chat:
    def __init__(self, report: Reporter, memory: Memory, permissions: Permissions) -> None:
        self.is_current = False
        """The past has been read, so the model of a new record is the one in use."""
        self._report = report
        self._memory = memory
        self._permissions = permissions

    def follow(self, native_id: str, path: str | None) -> None:
        session = self._report.session
        if native_id != session.native_id:
            self.read_all()
            self._memory.reader, self._memory.streams = ClaudeReader(), Streams()
        if native_id != session.native_id or (path and path != session.transcript_path):
            self._report.identity(native_id, path)

    def find_and_follow(self, native_id: str) -> None:
        """Without hooks, nothing names the transcript."""
        session = self._report.session
        if native_id != session.native_id or not session.transcript_path:
            path = files.transcript_of(Path(self._memory.config), native_id)
            self.follow(native_id, str(path) if path else None)

    def read_all(self) -> None:
        while self.read():
            pass

    def read(self) -> bool:
        """Whether more is waiting."""
        path, reader = self._report.session.transcript_path, self._memory.reader
        offset, model = reader.offset, reader.facts.model
        try:
            items, more = reader.advance(Path(path)) if path else ([], False)
        except OSError:
            return False
        for item in items:
            self._record(item)
        if items or reader.offset != offset:
            facts = reader.facts
            self._report.describe(title=facts.title, usage=facts.usage, skipped_records=facts.skipped)
            if facts.model != model and self.is_current:
                self._report.describe(model=controls.model_family(facts.model))
            for call in filter(reader.has_started, self._permissions.waiting_calls()):
                self._permissions.on_call_moved_on(call)
            self._report.changed()
        return more

    def accept(self, prompt: str) -> None:
        sending = [message for message in self._report.in_flight if message.status == "sending"]
        if sending and "[Image #" in prompt:
            self._memory.typed.echoes[sending[0].id] = normalised(prompt)
            self._report.accepted(message=sending[0].id)
        else:
            self._report.accepted(text=prompt)

    def take_command(self, message: Message | None) -> None:
        """A command's receipt is that Claude reacts to it."""
        if message and message.is_command and any(message.id == other.id for other in self._report.in_flight):
            self._memory.command_item = f"sent-{message.id}"
            self._report.item(
                Item(self._memory.command_item, time.time(), "user", message.prompt), message=message.id
            )

    def _record(self, item: Item) -> None:
        memory, replaces, message = self._memory, None, None
        is_new = self._report.stored_item(item.id) is None
        if item.tool and item.tool.status != "running":
            self._permissions.on_call_moved_on(item.id)
        elif item.tool and not is_new:
            return  # read again after a resume: its result is stored already, or follows
        elif item.kind == "assistant" and item.parent is None and is_new:
            replaces = memory.streams.replaced_by(item.text, item.at)
        elif item.kind == "user" and is_new and composer.is_command(item.text):
            replaces, memory.command_item = memory.command_item, None
        elif item.kind == "user" and is_new:
            memory.command_item, echoes = None, memory.typed.echoes
            message = next((sent for sent, text in echoes.items() if text == normalised(item.text)), None)
            echoes.pop(message or "", None)
        self._report.item(item, replaces=replaces, message=message)
