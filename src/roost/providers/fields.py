"""Takes values out of another program's JSON. An odd side field must never cost a message, so none raises."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from roost.model import diffs, wire
from roost.model.item import Item, Tool, one_line
from roost.model.session import Failure, Todo

_NUMBERS = (int, float)
_SUMMARY_KEYS = (
    *("command", "pattern", "file_path", "filePath", "absolute_path", "notebook_path", "path", "dir_path"),
    *("url", "query", "description", "skill", "task", "prompt", "message", "input", "name", "title"),
)
_STRING_OR_COMMENT = rb'(?s)("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/'
_FAILURES: dict[Literal["usage_limit", "login", "server", "other"], str] = {
    "usage_limit": r"quota|usage limit|RESOURCE_EXHAUSTED|\b429\b",
    "login": r"API key|UNAUTHENTICATED|\b401\b",
    "server": r"overloaded|high demand|UNAVAILABLE|fetch failed|Connection error|\b50[0234]\b",
}


def text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def text_in(value: object) -> str:
    return value if isinstance(value, str) else ""


def number_in(value: object) -> int:
    """A count, such as of tokens; 0 for any other value."""
    return int(value) if isinstance(value, _NUMBERS) and 0 <= value < 2**40 else 0


def object_in(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects_in(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def tool_call(name: object, given: object) -> Tool:
    """A call with its summary and, for an edit, its diff, under the names that agents commonly use."""
    given = object_in(given)
    tool = Tool(text_in(name) or "tool", given, summary=one_line(_first_text(given, _SUMMARY_KEYS)))
    if path := _first_text(given, ("file_path", "filePath", "path")):
        old = _first_text(given, ("old_string", "oldString"))
        new = _first_text(given, ("new_string", "newString", "content"))
        tool.diff = diffs.excerpt(path, old, new) or None if old or new else None
    return tool


def _first_text(given: dict[str, Any], keys: tuple[str, ...]) -> str:
    for key in keys:
        if key in given and (text := text_in(given[key])):
            return text
    return ""


def todos_in(value: object, text_key: str) -> list[Todo]:
    """A to-do list, as the tools that set one commonly have it. Any other `status` counts as pending."""
    return [
        Todo(
            text,
            each["status"] if each.get("status") in ("in_progress", "completed", "cancelled") else "pending",
        )
        for each in objects_in(value)
        if (text := text_in(each.get(text_key)))
    ]


def output_of(call: Item, at: float, text: str) -> list[Item]:
    """The item that shows a command's output, if there is any."""
    return [Item(f"{call.id}:output", at, "terminal", text, call=call.id, parent=call.parent)] if text else []


def pretty(value: object) -> str:
    """A call's whole input, as an approval shows it."""
    return json.dumps(value, indent=2, ensure_ascii=False)


def object_at(path: Path) -> dict[str, Any]:
    """The object in a file; empty if that is missing, half written or holds anything else."""
    try:
        return wire.foreign_object(path.read_bytes()) or {}
    except OSError:
        return {}


def commented_json(path: Path) -> Any:
    """What a settings file holds that may have comments; None if it is missing or damaged."""
    with suppress(OSError, ValueError, RecursionError):
        return json.loads(re.sub(_STRING_OR_COMMENT, rb"\1", path.read_bytes()))


def first_setting(paths: Iterable[Path], section: str, key: str) -> Any:
    """The value in the first of these settings files that has one; else None."""
    for path in paths:
        with suppress(LookupError, TypeError):
            return commented_json(path)[section][key]
    return None


def failure_in(text: str) -> Failure:
    """The failure that a service's error stands for, for an agent that passes on only its words."""
    return Failure(
        text, next((kind for kind, sign in _FAILURES.items() if re.search(sign, text, re.I)), "other")
    )
