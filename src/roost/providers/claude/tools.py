"""Claude Code's tool calls and their results, as items."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from roost.model import diffs
from roost.model.item import Item, Tool, ToolStatus, one_line
from roost.providers.driving.keyboard import as_text
from roost.providers.fields import number_in, object_in, objects_in, output_of, text_in, tool_call

SUBAGENT_TOOLS = ("Agent", "Task")
SHELL_TOOLS = ("Bash", "PowerShell")
IMAGE = "[Image]"
_DIFFED_BYTES = 4 * 1024 * 1024
_NUMBERED_IMAGE = re.compile(r"\[Image\s+#\d+\]")
_INJECTED = re.compile(r"<(system-reminder|ide_opened_file|ide_selection)>")
_WRAPPERS = re.compile(r"</?(?:pasted_content|tool_use_error)\b[^<>]*>\n?")


def unnumbered(text: str) -> str:
    """A text with the same mark for each image, which Claude numbers through a whole session."""
    return _NUMBERED_IMAGE.sub(IMAGE, text)


def text_of(content: Any) -> str:
    """The readable text of a message's content, without what Claude Code adds for the model."""
    if not isinstance(content, str):
        content = "\n".join(text_in(block.get("text")) for block in objects_in(content) if "text" in block)
    if "<" not in content:
        return str(content.strip("\n"))
    kept, done = [], 0
    for opening in _INJECTED.finditer(content):
        if opening.start() >= done:
            end = content.find(f"</{opening[1]}>", opening.end())
            if end < 0:
                break
            kept.append(content[done : opening.start()])
            done = end + len(opening[0]) + 1
    return _WRAPPERS.sub("", "".join([*kept, content[done:]])).strip("\n")


def describe(name: object, arguments: object) -> Tool:
    tool = tool_call(name, arguments)
    match arguments:
        case {"questions": [{"question": str(first)}, *_]}:
            tool.summary = one_line(first)
        case {"taskId": str(number), "status": str(status)}:
            tool.summary = one_line(f"#{number} {status}")
    return tool


def proposed_diff(name: str, given: dict[str, Any]) -> str | None:
    """An edit as it would change the file that is there now, and so with its real line numbers."""
    path, old, new = (text_in(given.get(key)) for key in ("file_path", "old_string", "new_string"))
    with suppress(OSError, ValueError):
        if name in ("Edit", "Write") and os.path.isfile(path) and os.path.getsize(path) <= _DIFFED_BYTES:
            before = Path(path).read_text("utf-8-sig")
            if name == "Write":
                return diffs.unified(path, before, text_in(given.get("content"))) or None
            if old and old in before:
                return diffs.unified(
                    path, before, before.replace(old, new, -1 if given.get("replace_all") else 1)
                )
    return None


def finished(call: Item, block: dict[str, Any], record: dict[str, Any], at: float) -> list[Item]:
    """The call with its result and, for a command, its output."""
    assert call.tool
    outcome = object_in(record.get("toolUseResult"))
    text, status = text_of(block.get("content")), _status(block, record, outcome)
    tool = call.tool.but(status=status, diff=_applied_diff(outcome) or call.tool.diff)
    if tool.name not in SHELL_TOOLS or status == "denied":
        return [call.but(tool=tool, text=text)]
    if isinstance(outcome.get("stdout"), str) and not outcome.get("backgroundTaskId"):
        text = "\n".join(filter(None, [outcome["stdout"], text_in(outcome.get("stderr"))]))
    return [call.but(tool=tool), *output_of(call, at, as_text(text) if text.strip() else "")]


def _status(block: dict[str, Any], record: dict[str, Any], outcome: dict[str, Any]) -> ToolStatus:
    if not block.get("is_error"):
        return "interrupted" if outcome.get("interrupted") else "completed"
    text = text_of(block.get("content"))
    decision = object_in(record.get("permissionDecision")).get("decision")
    if decision == "accept":
        return "interrupted" if record.get("toolDenialKind") or "[Request interrupted" in text else "failed"
    refused = decision == "reject" or record.get("toolDenialKind") or text.startswith("The user doesn't want")
    return "denied" if refused else "failed"


def _applied_diff(outcome: dict[str, Any]) -> str | None:
    """The diff of a finished edit, with line numbers, context, and what a whole new file replaced."""
    path, hunks = text_in(outcome.get("filePath")), objects_in(outcome.get("structuredPatch"))
    lines = [f"--- {path}", f"+++ {path}"]
    for hunk in hunks:
        numbers = (number_in(hunk.get(key)) for key in ("oldStart", "oldLines", "newStart", "newLines"))
        lines.append("@@ -{},{} +{},{} @@".format(*numbers))
        lines += map(text_in, hunk["lines"]) if isinstance(hunk.get("lines"), list) else ()
    return "\n".join(lines) if hunks else None
