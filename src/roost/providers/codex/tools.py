"""Codex's commands and patches, in the forms that its versions have written them."""

import re
import shlex
from typing import Any

from roost.model import diffs, wire
from roost.model.item import Tool, one_line

SHELLS = ("exec_command", "write_stdin", "shell", "shell_command", "local_shell")

_PATCH = re.compile(r"^\*\*\* Begin Patch\n(.*)^\*\*\* End Patch", re.S | re.M)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.*)\n", re.M)
_OUTPUT_HEADER = re.compile(
    r"(?:(?:Chunk ID|Exit code|Wall time|Process|Original token|Total output).*\n)+(?:Output:\n?)?"
)
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d+)")
_SUMMARY_KEYS = ("query", "path", "message", "prompt", "input")


def called(name: str, arguments: Any) -> Tool:
    """A call as the model made it. Its arguments are an object, that object as JSON, or free text."""
    if isinstance(arguments, str):
        parsed = wire.foreign_object(arguments)
        arguments = {"input": arguments} if parsed is None else parsed
    arguments = arguments or {}
    command = command_line(arguments.get("cmd") or arguments.get("command") or "") if name in SHELLS else ""
    summary = command or next((arguments[key] for key in _SUMMARY_KEYS if arguments.get(key)), "")
    if (name == "apply_patch" or command.startswith("apply_patch")) and (patch := _PATCH.search(summary)):
        files = ", ".join(_PATCHED_FILE.findall(patch[1]))
        return Tool(name, arguments, summary=one_line(files), diff=_diff_of_patch(patch[1]))
    return Tool(name, arguments, summary=one_line(str(summary)))


def command_line(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command
    return command[2] if len(command) == 3 and command[1] in ("-lc", "-c") else shlex.join(command)


def text_of(content: Any) -> str:
    """The text in a string, a content block or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    return str((content.get("text") if isinstance(content, dict) else content) or "")


def outcome(output: str) -> tuple[str, int | None, bool]:
    """What the model was told of a command, as its own output, its exit code and whether it still runs."""
    if (wrapped := wire.foreign_object(output)) and "output" in wrapped and "metadata" in wrapped:
        return wrapped["output"], wrapped["metadata"].get("exit_code"), False
    if header := _OUTPUT_HEADER.match(output):
        code = _EXIT_CODE.search(header[0])
        return output[header.end() :], int(code[1]) if code else None, "Process running" in header[0]
    return output, None, False


def diff_of_change(path: str, kind: str, text: str) -> str:
    """`text` is the content of a file that is added or deleted, or else the hunks."""
    if kind in ("add", "delete"):
        return diffs.unified(path, "", text) if kind == "add" else diffs.unified(path, text, "")
    return f"--- {path}\n+++ {path}\n{text}".removesuffix("\n")


def _diff_of_patch(patch: str) -> str:
    _, *pieces = _PATCHED_FILE.split(patch)
    shown = []
    for path, body in zip(pieces[::2], pieces[1::2], strict=True):
        lines = [line for line in body.splitlines() if not line.startswith(("@@", "***"))]
        old, new = ("".join(f"{line[1:]}\n" for line in lines if line[:1] != sign) for sign in "+-")
        shown.append(diffs.unified(path, old, new) or f"--- {path}\n+++ /dev/null")
    return "\n".join(shown)
