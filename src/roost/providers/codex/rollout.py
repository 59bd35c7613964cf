"""Reads a rollout, the file in which Codex records a thread.

A paginated rollout has an `item_completed` event for each thing said. An older one, which Codex also
continues in its own format, has only the model's raw items. Both carry the ids that the server streams
under. Subagents write files of their own, and a fork's file names the part of its parent's that it
starts with; one reader follows them all.
"""

import hashlib
import re
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from roost.model import wire
from roost.model.item import Item, ItemKind
from roost.model.session import Usage
from roost.providers.codex import tools
from roost.providers.codex.calls import Calls
from roost.providers.driving import receipts
from roost.providers.transcript import Reader, UnknownRecord, records, seconds, text_or_none

_BOOKKEEPING = {
    *("world_state", "token_usage_record", "retained_context", "inter_agent_communication_metadata"),
    *("inter_agent_communication", "ghost_snapshot", "compaction", "agent_message"),
}
_PLAN = re.compile(r"<proposed_plan>.*</proposed_plan>", re.S)  # recorded again as an item
_IDE_CONTEXT = re.compile(r"\A\s*# .*?\n## My request for Codex:\s*", re.S)  # the extension adds it
_REWOUND = re.compile(r"_[0-9a-f-]{36}\.jsonl$")  # a rewound thread goes on in a file with a second id
_MAX_DEPTH = 64


