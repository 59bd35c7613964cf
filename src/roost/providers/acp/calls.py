"""What a tool call's updates say. The protocol leaves its name, input and output to each agent's habits."""

import re
import shlex
import textwrap
from typing import Any

from acp import schema

from roost.model import diffs
from roost.providers.fields import object_in, objects_in, text_in

Call = schema.ToolCallUpdate

COMMAND_KEYS = ("command", "commands")
_OUTPUT_KEYS = ("output", "result", "content", "text", "stdout", "error", "message")
_NAMED_ID = re.compile(r"([a-z]+(?:_[a-z]+)*?)(?:__|-\d{13})")  # Gemini CLI names the tool only in the id
_NAMED_TITLE = re.compile(r"([A-Za-z][\w.-]*)(?:: |$)")


def name_of(call: Call, shell: str) -> str:
    """The tool's real name, or else the kind of thing it does. `shell` is the agent's `Dialect.shell`."""
    meta, given = object_in(call.field_meta), object_in(call.raw_input)
    command = command_in(given)
    if name := call.name or text_in(meta.get("toolName")) or text_in(meta.get("tool_name")):
        return name
    if shell and command and call.kind == "execute":
        return shell
    title = "" if call.title in (command, given.get("description")) else call.title or ""
    if named := _NAMED_ID.match(call.tool_call_id) or _NAMED_TITLE.match(title):
        return named[1]
    return {"execute": "shell", "other": "tool", None: "tool"}.get(call.kind) or str(call.kind)


def summary_of(call: Call, name: str) -> str:
    """A call's title, less the tool's name. Where that is the input as JSON, as Cline's is, the input."""
    title = (call.title or "").removeprefix(f"{name}: ")
    return readable(call.raw_input) if title.startswith(("{", "[")) and call.raw_input else title


def command_in(given: dict[str, Any]) -> str:
    """The command line in a call's input. Several stand on a line each."""
    match given:
        case {"command": str(line)} | {"commands": str(line)}:
            return line
        case {"command": list(words)} if all(isinstance(word, str) for word in words):
            return shlex.join(words)
        case {"commands": list(lines)} if all(isinstance(line, str) for line in lines):
            return "\n".join(lines)
    return ""


def text_of(call: Call, command: str) -> str:
    """The text of a call's content, without a repeated part or an echo of the command."""
    parts = [part.content for part in call.content or [] if isinstance(part, schema.ContentToolCallContent)]
    texts: dict[str, str] = {}
    for part in parts:
        if isinstance(part, schema.TextContentBlock) and part.text != f"$ {command}":
            texts.setdefault(part.text.strip(), part.text)
    return "\n".join(texts.values())


def raw_text_of(output: object) -> str:
    """The text of a `rawOutput`, which may be any JSON."""
    if isinstance(output, list):
        return "\n".join(filter(None, map(raw_text_of, output)))
    if isinstance(output, dict) and any(key in output for key in _OUTPUT_KEYS):
        text = next((text for key in _OUTPUT_KEYS if (text := raw_text_of(output.get(key)))), "")
        return "\n".join(filter(None, (text, text_in(output.get("stderr")))))
    return readable(output) if output else ""


def has_failed(output: object) -> bool:
    """Whether a `rawOutput` tells of a failure. Cline calls a failed tool `completed`."""
    return any(each.get("success") is False for each in (object_in(output), *objects_in(output)))


def diff_of(call: Call) -> str:
    edits = [part for part in call.content or [] if isinstance(part, schema.FileEditToolCallContent)]
    return "\n".join(diffs.excerpt(edit.path, edit.old_text or "", edit.new_text) for edit in edits)


def readable(value: object) -> str:
    """JSON as an outline for people, with nothing quoted or escaped, and only nulls left out."""
    if isinstance(value, dict):
        return "\n".join(_entry(key, readable(each), each) for key, each in value.items() if each is not None)
    if isinstance(value, list):
        return "\n".join("- " + readable(each).replace("\n", "\n  ") for each in value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _entry(key: str, text: str, value: object) -> str:
    if "\n" in text or isinstance(value, dict | list):
        return f"{key}:\n{textwrap.indent(text, '  ')}".rstrip()
    return f"{key}: {text}"
