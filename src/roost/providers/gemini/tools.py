"""Gemini CLI's tool calls and their results, as items."""

import re
from typing import Any

from roost.model.item import Item, ToolStatus
from roost.providers.driving.keyboard import as_text
from roost.providers.fields import object_in, objects_in, output_of, text_in, tool_call

SHELL = "run_shell_command"
IN_BACKGROUND = re.compile(r"(?:moved to background \(PID:|Background process started with PID) (\d{1,7})")
_STATUSES: dict[str, ToolStatus] = {"success": "completed", "error": "failed", "cancelled": "interrupted"}
_FOR_THE_MODEL = re.compile(r"</?untrusted_context>\n?|^Process Group PGID: \d+\n?", re.M)


def items(call: dict[str, Any], message: Item) -> list[Item]:
    """The items of a call: itself and, for a command, its output."""
    tool = tool_call(call.get("name"), call.get("args"))
    shown, result = call.get("resultDisplay"), _FOR_THE_MODEL.sub("", _result(call)).strip("\n")
    tool.status = _STATUSES.get(text_in(call.get("status")), "running")
    if tool.status != "completed" and ("User denied" in result or "denied by policy" in result):
        tool.status = "denied"
    if applied := text_in(object_in(shown).get("fileDiff")):
        tool.diff = applied[max(applied.find("--- "), 0) :].rstrip("\n")
    item = Item(f"{message.id}:{text_in(call.get('id'))}", message.at, "tool", result, tool)
    if tool.name != SHELL or tool.status != "completed":
        return [item]
    item.text, plain = "", result.removeprefix("Output: ").removeprefix("(empty)")
    output = as_text(shown if isinstance(shown, str) else plain)
    return [item, *output_of(item, item.at, output if output.strip() else "")]


def _result(call: dict[str, Any]) -> str:
    """What the model was told of a call. The record may hold that for all the calls that ran together."""
    parts = call.get("result")
    for part in objects_in(parts) or [object_in(parts)]:
        answer = object_in(part.get("functionResponse"))
        if answer and answer.get("id") in (None, call.get("id")):
            response = object_in(answer.get("response"))
            return str(response.get("output") or response.get("error") or "")
    return ""
