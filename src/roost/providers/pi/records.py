"""Pi's session entries as items. An item's id is its entry's, with the index of its content block."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from roost.model import diffs, wire
from roost.model.item import Item, Tool, ToolStatus, one_line
from roost.model.session import Usage
from roost.providers.transcript import Reader, UnknownRecord, seconds, text_or_none

_SILENT = {"thinking_level_change", "usage", "custom", "label", "context_edit"}
_SHELLS = ("bash", "powershell")
_SUMMARY_KEYS = ("command", "pattern", "path", "query", "url", "task")


@dataclass
class PiReader(Reader):
    calls: dict[str, Item] = field(default_factory=dict)
    """Tool calls that await their result, by the model's id, which some models use again."""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return record.get("type") == "session" and {"id", "cwd", "timestamp"} <= record.keys()

    def read(self, record: dict[str, Any]) -> Iterable[Item]:
        facts, kind = self.facts, record["type"]
        # The first version of the format has no ids.
        entry = Item(str(record.get("id") or record["timestamp"]), seconds(record["timestamp"]), "notice")
        self._count(record.get("usage"))
        if kind == "message":
            return list(self._message(entry, record["message"]))
        if kind == "compaction":
            return [replace(entry, text="The conversation was compacted")]
        if kind == "branch_summary":
            return [replace(entry, text=f"Went on from an earlier point.\n\n{record['summary']}")]
        if kind == "custom_message":
            return [replace(entry, text=_text(record["content"]))] if record.get("display") else []
        if kind == "session":
            facts.native_id = facts.native_id or text_or_none(record["id"])
            facts.cwd = facts.cwd or text_or_none(record["cwd"])
        elif kind == "session_info":
            facts.title = text_or_none(record.get("name")) or ""
        elif kind == "model_change":
            facts.model = f"{record['provider']}/{record['modelId']}"
        elif kind not in _SILENT:
            raise UnknownRecord
        return []

    def _message(self, entry: Item, message: dict[str, Any]) -> Iterator[Item]:
        role = message["role"]
        self._count(message.get("usage"))
        if role == "user":
            yield from self._abandon_calls()
            yield replace(entry, kind="user", text=_text(message["content"]))
        elif role == "assistant":
            yield from self._abandon_calls()
            yield from self._reply(entry, message)
        elif role == "toolResult":
            yield from self._result(entry, message)
        elif role == "bashExecution":
            status: ToolStatus = "failed" if message.get("exitCode") else "completed"
            tool = _tool("bash", {"command": message["command"]})
            tool.status = "interrupted" if message.get("cancelled") else status
            yield (call := replace(entry, kind="tool", tool=tool))
            yield from _output(call, entry.at, message["output"])
        elif role != "system":
            raise UnknownRecord

    def _reply(self, entry: Item, message: dict[str, Any]) -> Iterator[Item]:
        stop = message.get("stopReason")
        for index, block in enumerate(message["content"]):
            item = replace(entry, id=f"{entry.id}:{index}")
            if block["type"] == "toolCall":
                item.kind, item.tool = "tool", _tool(block["name"], block.get("arguments") or {})
                # What is remembered must fit its type, or the reader could not be restored.
                self.calls[str(block["id"])] = wire.convert(wire.to_builtins(item), Item)
                yield item
            elif block["type"] == "text" and block["text"].strip():
                yield replace(item, kind="assistant", text=block["text"])
            elif block["type"] == "thinking" and block["thinking"].strip():
                yield replace(item, kind="thinking", text=block["thinking"])
        if stop in ("aborted", "error"):
            yield from self._abandon_calls()
            text = message.get("errorMessage") if stop == "error" else "Interrupted"
            yield replace(entry, text=text or "The request failed", is_error=stop == "error")

    def _result(self, entry: Item, message: dict[str, Any]) -> Iterator[Item]:
        text, details = _text(message["content"]), message.get("details")
        call = self.calls.pop(message["toolCallId"], None) or replace(entry, kind="tool")
        tool = replace(call.tool or Tool(message["toolName"]), status="completed")
        if message.get("isError"):
            tool.status = "interrupted" if text.endswith((" aborted", " aborted.")) else "failed"
        if isinstance(details, dict):
            tool.diff = text_or_none(details.get("patch")) or tool.diff
        is_shell = tool.name in _SHELLS
        yield replace(call, tool=tool, text="" if is_shell else text)
        if is_shell:
            yield from _output(call, entry.at, text)

    def _abandon_calls(self) -> list[Item]:
        """The conversation has moved on, so these will get no result."""
        calls, self.calls = self.calls.values(), {}
        return [replace(call, tool=replace(call.tool, status="interrupted")) for call in calls if call.tool]

    def _count(self, used: dict[str, Any] | None) -> None:
        if used:
            total = self.facts.usage or Usage()
            self.facts.usage = Usage(
                total.input_tokens + int(used.get("input", 0)) + int(used.get("cacheWrite", 0)),
                total.output_tokens + int(used.get("output", 0)),
                total.cached_tokens + int(used.get("cacheRead", 0)),
            )


def _text(content: str | list[dict[str, Any]]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] if block["type"] == "text" else f"[{block['type']}]" for block in content)


def _tool(name: str, given: dict[str, Any]) -> Tool:
    summary = next((text for key in _SUMMARY_KEYS if (text := text_or_none(given.get(key)))), "")
    written = text_or_none(given.get("content")) if name == "write" else None
    return Tool(name, given, summary=one_line(summary), diff=written and diffs.unified(summary, "", written))


def _output(call: Item, at: float, text: str) -> list[Item]:
    return [Item(f"{call.id}:output", at, "terminal", text, call=call.id)] if text else []
