"""Codex's commands and patches, in the forms that its versions have written them."""

import re
import shlex
from typing import Any, Literal

from roost.model import diffs, wire
from roost.model.item import Tool, ToolStatus, one_line
from roost.model.session import Todo
from roost.providers.fields import object_in, objects_in, text_in, tool_call

SHELLS = ("exec_command", "write_stdin", "shell", "shell_command", "local_shell")

_PATCH = re.compile(r"^\*\*\* Begin Patch\n(.*)^\*\*\* End Patch", re.S | re.M)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.*)\n", re.M)
_OUTPUT_HEADER = re.compile(
    r"(?:(?:Chunk ID|Exit code|Wall time|Process|Original token|Total output).*\n)+(?:Output:\n?)?"
)
_OBJECT_START = re.compile(r"\s*\{")
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d+)")
_STATUSES: dict[str, ToolStatus] = {"declined": "denied", "failed": "failed", "in_progress": "running"}
_STEPS: dict[str, Literal["in_progress", "completed"]] = {
    "in_progress": "in_progress",
    "inProgress": "in_progress",
    "completed": "completed",
}


def called(name: str, arguments: Any) -> Tool:
    """A call as the model made it. Its arguments are an object, that object as JSON, or free text."""
    if isinstance(arguments, str):
        parsed = _object_of(arguments)
        arguments = {"input": arguments} if parsed is None else parsed
    tool = tool_call(name, arguments)
    command = command_line(tool.input.get("cmd") or tool.input.get("command")) if name in SHELLS else ""
    tool.summary = one_line(command) or tool.summary
    is_patch = name == "apply_patch" or command.startswith("apply_patch")
    if is_patch and (found := _PATCH.search(command or text_in(tool.input.get("input")))):
        tool.summary = one_line(", ".join(_PATCHED_FILE.findall(found[1])))
        tool.diff = _diff_of_patch(found[1])
    return tool


def patch(changes: dict[str, Any]) -> Tool:
    """A patch as Codex applies it, from each file's change by its path."""
    diff = "\n".join(_diff_of_change(path, object_in(change)) for path, change in changes.items())
    return Tool("apply_patch", summary=one_line(", ".join(changes)), diff=diff or None)


def todos(update: dict[str, Any]) -> list[Todo]:
    """The steps in a call of the plan tool, or in the server's notification of one."""
    steps = objects_in(update.get("plan"))
    return [Todo(text_in(it.get("step")), _STEPS.get(text_in(it.get("status")), "pending")) for it in steps]


def status_of(run: dict[str, Any]) -> ToolStatus:
    return _STATUSES.get(text_in(run.get("status")), "completed")


def command_line(command: object) -> str:
    if not isinstance(command, list):
        return text_in(command)
    words = list(map(text_in, command))
    return words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else shlex.join(words)


def text_of(content: Any, between: str = "\n") -> str:
    """The text in a string, a content block or a list of blocks."""
    if isinstance(content, list):
        return between.join(filter(None, map(text_of, content)))
    return text_in(content.get("text") if isinstance(content, dict) else content)


def outcome(output: str) -> tuple[str, int | None, bool]:
    """What the model was told of a command, as its own output, its exit code and whether it still runs."""
    if (wrapped := _object_of(output)) and "output" in wrapped and "metadata" in wrapped:
        return text_in(wrapped["output"]), object_in(wrapped["metadata"]).get("exit_code"), False
    if header := _OUTPUT_HEADER.match(output):
        code = _EXIT_CODE.search(header[0])
        return output[header.end() :], int(code[1]) if code else None, "Process running" in header[0]
    return output, None, False


def _object_of(text: str) -> dict[str, Any] | None:
    """The JSON object that a text is, if any. Most are none, and failing to parse one is slow."""
    return wire.foreign_object(text) if _OBJECT_START.match(text) else None


def _diff_of_change(path: str, change: dict[str, Any]) -> str:
    """The diff of one file's change, which has the content if it is added or deleted, or else the hunks."""
    kind, text = change.get("type"), text_in(change.get("unified_diff") or change.get("content"))
    if kind in ("add", "delete"):
        return diffs.unified(path, "", text) if kind == "add" else diffs.unified(path, text, "")
    return f"--- {path}\n+++ {path}\n{text}".removesuffix("\n")


def _diff_of_patch(patch: str) -> str:
    """The diff of an `apply_patch` text. An update is a diff already, with no line numbers."""
    _, *pieces = _PATCHED_FILE.split(patch)
    shown = []
    for path, body in zip(pieces[::2], pieces[1::2], strict=True):
        lines = ["@@" if it[:2] == "@@" else it or " " for it in body.splitlines() if it[:3] != "***"]
        if all(line[0] == "+" for line in lines):
            added = diffs.unified(path, "", "".join(f"{line[1:]}\n" for line in lines))
            shown.append(added or f"--- {path}\n+++ /dev/null")
        else:
            shown += [f"--- {path}", f"+++ {path}", *(["@@"] if lines[0] != "@@" else []), *lines]
    return "\n".join(shown)
