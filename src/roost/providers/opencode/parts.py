"""OpenCode's messages and their parts as items. An item's id is its part's."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from roost.model.item import Item, one_line
from roost.model.session import Failure
from roost.model.transitions import TurnOutcome
from roost.model.usage import Response, Tokens
from roost.providers.fields import number_in, object_in, output_of, text_in, tool_call
from roost.providers.transcript import MISREADINGS, UnknownRecord, checked

_SILENT = {"step-start", "step-finish", "snapshot", "patch", "agent", "file", "retry"}
_REFUSALS = ("The user rejected permission", "The user dismissed this question")


def read(info: Any, parts: Iterable[Any], parent: str | None = None) -> tuple[list[Item], int]:
    """The items of these parts of one message, and how many records were skipped."""
    items: list[Item] = []
    skipped = 0
    for step in [*(_part(info, part) for part in parts), _ending(info)]:
        try:
            items += [checked(replace(item, parent=parent)) for item in step]
        except MISREADINGS:
            skipped += 1
    return items, skipped


def undo_notice(last_message: str, at: float, undoes: str | None) -> Item:
    """The notice for each `/undo` and `/redo` after a message. With all redone, it undoes only itself."""
    name, text = f"{last_message}:undo", "Went back to an earlier point" if undoes else "Undone, then redone"
    return Item(name, at, "notice", text, undoes=undoes or name)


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


def ending_of(info: dict[str, Any]) -> TurnOutcome | None:
    """How a turn ended with this message, if it did."""
    error = object_in(info.get("error"))
    name, message = text_in(error.get("name")), text_in(object_in(error.get("data")).get("message"))
    if error and _time(info, "completed"):
        return "interrupted" if name == "MessageAbortedError" else Failure(message or name or "It failed")
    return "completed" if info.get("finish") == "stop" else None


def responses_in(info: Any, began_at: float = 0.0) -> list[Response]:
    """The response in a finished message, if any. One from before its session began is a fork's copy."""
    given, at, done = (
        object_in(object_in(info).get("tokens")),
        _time(info, "created"),
        _time(info, "completed"),
    )
    cache = object_in(given.get("cache"))
    output = number_in(given.get("output")) + number_in(given.get("reasoning"))
    tokens = Tokens(
        number_in(given.get("input")), output, *(number_in(cache.get(key)) for key in ("read", "write"))
    )
    name = f"{at}:{done}:{tokens.prompt}:{output}"  # a fork gives its copies new ids
    return [Response(name, at, model_of(info), tokens, at < began_at)] if done and tokens != Tokens() else []


def _time(record: object, key: str) -> float:
    """One of a record's times in seconds, or 0 if it does not say."""
    at = object_in(object_in(record).get("time")).get(key)
    return at / 1000 if isinstance(at, int | float) and 0 < at < 2**43 else 0.0


def _part(info: dict[str, Any], part: dict[str, Any]) -> Iterator[Item]:
    kind = part["type"]
    item = Item(part["id"], _time(part.get("state", part), "start") or _time(info, "created"), "notice")
    if kind in ("text", "reasoning"):
        if (info["role"], part["text"]) == ("user", "") and not part.get("synthetic"):
            yield replace(item, kind="user", text="[image]")  # a prompt of images alone
        elif part["text"].strip() and not (part.get("synthetic") or part.get("ignored")):
            yield replace(item, kind="thinking" if kind == "reasoning" else info["role"], text=part["text"])
    elif kind == "tool":
        yield from _call(item, part.get("tool"), part["state"], is_over=bool(_time(info, "completed")))
    elif kind == "subtask":
        yield replace(item, kind="user", text=part["prompt"])
    elif kind == "compaction":
        yield replace(item, text="The conversation was compacted")
    elif kind not in _SILENT:
        raise UnknownRecord


def _call(item: Item, name: object, state: dict[str, Any], *, is_over: bool) -> Iterator[Item]:
    tool, metadata = tool_call(name, state.get("input")), object_in(state.get("metadata"))
    error, output = text_in(state.get("error")), text_in(state.get("output"))
    tool.summary = tool.summary or one_line(text_in(state.get("title")))
    tool.diff = text_in(metadata.get("diff")) or tool.diff
    match state["status"]:
        case "pending" | "running":
            tool.status = "interrupted" if is_over else "running"
        case "error" if metadata.get("interrupted"):
            tool.status = "interrupted"
        case "error":
            tool.status = "denied" if error.startswith(_REFUSALS) else "failed"
        case "completed" if not metadata.get("exit") and "metadata>\nUser aborted the" in output:
            tool.status = "interrupted"
        case "completed":
            tool.status = "failed" if metadata.get("exit") else "completed"
        case _:
            raise UnknownRecord
    yield replace(item, kind="tool", tool=tool, text=error if name == "bash" else error or output)
    if name == "bash" and tool.status != "running":
        yield from output_of(item, item.at, output or text_in(metadata.get("output")))


def _ending(info: dict[str, Any]) -> Iterator[Item]:
    if (ending := ending_of(info)) not in (None, "completed"):
        notice = Item(f"{info['id']}:error", _time(info, "completed"), "notice", "Interrupted")
        yield replace(notice, text=ending.text, is_error=True) if isinstance(ending, Failure) else notice
