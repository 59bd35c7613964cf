"""OpenCode's messages and their parts as items. An item's id is its part's."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from roost.model import diffs, wire
from roost.model.item import Item, Tool, ToolStatus, one_line
from roost.model.session import Usage
from roost.providers.transcript import UnknownRecord, text_or_none

_SILENT = {"step-start", "step-finish", "snapshot", "patch", "agent", "file", "retry"}
_SUMMARY_KEYS = ("command", "pattern", "filePath", "path", "query", "url", "description", "name")
_REFUSALS = ("The user rejected permission", "The user dismissed this question")
_MISSHAPEN = (UnknownRecord, LookupError, TypeError, ValueError, AttributeError, RecursionError)


def read(info: Any, parts: Iterable[Any], parent: str | None = None) -> tuple[list[Item], int]:
    """The items of these parts of one message, and how many records were skipped."""
    steps: list[Callable[[], Iterable[Item]]] = [partial(_part, info, part) for part in parts]
    steps.append(partial(_ending, info))
    items: list[Item] = []
    skipped = 0
    for step in steps:
        try:
            # Converting checks the types of what came from outside.
            items += wire.convert(wire.to_builtins([replace(i, parent=parent) for i in step()]), list[Item])
        except _MISSHAPEN:
            skipped += 1
    return items, skipped


def subagent_of(part: Any) -> str | None:
    """The id of the session in which a `task` call's work is done."""
    match part:
        case {"tool": "task", "state": {"metadata": {"sessionId": str(child)}}}:
            return child
    return None


def model_of(info: Any) -> str | None:
    match info:
        case {"providerID": str(provider), "modelID": str(model)}:
            return f"{provider}/{model}"
    return None


def counted(total: Usage | None, info: Any) -> Usage | None:
    """`total` with this message's tokens."""
    match info:
        case {"tokens": {"input": int(given), "output": int(made), "reasoning": int(thought)} as tokens}:
            match tokens:
                case {"cache": {"read": int(cached), "write": int(written)}}:
                    so_far = total or Usage()
                    return Usage(
                        so_far.input_tokens + given + written,
                        so_far.output_tokens + made + thought,
                        so_far.cached_tokens + cached,
                    )
    return total


def _part(info: dict[str, Any], part: dict[str, Any]) -> Iterator[Item]:
    kind = part["type"]
    started = (part.get("state", part).get("time") or {}).get("start") or info["time"]["created"]
    item = Item(part["id"], started / 1000, "notice")
    if kind in ("text", "reasoning"):
        if part["text"].strip() and not (part.get("synthetic") or part.get("ignored")):
            yield replace(item, kind="thinking" if kind == "reasoning" else info["role"], text=part["text"])
    elif kind == "tool":
        yield from _call(item, part["tool"], part["state"])
    elif kind == "subtask":
        yield replace(item, kind="user", text=part["prompt"])
    elif kind == "compaction":
        yield replace(item, text="The conversation was compacted")
    elif kind not in _SILENT:
        raise UnknownRecord


def _call(item: Item, name: str, state: dict[str, Any]) -> Iterator[Item]:
    given, metadata = state.get("input") or {}, state.get("metadata") or {}
    summary = next((text for key in _SUMMARY_KEYS if (text := text_or_none(given.get(key)))), "")
    written = text_or_none(given.get("content")) if name == "write" else None
    diff = text_or_none(metadata.get("diff")) or (written and diffs.unified(summary, "", written))
    tool = Tool(name, given, _status(state, metadata), one_line(summary or state.get("title") or ""), diff)
    error, output = state.get("error") or "", state.get("output") or ""
    yield replace(item, kind="tool", tool=tool, text=error if name == "bash" else error or output)
    if name == "bash" and tool.status != "running" and (text := output or metadata.get("output")):
        yield replace(item, id=f"{item.id}:output", kind="terminal", text=text, call=item.id)


def _status(state: dict[str, Any], metadata: dict[str, Any]) -> ToolStatus:
    match state["status"]:
        case "pending" | "running":
            return "running"
        case "error" if metadata.get("interrupted"):
            return "interrupted"
        case "error":
            return "denied" if state["error"].startswith(_REFUSALS) else "failed"
        case "completed" if not metadata.get("exit") and "metadata>\nUser aborted the" in state["output"]:
            return "interrupted"
        case "completed":
            return "failed" if metadata.get("exit") else "completed"
    raise UnknownRecord


def _ending(info: dict[str, Any]) -> Iterator[Item]:
    if (error := info.get("error")) and (ended := info["time"].get("completed")):
        aborted = error["name"] == "MessageAbortedError"
        text = "Interrupted" if aborted else (error.get("data") or {}).get("message") or error["name"]
        yield Item(f"{info['id']}:error", ended / 1000, "notice", text, is_error=not aborted)
