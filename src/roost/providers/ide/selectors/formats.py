"""The transcripts that Cursor, Windsurf, Kiro and Antigravity write. None has met the real program."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from roost.model.item import Item, ItemKind, ToolStatus, cut_off, one_line
from roost.providers.fields import object_in, objects_in, text_in, tool_call
from roost.providers.history import Batch, History, LineHistory
from roost.providers.transcript import Reader

Record = dict[str, Any]

_WRAPPED = re.compile(r"<(user_query|USER_REQUEST)>\n?(.*?)\n?</\1>", re.S)
_SYNTHETIC = "syntheticUserMessageReason"
_WINDSURF_STATUS: dict[str, ToolStatus] = {"done": "completed", "error": "failed"}


@dataclass
class _Steps(Reader):
    """A reader of records that have no ids, so that an item is named after its place."""

    count: int = 0
    calls: dict[str, Item] = field(default_factory=dict)
    """Those that have not ended."""

    @staticmethod
    def recognises(record: Record) -> bool:
        return False  # these are only read for a panel that shows them

    def said(self, record: Record, kind: ItemKind, text: object) -> Iterator[Item]:
        text = text_in(text)
        if kind == "user" and (wrapped := _WRAPPED.search(text)):
            text = wrapped[2]
        if text.strip():
            yield self._item(record, kind, text)

    def called(self, record: Record, name: object, given: object, call_id: str = "") -> Item:
        item, tool = self._item(record, "tool", ""), tool_call(name, given)
        tool.summary = tool.summary or one_line(next(filter(None, map(text_in, tool.input.values())), ""))
        self.calls[call_id or item.id] = item = replace(item, tool=tool)
        return item

    def ended(self, status: ToolStatus) -> list[Item]:
        """End the open calls. Where results are not recorded, one has ended well if the model speaks next."""
        calls, self.calls = self.calls, {}
        return [cut_off(call, status) for call in calls.values()]

    def _item(self, record: Record, kind: ItemKind, text: str) -> Item:
        self.count += 1
        at = self.note_time(record.get("timestamp") or record.get("created_at"))
        return Item(f"step:{self.count}", at or time.time(), kind, text)


class _Cursor(_Steps):
    def read(self, record: Record) -> Iterable[Item]:
        if record.get("role") not in ("user", "assistant"):
            return
        yield from self.ended("interrupted" if record["role"] == "user" else "completed")
        for block in objects_in(record["message"]["content"]):
            if block.get("type") == "tool_use":
                yield self.called(record, block.get("name"), block.get("input"))
            elif block.get("type") == "text":
                yield from self.said(record, record["role"], block.get("text"))


class _Windsurf(_Steps):
    def read(self, record: Record) -> Iterable[Item]:
        kind = record["type"]
        if kind == "user_input":
            yield from self.said(record, "user", record[kind].get("user_response"))
        elif kind == "planner_response":
            yield from self.said(record, "assistant", record[kind].get("response"))
        elif kind in record:
            self.called(record, kind, record[kind])
            yield from self.ended(_WINDSURF_STATUS.get(text_in(record.get("status")), "interrupted"))


class _Kiro(_Steps):
    def read(self, record: Record) -> Iterable[Item]:
        payload = record["payload"]
        match payload["type"]:
            case "user" if not object_in(object_in(payload.get("_meta")).get("kiro")).get(_SYNTHETIC):
                yield from self.ended("interrupted")
                yield from self.said(record, "user", payload["content"])
            case "assistant":
                thinks = payload.get("operationType") == "Reasoning"
                yield from self.said(record, "thinking" if thinks else "assistant", payload["content"])
            case "tool_call" if payload["toolCallId"] not in self.calls:
                yield self.called(record, payload.get("toolName"), payload.get("args"), payload["toolCallId"])
            case "tool_result":
                call = replace(self.calls.pop(payload["toolCallId"]), text=str(payload.get("content") or ""))
                yield cut_off(call, "failed" if payload.get("success") is False else "completed")


class _Antigravity(_Steps):
    def read(self, record: Record) -> Iterable[Item]:
        if record["type"] == "USER_INPUT":
            yield from self.ended("interrupted")
            yield from self.said(record, "user", record.get("content"))
        elif record["type"] == "PLANNER_RESPONSE":
            yield from self.ended("completed")
            yield from self.said(record, "thinking", record.get("thinking"))
            yield from self.said(record, "assistant", record.get("content"))
            for call in objects_in(record.get("tool_calls")):
                yield self.called(record, call.get("name"), call.get("args"))
        elif record.get("source") == "MODEL":
            yield from self.said(record, "terminal", record.get("content"))


class _Folder(LineHistory):
    def __init__(self, reader: type[Reader], root: str, pattern: str, id_part: int) -> None:
        """`id_part` is the part of a transcript's path that names its conversation."""
        self.reader, self.pattern = reader, pattern
        self._root, self._id_part = root, id_part

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        return [Path(env.get("HOME") or Path.home(), self._root)]

    def locate(self, native_id: str, env: Mapping[str, str]) -> str | None:
        return next((f.location for f in self.find(env) if self._id_of(f.location) == native_id), None)

    def read(self, location: str, bookmark: dict[str, Any] | None) -> Iterator[Batch]:
        for batch in super().read(location, bookmark):
            batch.facts.native_id = self._id_of(location)
            yield batch

    def _id_of(self, location: str) -> str:
        return Path(location).parts[self._id_part].removesuffix(".jsonl")


HISTORIES: dict[str, History] = {
    "cursor": _Folder(_Cursor, ".cursor/projects", "*/agent-transcripts/*/*.jsonl", -1),
    "windsurf": _Folder(_Windsurf, ".windsurf/transcripts", "*.jsonl", -1),
    "kiro": _Folder(_Kiro, ".kiro/sessions", "*/sess_*/messages.jsonl", -2),
    "antigravity": _Folder(
        _Antigravity, ".gemini", "antigravity*/brain/*/.system_generated/logs/transcript.jsonl", -4
    ),
}
