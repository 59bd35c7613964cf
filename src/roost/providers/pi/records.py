"""Pi's session entries as items. An item's id is its entry's, with the index of its content block.

The entries form a tree. The first item of a new branch undoes what stood in its place.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from roost.model.item import Item, ToolStatus, cut_off
from roost.model.session import Context, Failure
from roost.model.usage import Tokens
from roost.providers.fields import number_in, object_in, objects_in, output_of, text_in, tool_call
from roost.providers.transcript import Reader, UnknownRecord

_SILENT = {"thinking_level_change", "usage", "custom", "label", "context_edit"}
_TOKENS = ("input", "output", "cacheRead", "cacheWrite")
_SHELLS = ("bash", "powershell")


@dataclass
class PiReader(Reader):
    """Turns Pi's session entries into items."""

    calls: dict[str, Item] = field(default_factory=dict)
    """Tool calls that await their result, by the model's id, which some models use again."""
    leaf: str = ""
    """The last entry."""
    said: str = ""
    """The first item of the last entry that had one."""
    instead: str | None = None
    """What the next item undoes if Pi drops that entry, as it does a failed reply before it tries again."""
    detours: dict[str, str] = field(default_factory=dict)
    """For each entry that began a branch without an item: what the item that follows it undoes."""
    forked_at: float = 0.0
    """Entries before this time are copies of the parent session's."""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return record.get("type") == "session" and {"id", "cwd"} <= record.keys()

    def read(self, record: dict[str, Any]) -> Iterable[Item]:
        name = record.get("id") or record["timestamp"]  # the first version of the format has no ids
        entry = Item(str(name), self.note_time(record.get("timestamp")), "notice")
        undoes, self.leaf = self.undone_by(record), entry.id
        if record.get("replacement", "") is None and record.get("targetId") == self.said.partition(":")[0]:
            undoes = self.instead
        items = list(self._entry(entry, record))
        if first := next((item for item in items if item.id.startswith(entry.id)), None):
            first.undoes, self.said, self.instead = undoes, first.id, undoes or first.id
        elif undoes:
            self.detours[entry.id] = undoes
        return items

    def undone_by(self, record: dict[str, Any]) -> str | None:
        """The first item that is left behind by going on from this record's parent."""
        parent = record.get("parentId", self.leaf)
        if parent in self.detours or parent == self.leaf or not self.leaf:
            return self.detours.get(parent)
        # A live session may have no file to search, so its extension sends the entries that followed.
        following = map(PiReader().read_or_skip, objects_in(record.get("following")))
        item = next(chain.from_iterable(following), None) or self.item_after(parent)
        return item.id if item else None

    def _entry(self, entry: Item, record: dict[str, Any]) -> Iterator[Item]:
        facts, kind, message = self.facts, record["type"], object_in(record.get("message"))
        if used := object_in(message.get("usage") or record.get("usage")):
            self._count(entry, message or record, used)
        if kind == "message":
            yield from self._message(entry, message)
        elif kind == "compaction":
            facts.context = None
            yield replace(entry, text="The conversation was compacted")
        elif kind == "branch_summary":
            yield replace(entry, text=f"Went on from an earlier point.\n\n{text_in(record.get('summary'))}")
        elif kind == "custom_message":
            yield from [replace(entry, text=_text(record["content"]))] if record.get("display") else []
        elif kind == "session":
            facts.native_id = facts.native_id or text_in(record["id"]) or None
            self.forked_at = entry.at if record.get("parentSession") else 0.0
            facts.cwd, self.leaf = facts.cwd or text_in(record.get("cwd")) or None, ""
        elif kind == "session_info":
            facts.title = text_in(record.get("name"))
        elif kind == "model_change":
            facts.model = "/".join((record["provider"], record["modelId"]))
        elif kind not in _SILENT:
            raise UnknownRecord

    def _count(self, entry: Item, source: dict[str, Any], used: dict[str, Any]) -> None:
        fresh, made, read, written = map(number_in, map(used.get, _TOKENS))
        lasting = min(written, number_in(used.get("cacheWrite1h")))
        service, model = text_in(source.get("provider")), text_in(source.get("model"))
        self.count_tokens(
            f"{entry.id}:{entry.at}",  # an id is unique only in its file
            f"{service}/{model}" if service and model else self.facts.model,
            Tokens(fresh, made, read, written - lasting, lasting),
            inherited=entry.at < self.forked_at,
        )

    def _message(self, entry: Item, message: dict[str, Any]) -> Iterator[Item]:
        role = message["role"]
        if role == "user":
            self.facts.ending = None
            yield from self._abandon_calls()
            yield replace(entry, kind="user", text=_text(message["content"]))
        elif role == "assistant":
            yield from self._abandon_calls()
            yield from self._reply(entry, message)
        elif role == "toolResult" and (self.said or self.calls):  # else its call is before a scout's start
            yield from self._result(entry, message)
        elif role == "bashExecution":
            status: ToolStatus = "failed" if message.get("exitCode") else "completed"
            tool = tool_call("bash", {"command": message["command"]})
            tool.status = "interrupted" if message.get("cancelled") else status
            yield (call := replace(entry, kind="tool", tool=tool))
            yield from output_of(call, entry.at, text_in(message.get("output")))
        elif role != "system":
            raise UnknownRecord

    def _reply(self, entry: Item, message: dict[str, Any]) -> Iterator[Item]:
        for index, block in enumerate(map(object_in, message.get("content") or [])):
            item, kind = replace(entry, id=f"{entry.id}:{index}"), block.get("type")
            if kind == "toolCall":
                item.kind, item.tool = "tool", tool_call(block.get("name"), block.get("arguments"))
                self.calls[str(block.get("id"))] = item
                yield item
            elif kind in ("text", "thinking") and text_in(block.get(kind)).strip():
                yield replace(item, kind="assistant" if kind == "text" else "thinking", text=block[kind])
        stop, error = message.get("stopReason"), text_in(message.get("errorMessage")) or "The request failed"
        if tokens := sum(number_in(object_in(message.get("usage")).get(name)) for name in _TOKENS):
            self.facts.context = Context(tokens)
        self.facts.ending = None if stop == "toolUse" else "completed"
        if stop in ("aborted", "error"):
            self.facts.ending = Failure(error) if stop == "error" else "interrupted"
            yield from self._abandon_calls()
            yield replace(entry, text=error if stop == "error" else "Interrupted", is_error=stop == "error")

    def _result(self, entry: Item, message: dict[str, Any]) -> Iterator[Item]:
        call = self.calls.pop(str(message.get("toolCallId")), None) or replace(entry, kind="tool")
        tool = replace(call.tool or tool_call(message.get("toolName"), None), status="completed")
        text = _text(message.get("content"))
        if message.get("isError"):
            tool.status = "interrupted" if text.endswith((" aborted", " aborted.")) else "failed"
        tool.diff = text_in(object_in(message.get("details")).get("patch")) or tool.diff
        yield replace(call, tool=tool, text="" if tool.name in _SHELLS else text)
        yield from output_of(call, entry.at, text if tool.name in _SHELLS else "")

    def _abandon_calls(self) -> list[Item]:
        """The open calls, cut off: the conversation has moved on, so they will get no result."""
        calls, self.calls = self.calls.values(), {}
        return list(map(cut_off, calls))


def _text(content: object) -> str:
    blocks = objects_in(content)
    named = (text_in(block.get("text", f"[{text_in(block.get('type'))}]")) for block in blocks)
    return text_in(content) or "\n".join(named)
