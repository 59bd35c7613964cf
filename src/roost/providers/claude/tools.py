"""Claude Code's tool calls and their results, as items."""

import re
from dataclasses import replace
from typing import Any

from roost.model import diffs
from roost.model.item import Item, Tool, ToolStatus, one_line
from roost.providers.driving.keyboard import as_text

SUBAGENT_TOOLS = ("Agent", "Task")
SHELL_TOOLS = ("Bash", "PowerShell")
_SUMMARY_KEYS = ("command", "file_path", "notebook_path", "pattern", "url", "query", "description", "skill")
_INJECTED = re.compile(r"<(system-reminder|ide_opened_file|ide_selection)>")
_WRAPPERS = re.compile(r"</?(?:pasted_content|tool_use_error)\b[^<>]*>\n?")


def text_of(content: Any) -> str:
    """The readable text of a message's content, without what Claude Code adds for the model."""
    if isinstance(content, list):
        content = "\n".join(block["text"] for block in content if block.get("type") == "text")
    kept, done = [], 0
    for opening in _INJECTED.finditer(content or ""):
        if opening.start() >= done:
            end = content.find(f"</{opening[1]}>", opening.end())
            if end < 0:
                break
            kept.append(content[done : opening.start()])
            done = end + len(opening[0]) + 1
    return _WRAPPERS.sub("", "".join([*kept, (content or "")[done:]])).strip("\n")


def describe(name: str, arguments: dict[str, Any]) -> Tool:
    summary = next((arguments[key] for key in _SUMMARY_KEYS if isinstance(arguments.get(key), str)), "")
    match arguments:
        case {"questions": [{"question": str(first)}, *_]}:
            summary = first
    return Tool(name, arguments, summary=one_line(summary), diff=_proposed_diff(arguments))


def finished(call: Item, block: dict[str, Any], record: dict[str, Any], at: float) -> list[Item]:
    """The call with its result and, for a command, its output."""
    assert call.tool
    outcome = record["toolUseResult"] if isinstance(record.get("toolUseResult"), dict) else {}
    text, status = text_of(block.get("content")), _status(block, record, outcome)
    tool = replace(call.tool, status=status, diff=_applied_diff(outcome) or call.tool.diff)
    if outcome.get("isAsync"):  # the result is a note for the model, and the subagent goes on
        return [replace(call, tool=replace(tool, status="running"))]
    if tool.name not in SHELL_TOOLS or status == "denied":
        return [replace(call, tool=tool, text=text)]
    if "stdout" in outcome and not outcome.get("backgroundTaskId"):
        text = "\n".join(filter(None, [outcome["stdout"], outcome.get("stderr")]))
    output = Item(f"{call.id}:output", at, "terminal", as_text(text), call=call.id, parent=call.parent)
    return [replace(call, tool=tool), *([output] if text.strip() else [])]


def _status(block: dict[str, Any], record: dict[str, Any], outcome: dict[str, Any]) -> ToolStatus:
    if not block.get("is_error"):
        return "interrupted" if outcome.get("interrupted") else "completed"
    text = text_of(block.get("content"))
    decision = (record.get("permissionDecision") or {}).get("decision")
    if decision == "accept":
        return "interrupted" if record.get("toolDenialKind") or "[Request interrupted" in text else "failed"
    refused = decision == "reject" or record.get("toolDenialKind") or text.startswith("The user doesn't want")
    return "denied" if refused else "failed"


def _proposed_diff(arguments: dict[str, Any]) -> str | None:
    match arguments:
        case {"file_path": str(path), "old_string": str(old), "new_string": str(new)}:
            return diffs.unified(path, old, new)
        case {"file_path": str(path), "content": str(new)}:
            return diffs.unified(path, "", new)
    return None


def _applied_diff(outcome: dict[str, Any]) -> str | None:
    """Unlike the proposal it has line numbers, context, and what a whole new file replaced."""
    if not outcome.get("structuredPatch"):
        return None
    lines = [f"--- {outcome.get('filePath')}", f"+++ {outcome.get('filePath')}"]
    for hunk in outcome["structuredPatch"]:
        lines.append("@@ -{oldStart},{oldLines} +{newStart},{newLines} @@".format_map(hunk))
        lines += hunk["lines"]
    return "\n".join(lines)
