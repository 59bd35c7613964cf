"""What an agent says and does in one turn, as items."""

import re
import time
from dataclasses import dataclass, field, replace
from typing import Literal

from roost.model.item import Item, Tool, ToolStatus, one_line
from roost.providers.acp import calls
from roost.providers.fields import object_in
from roost.providers.reporter import Reporter

Speech = Literal["assistant", "thinking"]


@dataclass
class Turn:
    """One prompt's turn, which gathers the agent's updates into items."""

    key: str
    """Unique in the session; the start of each item's id."""
    message: str
    prompt: str | None
    """None once the agent has shown that it has the message."""
    blocks: int = 0
    speaking: Speech | None = None
    said: str = ""
    last_chunk: int = 0
    """Where in `said` it begins."""
    reply: str | None = None
    """The agent's id for the reply that it is giving."""
    running: dict[str, str | None] = field(default_factory=dict)
    """The kind of each call that has not ended, by item id."""
    outputs: dict[str, str] = field(default_factory=dict)
    """What each running command has printed so far, by item id."""
    cancelled: bool = False
    is_droppable: bool = True
    """Whether an agent that `forgets_cut_turns` would forget it."""

    def confirm(self, report: Reporter) -> None:
        if self.prompt is not None:
            report.item(Item(f"{self.key}:user", time.time(), "user", self.prompt), message=self.message)
            self.prompt = None

    def speak(self, report: Reporter, kind: Speech, text: str, reply: str | None) -> None:
        if kind != self.speaking or (reply and self.reply and reply != self.reply):
            self.end_speech(report)
        self.speaking, self.reply, self.last_chunk, self.said = kind, reply, len(self.said), self.said + text
        report.tail(f"{self.key}:{self.blocks}", kind, text)

    def take_failure(self, pattern: re.Pattern[str] | None) -> str:
        """Take the last chunk out of the reply, if it is an error by this `Dialect.failure`."""
        if not (pattern and self.speaking == "assistant" and pattern.match(self.said, self.last_chunk)):
            return ""
        self.said, error = self.said[: self.last_chunk], self.said[self.last_chunk :]
        return error.strip()

    def end(self, report: Reporter) -> None:
        """Keep what was cut off."""
        self.end_speech(report)
        for item_id in list(self.outputs):
            self._end_output(report, item_id, self.outputs[item_id])

    def end_speech(self, report: Reporter) -> None:
        item_id = f"{self.key}:{self.blocks}"
        if self.speaking and self.said.strip():
            report.item(Item(item_id, time.time(), self.speaking, self.said.strip("\n")))
        elif self.speaking:
            report.drop_tail(item_id)
        self.blocks, self.speaking, self.said = self.blocks + 1, None, ""

    def call(self, report: Reporter, call: calls.Call, shell: str) -> tuple[str, Tool]:
        """Apply an update, which names only what has changed, to a call's item.

        Gives the item's id and its tool. `shell` is the agent's `Dialect.shell`.
        """
        item_id, self.is_droppable = f"{self.key}:call:{call.tool_call_id}", False
        item = report.stored_item(item_id)
        if item is None or item.tool is None:
            self.end_speech(report)
            tool, item = Tool(calls.name_of(call, shell)), Item(item_id, time.time(), "tool")
        else:
            tool = replace(item.tool, name=call.name or item.tool.name)
        kind = self.running[item_id] = call.kind or self.running.get(item_id)
        tool.input = object_in(call.raw_input) or tool.input
        command = calls.command_in(tool.input)
        tool.summary = one_line(command or calls.summary_of(call, tool.name) or tool.summary)
        tool.diff = calls.diff_of(call) or tool.diff
        if tool.status == "running" and call.status in ("completed", "failed"):
            failed: ToolStatus = "interrupted" if self.cancelled else "failed"
            has_failed = call.status == "failed" or calls.has_failed(call.raw_output)
            tool.status = failed if has_failed else "completed"
        text = "" if call.status == "pending" else calls.text_of(call, command)
        if not (text or calls.diff_of(call)):
            text = calls.raw_text_of(call.raw_output)
        text = text or self.outputs.get(item_id, "")
        is_output = kind == "execute" and tool.status in ("running", "completed")
        report.item(replace(item, tool=tool, text=item.text if is_output else text or item.text))
        if tool.status != "running":
            del self.running[item_id]
            self._end_output(report, item_id, text if is_output else "")
        elif is_output and text != (shown := self.outputs.get(item_id, "")):
            self.outputs[item_id], grows = text, text.startswith(shown)
            report.tail(f"{item_id}:output", "terminal", text[len(shown) :] if grows else text, append=grows)
        return item_id, tool

    def _end_output(self, report: Reporter, item_id: str, text: str) -> None:
        has_tail = self.outputs.pop(item_id, None)
        if text:
            report.item(Item(f"{item_id}:output", time.time(), "terminal", text, call=item_id))
        elif has_tail:
            report.drop_tail(f"{item_id}:output")