def header(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        payload = (next(records(file), None) or {}).get("payload")
    return payload if isinstance(payload, dict) else {}


def locate(thread: str, beside: Path) -> Path | None:
    """Another thread's file. Its id starts with its time of birth, and so tells the day's folder."""
    try:
        day = date.fromtimestamp((UUID(thread).int >> 80) / 1000)
    except (ValueError, OverflowError, OSError):
        return None
    sessions = beside.parent.parent.parent.parent
    folders = [sessions / f"{day + timedelta(days):%Y/%m/%d}" for days in (0, -1, 1)]
    for folder in (beside.parent, *folders, sessions.parent / "archived_sessions"):
        for path in folder.glob(f"rollout-*{thread}.jsonl"):
            if path != beside:
                return path
    return None


@dataclass
class Linked:
    """The rollout of a subagent, or of the thread that was forked."""

    thread: str
    reader: "Rollout"
    call: str = ""
    path: str | None = None

    def advance(self, beside: Path) -> tuple[list[Item], bool]:
        if self.path is None and self.reader.depth < _MAX_DEPTH and (found := locate(self.thread, beside)):
            self.path = str(found)
        try:
            items, more = self.reader.advance(Path(self.path)) if self.path else ([], False)
        except OSError:
            return [], False
        return [self._grouped(item) for item in items] if self.call else items, more

    def _grouped(self, item: Item) -> Item:
        if item.parent:
            return item
        call = item.call and f"{self.thread}:{item.call}"
        return replace(item, id=f"{self.thread}:{item.id}", call=call, parent=self.call)


@dataclass
class Rollout(Reader):
    paginated: bool = False
    ended_turn: str | None = None
    calls: Calls = field(default_factory=Calls)
    subagents: dict[str, Linked] = field(default_factory=dict)
    base: Linked | None = None
    depth: int = 0
    end: int | None = None
    """Where the part that a fork inherits ends."""
    is_subagent: bool = False
    is_rewound: bool = False
    first_ordinal: int = 0
    """What a subagent has before this is a copy of its parent's context."""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return record.get("type") == "session_meta" and isinstance(record.get("payload"), dict)

    def descendants(self) -> dict[str, str]:
        """The item that spawned each subagent, by thread."""
        found = {thread: linked.call for thread, linked in self.subagents.items()}
        for linked in self.subagents.values():
            found |= linked.reader.descendants()
        return found

    def advance(self, path: Path) -> tuple[list[Item], bool]:
        if self.offset == 0 and self.base is None and not self.is_subagent:
            self._find_base(path)
        items: list[Item] = []
        if self.base and self.offset == 0:
            items, more = self.base.advance(path)
            if more:
                return items, True
        if self.offset < (path.stat().st_size if self.end is None else self.end):
            own, more = super().advance(path)
            items += own
            if more:
                return items, True
        for linked in self.subagents.values():
            theirs, more = linked.advance(path)
            items += theirs
            if more:
                return items, True
        return items, False

    def read(self, record: dict[str, Any]) -> list[Item]:
        kind, payload = record["type"], record["payload"]
        if self.offset > (self.end or self.offset) or kind in _BOOKKEEPING:
            return []
        if kind == "session_meta":
            self._read_header(payload)
            return _said(None, record, "notice", "Rewound to an earlier message") if self.is_rewound else []
        if record.get("ordinal", self.first_ordinal) < self.first_ordinal:
            return []
        at = seconds(record["timestamp"])
        match kind:
            case "turn_context":
                self.facts.model = text_or_none(payload.get("model")) or self.facts.model
                return []
            case "compacted":
                return _said(None, record, "notice", "Context compacted")
            case "event_msg":
                return self._read_event(payload, record, at)
            case "response_item":
                return self._read_model_item(payload, record, at)
        raise UnknownRecord

    def _find_base(self, path: Path) -> None:
        self.is_rewound = bool(_REWOUND.search(path.name))
        base = header(path).get("history_base")
        match base:
            case {"thread_id": str(thread), "end_byte_offset": int(end)}:
                self.base = Linked(thread, Rollout(depth=self.depth + 1, end=end))

    def _read_header(self, payload: dict[str, Any]) -> None:
        if self.facts.native_id is None:  # an older fork goes on to repeat its parent's header
            self.facts.native_id, self.facts.cwd = text_or_none(payload["id"]), text_or_none(payload["cwd"])
            self.facts.branch = text_or_none((payload.get("git") or {}).get("branch"))
            self.paginated = payload.get("history_mode") == "paginated"
            self.first_ordinal = int(payload.get("subagent_history_start_ordinal") or 0)

    def _read_event(self, event: dict[str, Any], record: dict[str, Any], at: float) -> list[Item]:
        match event["type"]:
            case "item_completed":
                return self._read_item(event["item"], record, at)
            case "user_message":
                return _said(_receipt(event), record, "user", event["message"])
            case "token_count" if event.get("info"):
                total = event["info"]["total_token_usage"]
                cached = int(total.get("cached_input_tokens") or 0)
                self.facts.usage = Usage(
                    int(total["input_tokens"]) - cached, int(total["output_tokens"]), cached
                )
            case "thread_name_updated":
                self.facts.title = text_or_none(event["thread_name"]) or ""
            case "error":
                return _failed(record, event["message"])
            case "task_complete" | "turn_aborted":
                self.ended_turn = text_or_none(event.get("turn_id"))
                ended = self.calls.end_turn("interrupted" if event["type"] == "turn_aborted" else "completed")
                return ended + _failed(record, (event.get("error") or {}).get("message", ""))
        return []

    def _read_item(self, item: dict[str, Any], record: dict[str, Any], at: float) -> list[Item]:
        match item["type"]:
            case "UserMessage":
                images = ["[Image]" for part in item["content"] if part["type"].endswith("image")]
                text = tools.text_of([*item["content"], *images])
                return _said(_receipt(item) or item["id"], record, "user", text)
            case "AgentMessage":
                return _said(item["id"], record, "assistant", tools.text_of(item["content"]))
            case "Plan":
                return _said(item["id"], record, "assistant", item["text"])
            case "Reasoning":
                text = "\n\n".join(item.get("summary_text") or item.get("raw_content") or [])
                return _said(item["id"], record, "thinking", text)
            case "CommandExecution" | "FileChange" | "McpToolCall":
                return self.calls.run(item, at)
            case "Extension" | "WebSearch" if "query" in item:
                return self.calls.run(item, at)
            case "CollabAgentToolCall" if item["tool"] == "spawn_agent":
                for thread in item["receiver_thread_ids"]:
                    self._spawned(thread, item["id"])
            case "SubAgentActivity":
                self._spawned(item["agent_thread_id"], item["id"])
        return []

    def _read_model_item(self, item: dict[str, Any], record: dict[str, Any], at: float) -> list[Item]:
        match kind := item["type"]:
            case "message" | "reasoning" | "web_search_call" if self.paginated:
                pass
            case "message":  # what has the user's role here includes all that Codex injects
                text = _PLAN.sub("", tools.text_of(item["content"])) if item["role"] == "assistant" else ""
                return _said(item.get("id"), record, "assistant", text)
            case "reasoning":
                text = "\n\n".join(map(tools.text_of, item.get("summary") or item.get("content") or []))
                return _said(item.get("id"), record, "thinking", text)
            case "function_call" | "custom_tool_call" | "tool_search_call" | "local_shell_call":
                name = item.get("name") or kind.removesuffix("_call")
                if (item.get("namespace") or "").startswith("mcp__"):
                    name = f"{item['namespace'].removesuffix('__')}__{name}"
                arguments = item.get("arguments") or item.get("input") or item.get("action")
                return self.calls.begin(item["call_id"], at, tools.called(name, arguments))
            case "function_call_output" | "custom_tool_call_output" | "tool_search_output":
                call, result = item["call_id"], tools.text_of(item.get("output"))
                if (asked := self.calls.open.get(call)) and asked.tool and asked.tool.name == "spawn_agent":
                    self._spawned((wire.foreign_object(result) or {}).get("agent_id"), call)
                return self.calls.finish(call, at, result, run_follows=self.paginated)
            case "web_search_call" | "image_generation_call":
                tool = replace(
                    tools.called(kind.removesuffix("_call"), item.get("action")), status="completed"
                )
                return [Item(item.get("id") or _digest(record), at, "tool", tool=tool)]
            case _ if kind not in _BOOKKEEPING:
                raise UnknownRecord
        return []

    def _spawned(self, thread: object, call: str) -> None:
        # Ids sort by time. An older thread is named only in context that was copied from a parent.
        if isinstance(thread, str) and thread > (self.facts.native_id or "") and thread not in self.subagents:
            reader = Rollout(depth=self.depth + 1, is_subagent=True)
            spawner = f"{self.facts.native_id}:{call}" if self.is_subagent else call
            self.subagents[thread] = Linked(thread, reader, str(spawner))


def _said(item_id: str | None, record: dict[str, Any], kind: ItemKind, text: str) -> list[Item]:
    at = seconds(record["timestamp"])
    text = _IDE_CONTEXT.sub("", text) if kind == "user" else text
    return [Item(item_id or _digest(record), at, kind, text)] if text.strip() else []


def _failed(record: dict[str, Any], text: str) -> list[Item]:
    return [replace(item, is_error=True) for item in _said(None, record, "notice", text)]


def _digest(record: dict[str, Any]) -> str:
    """An id for a record without one. Its offset would change with the file's line ends."""
    return hashlib.sha256(wire.encode(record)).hexdigest()[:24]


def _receipt(message: dict[str, Any]) -> str | None:
    client_id = message.get("client_id") or ""
    return client_id if client_id.startswith(receipts.MARK) else None
