"""What an agent says and does in one turn, as items."""

import re
import time
from dataclasses import dataclass, field, replace
from typing import Literal

from acp import schema

from roost.model import diffs
from roost.model.item import Item, Tool, ToolStatus, one_line
from roost.providers.reporter import Reporter

Call = schema.ToolCallProgress | schema.ToolCallUpdate
Speech = Literal["assistant", "thinking"]

_STATUSES: dict[str | None, ToolStatus] = {"completed": "completed", "failed": "failed"}
_NAMED_ID = re.compile(r"([a-z]+(?:_[a-z]+)*?)(?:__|-\d{13})")  # Gemini CLI names the tool only in the id


@dataclass
class Turn:
    key: str
    """Unique in the session; the start of each item's id."""
    message: str
    prompt: str | None
    """None once the agent has shown that it has the message."""
    blocks: int = 0
    speaking: Speech | None = None
    said: str = ""
    running: dict[str, str | None] = field(default_factory=dict)
    """The kind of each call that has not ended, by item id."""
    cancelled: bool = False
    is_droppable: bool = True
    """Gemini CLI forgets a turn that fails before its first call, or that is stopped outside of one."""

    def confirm(self, report: Reporter) -> None:
        if self.prompt is not None:
            report.item(Item(f"{self.key}:user", time.time(), "user", self.prompt), message=self.message)
            self.prompt = None

    def speak(self, report: Reporter, kind: Speech, text: str) -> None:
        if kind != self.speaking:
            self.end_speech(report)
        self.speaking, self.said = kind, self.said + text
        report.tail(f"{self.key}:{self.blocks}", kind, text)

    def end_speech(self, report: Reporter) -> None:
        item_id = f"{self.key}:{self.blocks}"
        if self.speaking and self.said.strip():
            report.item(Item(item_id, time.time(), self.speaking, self.said.strip("\n")))
        elif self.speaking:
            report.drop_tail(item_id)
        self.blocks, self.speaking, self.said = self.blocks + 1, None, ""

    def call(self, report: Reporter, call: Call) -> tuple[str, Tool]:
        """An update names only what has changed."""
        item_id, self.is_droppable = f"{self.key}:call:{call.tool_call_id}", False
        item = report.stored_item(item_id)
        if item is None or item.tool is None:
            self.end_speech(report)
            tool, item = Tool(_name(call)), Item(item_id, time.time(), "tool")
        else:
            tool = replace(item.tool, name=call.name or item.tool.name)
        kind = self.running[item_id] = call.kind or self.running.get(item_id)
        if isinstance(call.raw_input, dict) and call.raw_input:
            tool.input = call.raw_input
        command = tool.input.get("command")
        tool.summary = one_line(command if isinstance(command, str) else call.title or tool.summary)
        tool.diff = _diff(call) or tool.diff
        if tool.status == "running":
            tool.status = _STATUSES.get(call.status, "running")
        text = text_of(call) if tool.status != "running" else ""
        shows_output = kind == "execute" and tool.status == "completed"
        report.item(replace(item, tool=tool, text=item.text if shows_output else text or item.text))
        if shows_output and text:
            report.item(Item(f"{item_id}:output", time.time(), "terminal", text, call=item_id))
        if tool.status != "running":
            del self.running[item_id]
        return item_id, tool


def text_of(call: Call) -> str:
    parts = [part.content for part in call.content or [] if isinstance(part, schema.ContentToolCallContent)]
    return "\n".join(part.text for part in parts if isinstance(part, schema.TextContentBlock))


def _name(call: Call) -> str:
    if call.name:
        return call.name
    if named := _NAMED_ID.match(call.tool_call_id):
        return named[1]
    return call.title if call.title and " " not in call.title else call.kind or "tool"


def _diff(call: Call) -> str:
    edits = [part for part in call.content or [] if isinstance(part, schema.FileEditToolCallContent)]
    return "\n".join(diffs.excerpt(edit.path, edit.old_text or "", edit.new_text) for edit in edits)
