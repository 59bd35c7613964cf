"""The transcripts that Cursor, Windsurf, Kiro and Antigravity write. None has met the real program."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from roost.model.item import Item, ItemKind, Tool, one_line
from roost.providers.history import Batch, History, LineHistory
from roost.providers.transcript import Reader, seconds

Record = dict[str, Any]

_WRAPPED = re.compile(r"<(user_query|USER_REQUEST)>\n?(.*?)\n?</\1>", re.S)


@dataclass
class _Steps(Reader):
    """Records have no ids, so an item is named after its place."""

    count: int = 0

    @staticmethod
    def recognises(record: Record) -> bool:
        return False  # these are only read for a panel that shows them

    def said(self, record: Record, kind: ItemKind, text: str | None) -> Iterator[Item]:
        if kind == "user" and (wrapped := _WRAPPED.search(text or "")):
            text = wrapped[2]
        if text and text.strip():
            yield self._item(record, kind, text)

    def called(self, record: Record, name: str, given: object) -> Item:
        given = given if isinstance(given, dict) else {}
        about = next((value for value in given.values() if isinstance(value, str)), "")
        tool = Tool(
            name, given, "completed", one_line(str(given.get("command") or given.get("path") or about))
        )
        return replace(self._item(record, "tool", ""), tool=tool)

    def _item(self, record: Record, kind: ItemKind, text: str) -> Item:
        self.count += 1
        stamp = record.get("timestamp") or record.get("created_at")
        return Item(
            f"step:{self.count}", seconds(stamp) if isinstance(stamp, str) else time.time(), kind, text
        )


@dataclass
class _Cursor(_Steps):
    def read(self, record: Record) -> Iterable[Item]:
        if record.get("role") not in ("user", "assistant"):
            return
        for block in record["message"]["content"]:
            if block["type"] == "text":
                yield from self.said(record, record["role"], block["text"])
            elif block["type"] == "tool_use":
                yield self.called(record, block["name"], block.get("input"))


@dataclass
class _Windsurf(_Steps):
    def read(self, record: Record) -> Iterable[Item]:
        kind = record["type"]
        if kind == "user_input":
            yield from self.said(record, "user", record[kind].get("user_response"))
        elif kind == "planner_response":
            yield from self.said(record, "assistant", record[kind].get("response"))
        elif kind in record:
            call = self.called(record, kind, record[kind])
            if call.tool and record.get("status") in ("error", "canceled"):
                call.tool.status = "failed" if record["status"] == "error" else "interrupted"
            yield call


@dataclass
class _Kiro(_Steps):
    calls: dict[str, Item] = field(default_factory=dict)

    def read(self, record: Record) -> Iterable[Item]:
        payload = record["payload"]
        match payload["type"]:
            case "user" if not payload.get("_meta", {}).get("kiro", {}).get("syntheticUserMessageReason"):
                yield from self.said(record, "user", payload["content"])
            case "assistant":
                thinks = payload.get("operationType") == "Reasoning"
                yield from self.said(record, "thinking" if thinks else "assistant", payload["content"])
            case "tool_call" if payload["toolCallId"] not in self.calls:
                call = self.called(record, payload["toolName"], payload.get("args"))
                self.calls[payload["toolCallId"]] = call
                yield replace(call, tool=call.tool and replace(call.tool, status="running"))
            case "tool_result":
                call = self.calls.pop(payload["toolCallId"])
                if call.tool and payload.get("success") is False:
                    call.tool.status = "failed"
                yield replace(call, text=str(payload.get("content", "")))


@dataclass
class _Antigravity(_Steps):
    def read(self, record: Record) -> Iterable[Item]:
        if record["type"] == "USER_INPUT":
            yield from self.said(record, "user", record.get("content"))
        elif record["type"] == "PLANNER_RESPONSE":
            yield from self.said(record, "thinking", record.get("thinking"))
            yield from self.said(record, "assistant", record.get("content"))
            for call in record.get("tool_calls") or []:
                yield self.called(record, call["name"], call.get("args"))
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
