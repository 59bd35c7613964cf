"""Gemini CLI's tool calls and their results, as items."""

import re
from typing import Any

from roost.model import diffs
from roost.model.item import Item, Tool, ToolStatus, one_line
from roost.providers.driving.keyboard import as_text

SHELL = "run_shell_command"
_SUMMARY_KEYS = ("command", "file_path", "absolute_path", "pattern", "dir_path", "query", "prompt", "title")
_STATUSES: dict[str, ToolStatus] = {"success": "completed", "error": "failed", "cancelled": "interrupted"}
_FOR_THE_MODEL = re.compile(r"</?untrusted_context>\n?|^Process Group PGID: \d+\n?", re.M)


def items(call: dict[str, Any], message_id: str, at: float) -> list[Item]:
    """The call and, for a command, its output."""
    name, arguments, shown = call["name"], call.get("args") or {}, call.get("resultDisplay")
    result = _result(call)
    status = _STATUSES.get(call["status"], "running")
    if status != "completed" and ("User denied" in result or "denied by policy" in result):
        status = "denied"
    summary = next((arguments[key] for key in _SUMMARY_KEYS if isinstance(arguments.get(key), str)), "")
    applied = shown.get("fileDiff") if isinstance(shown, dict) else None
    diff = applied[max(applied.find("--- "), 0) :].rstrip("\n") if applied else _proposed_diff(arguments)
    item = Item(f"{message_id}:{call['id']}", at, "tool", result)
    item.tool = Tool(name, arguments, status, one_line(summary), diff)
    if name != SHELL or status != "completed":
        return [item]
    item.text = ""
    output = as_text(
        shown if isinstance(shown, str) else result.removeprefix("Output: ").removeprefix("(empty)")
    )
    return (
        [item, Item(f"{item.id}:output", at, "terminal", output, call=item.id)] if output.strip() else [item]
    )


def _result(call: dict[str, Any]) -> str:
    """The record may hold the responses of all the calls that ran together."""
    parts = call.get("result") or []
    for part in parts if isinstance(parts, list) else [parts]:
        answer = part.get("functionResponse") if isinstance(part, dict) else None
        if answer and answer.get("id", call["id"]) == call["id"]:
            response = answer.get("response") or {}
            return _FOR_THE_MODEL.sub("", str(response.get("output") or response.get("error") or "")).strip(
                "\n"
            )
    return ""


def _proposed_diff(arguments: dict[str, Any]) -> str | None:
    if not isinstance(path := arguments.get("file_path"), str):
        return None
    old, new = arguments.get("old_string", ""), arguments.get("new_string", arguments.get("content"))
    return diffs.unified(path, old, new) if isinstance(old, str) and isinstance(new, str) else None
