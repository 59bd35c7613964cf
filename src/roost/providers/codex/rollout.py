"""Reads a rollout, the file in which Codex records a thread.

A paginated rollout has an `item_completed` event for each thing said. An older one, which Codex also
continues in its own format, has only the model's raw items. Both carry the ids that the server streams
under. Subagents write files of their own, and a fork's file names the part of its parent's that it
starts with, as does the file in which a rewound thread goes on. One reader follows them all.
"""

import hashlib
import re
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.item import Item, ItemKind
from roost.model.session import Context, Failure
from roost.providers.codex import files, tools
from roost.providers.codex.calls import Calls
from roost.providers.codex.tokens import Meter
from roost.providers.driving import receipts
from roost.providers.fields import number_in, object_in, objects_in, text_in, text_or_none
from roost.providers.transcript import Facts, Reader, UnknownRecord

IMAGE = "[Image]"

_BOOKKEEPING = {
    *("world_state", "token_usage_record", "retained_context", "inter_agent_communication_metadata"),
    *("inter_agent_communication", "ghost_snapshot", "compaction", "agent_message"),
}
_PLAN = re.compile(r"<proposed_plan>.*</proposed_plan>", re.S)  # recorded again as an item
_IDE_CONTEXT = re.compile(r"\A\s*# .*?\n## My request for Codex:\s*", re.S)  # the extension adds it
_REWOUND = "Rewound to an earlier message"
_RUNS = ("CommandExecution", "FileChange", "McpToolCall")
_MAX_DEPTH = 64
_STEP_RECORDS = 100
_KEPT_PROMPTS = 200


@dataclass
class Linked:
    """The rollout of a subagent, or the one that a fork or a rewind starts with."""

    thread: str
    reader: "Rollout"
    call: str = ""
    path: str | None = None

    def advance(self, beside: Path, into: Facts, *, inherited: bool = False) -> tuple[list[Item], bool]:
        """The next items of this rollout.

        Its responses go `into` the facts of the reader that links to it.
        """
        if self.path is None and self.reader.depth < _MAX_DEPTH:
            self.path = str(files.locate(self.thread, beside) or "") or None
        items, more = self.reader.read_on(Path(self.path)) if self.path else ([], False)
        taken = self.reader.facts.take_responses()
        into.responses += (replace(each, inherited=inherited or each.inherited) for each in taken)
        return [self._grouped(item) if self.call and not item.parent else item for item in items], more

    def _grouped(self, item: Item) -> Item:
        call = item.call and f"{self.thread}:{item.call}"
        return replace(item, id=f"{self.thread}:{item.id}", call=call, parent=self.call)


@dataclass
class Rollout(Reader):
    """Turns a thread's records into items, with those of the rollouts that it links to."""

    given = ("depth", "end", "is_subagent")

    paginated: bool = False
    ended_turn: str | None = None
    calls: Calls = field(default_factory=Calls)
    subagents: dict[str, Linked] = field(default_factory=dict)
    base: Linked | None = None
    aside: list[Linked] | None = None
    """Files that are still to be read for their tokens alone: those of dropped turns, and of reviews."""
    meter: Meter = field(default_factory=Meter)
    depth: int = 0
    end: int | None = None
    """Where the part that a fork inherits ends."""
    is_subagent: bool = False
    first_ordinal: int = 0
    """What a subagent has before this is a copy of its parent's context."""
    prompts: list[str] = field(default_factory=list)
    """The latest user items of an older rollout, which tells a rewind as a number of turns."""
    plan: str = ""
    """The item of the last plan that was proposed."""
    review: str = ""
    """The turn of the review that is running."""
    spent_until: float | None = None
    """When the windows of the user's plan that are used up have all begun anew."""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return record.get("type") == "session_meta" and isinstance(record.get("payload"), dict)

    def descendants(self) -> dict[str, str]:
        """The item that spawned each subagent, by thread."""
        found = {thread: linked.call for thread, linked in self.subagents.items()}
        for linked in self.subagents.values():
            found |= linked.reader.descendants()
        return found

    def reads_other_files(self) -> bool:
        return True

    def advance(self, path: Path) -> tuple[list[Item], bool]:
        self._path = path
        if self.offset == 0 and self.base is None and not self.is_subagent:
            match files.header(path).get("history_base"):
                case {"thread_id": str(file_id), "end_byte_offset": int(end)}:
                    self.base = Linked(file_id, Rollout(depth=self.depth + 1, end=end))
        if self._count_aside(path):
            return [], True
        base = self.base if self.offset == 0 else None
        items, more = base.advance(path, self.facts, inherited=True) if base else ([], False)
        if base:
            self.facts.todos, self.facts.context = base.reader.facts.todos, base.reader.facts.context
        if not more:
            own, more = self._advance_own(path)
            items += own
        for linked in self.subagents.values():
            if not more:
                theirs, more = linked.advance(path, self.facts)
                items += theirs
        return items, more or bool(self.aside)

    def read(self, record: dict[str, Any]) -> list[Item]:
        kind, payload = record["type"], record["payload"]
        if self.offset > (self.end or self.offset):
            return []
        self.note_time(record.get("timestamp"))
        is_copy = isinstance(ordinal := record.get("ordinal"), int) and 0 <= ordinal < self.first_ordinal
        if not is_copy:
            self.meter.read(self, kind, object_in(payload))
        if kind == "session_meta":
            return self._read_header(payload, record)
        if is_copy or kind in _BOOKKEEPING:
            return []
        match kind:
            case "turn_context":
                self.facts.model = text_in(payload.get("model")) or self.facts.model
                return []
            case "compacted":
                return self._said(record, "notice", "Context compacted")
            case "event_msg":
                return self._read_event(payload, record)
            case "response_item":
                return self._read_model_item(payload, record)
        raise UnknownRecord

    def _count_aside(self, path: Path) -> bool:
        """Count the tokens in a rewound thread's earlier files. Says whether more is waiting."""
        if self.aside is None:
            thread, rewind = ids = files.ids(path)
            own = files.rollouts(files.home_of(path), thread) if rewind and not self.depth else []
            earlier = (each for each in own if files.ids(each) < ids)
            self.aside = [Linked(thread, Rollout(depth=1), path=str(each)) for each in earlier]
        while self.aside and not self.aside[-1].advance(path, self.facts)[1]:
            self.aside.pop()
        return bool(self.aside)

    def _advance_own(self, path: Path) -> tuple[list[Item], bool]:
        if self.end is not None and self.offset >= self.end:
            return [], False
        if path.suffix != ".zst":
            return super().advance(path) if path.stat().st_size != self.offset else ([], False)
        # It can only be read forwards, so it stays open from one step to the next.
        unread = vars(self).setdefault("_unread", files.unpacked(path, self.offset))
        items, start = [], self.offset
        for record, self.offset in islice(unread, _STEP_RECORDS):
            items += self.read_or_skip(record)
        return items, self.offset > start

    def _read_header(self, payload: dict[str, Any], record: dict[str, Any]) -> list[Item]:
        if self.facts.native_id:  # an older fork goes on to repeat its parent's header
            return []
        self.facts.native_id, self.facts.cwd = text_or_none(payload["id"]), text_or_none(payload.get("cwd"))
        self.facts.branch = text_or_none(object_in(payload.get("git")).get("branch"))
        self.paginated = payload.get("history_mode") == "paginated"
        self.first_ordinal = number_in(payload.get("subagent_history_start_ordinal"))
        is_rewound = "_path" in vars(self) and files.ids(self._path)[1]
        return self._said(record, "notice", _REWOUND, undoes=self._first_left_out()) if is_rewound else []

    def _first_left_out(self) -> str | None:
        """The first item that a rewound thread has dropped: the one after its base, or its very first."""
        scout, path = Rollout(depth=self.depth + 1), self.base and self.base.path and Path(self.base.path)
        if self.base:
            scout.offset, scout.paginated = self.base.reader.end or 0, True
        elif scout.depth < _MAX_DEPTH:
            own = files.rollouts(files.home_of(self._path), files.ids(self._path)[0])
            path = next((each for each in reversed(own) if files.ids(each) < files.ids(self._path)), None)
        more = True
        while path and more:
            items, more = scout.read_on(path)
            if said := [item.id for item in items if item.text != _REWOUND]:  # an earlier rewind still holds
                return said[0]
        return None

    def _read_event(self, event: dict[str, Any], record: dict[str, Any]) -> list[Item]:
        match event["type"]:
            case "item_completed":
                return self._read_item(event["item"], record)
            case "token_count":
                self._read_meters(object_in(event.get("info")), object_in(event.get("rate_limits")))
            case "user_message":
                said = self._said(record, "user", event["message"], _receipt(event))
                self.prompts = [*self.prompts, *(item.id for item in said)][-_KEPT_PROMPTS:]
                return said
            case "thread_rolled_back" if turns := number_in(event.get("num_turns")):
                self.prompts, dropped = self.prompts[:-turns], self.prompts[-turns:]
                return self._said(record, "notice", _REWOUND, undoes=next(iter(dropped), None))
            case "thread_name_updated":
                self.facts.title = text_in(event.get("thread_name"))
            case "error":
                return self._said(record, "notice", event["message"], is_error=True)
            case "task_started":  # the turn before has no end if its process was killed
                self.facts.ending = None
                self.review = self.review if event.get("root_turn_id") == self.review else ""
                return self.calls.end_turn()
            case "turn_aborted":
                self.ended_turn, self.facts.ending = text_in(event.get("turn_id")), "interrupted"
                return self.calls.end_turn() + self._said(record, "notice", "Interrupted")
            case "task_complete":
                error = text_in(object_in(event.get("error")).get("message"))
                self.ended_turn = text_in(event.get("turn_id"))
                self.facts.ending = Failure(error) if error else "completed"
                return self.calls.end_turn() + self._said(record, "notice", error, is_error=True)
        return []

    def _read_meters(self, tokens: dict[str, Any], plan: dict[str, Any]) -> None:
        if used := number_in(object_in(tokens.get("last_token_usage")).get("total_tokens")):
            self.facts.context = Context(used, number_in(tokens.get("model_context_window")) or None)
        self.spent_until = None
        for window in map(object_in, (plan.get("primary"), plan.get("secondary"))):
            if number_in(window.get("used_percent")) >= 100:
                end = number_in(window.get("resets_at"))
                self.spent_until = end if end > (self.spent_until or self.at) else self.spent_until

    def _read_item(self, item: dict[str, Any], record: dict[str, Any]) -> list[Item]:
        match item["type"]:
            case "EnteredReviewMode":
                self.review, subject = text_in(record["payload"].get("turn_id")), item["user_facing_hint"]
                return self._said(record, "notice", f"Code review started: {subject}", item.get("id"))
            case "ExitedReviewMode" if "_path" in vars(self) and self.aside is not None:
                if inner := files.review_between(self.review, item["id"], self._path):
                    self.aside.append(Linked("", Rollout(depth=1), path=str(inner)))
            case "UserMessage" if self.review:
                pass  # what Codex tells its reviewer
            case "UserMessage":
                parts = objects_in(item["content"])
                images = [IMAGE for part in parts if text_in(part.get("type")).endswith("image")]
                text = tools.text_of(parts)
                if _receipt(item) and text.startswith("$") and parts[-1].get("type") == "skill":
                    text = f"/{text[1:]}"  # as it was typed in the chat
                return self._said(record, "user", [text, *images], _receipt(item) or item.get("id"))
            case "AgentMessage" | "Plan":
                self.plan = text_in(item.get("id")) if item["type"] == "Plan" else self.plan
                return self._said(record, "assistant", item.get("content") or item["text"], item.get("id"))
            case "Reasoning":
                text = tools.text_of(item.get("summary_text") or item.get("raw_content"), "\n\n")
                return self._said(record, "thinking", text, item.get("id"))
            case kind if kind in _RUNS or (kind in ("Extension", "WebSearch") and "query" in item):
                return self.calls.run(item, self.at)
            case "CollabAgentToolCall" if item["tool"] == "spawn_agent":
                for thread in item["receiver_thread_ids"]:
                    self._spawned(thread, item["id"])
            case "SubAgentActivity":
                self._spawned(item["agent_thread_id"], item["id"])
        return []

    def _read_model_item(self, item: dict[str, Any], record: dict[str, Any]) -> list[Item]:
        match kind := item["type"]:
            case "message" | "reasoning" | "web_search_call" if self.paginated:
                pass
            case "message":  # what has the user's role here includes all that Codex injects
                text = _PLAN.sub("", tools.text_of(item["content"])) if item["role"] == "assistant" else ""
                return self._said(record, "assistant", text, item.get("id"))
            case "reasoning":
                text = tools.text_of(item.get("summary") or item.get("content"), "\n\n")
                return self._said(record, "thinking", text, item.get("id"))
            case "function_call" | "custom_tool_call" | "tool_search_call" | "local_shell_call":
                name = text_in(item.get("name")) or kind.removesuffix("_call")
                if text_in(item.get("namespace")).startswith("mcp__"):
                    name = f"{item['namespace'].removesuffix('__')}__{name}"
                arguments = item.get("arguments") or item.get("input") or item.get("action")
                return self.calls.begin(item["call_id"], self.at, tools.called(name, arguments))
            case "function_call_output" | "custom_tool_call_output" | "tool_search_output":
                call, result = item["call_id"], tools.text_of(item.get("output"))
                tool = asked.tool if (asked := self.calls.open.get(call)) else None
                if tool and tool.name == "spawn_agent":
                    self._spawned((wire.foreign_object(result) or {}).get("agent_id"), call)
                elif tool and tool.name == "update_plan" and result == "Plan updated":
                    self.facts.todos = tools.todos(tool.input)
                return self.calls.finish(call, self.at, result, run_follows=self.paginated)
            case "web_search_call" | "image_generation_call":
                tool = tools.called(kind.removesuffix("_call"), item.get("action"))
                tool.status = "completed"
                return [Item(text_in(item.get("id")) or _digest(record), self.at, "tool", tool=tool)]
            case _ if kind not in _BOOKKEEPING:
                raise UnknownRecord
        return []

    def _spawned(self, thread: object, call: str) -> None:
        # Ids sort by time. An older thread is named only in context that was copied from a parent.
        if isinstance(thread, str) and thread > (self.facts.native_id or "") and thread not in self.subagents:
            reader = Rollout(depth=self.depth + 1, is_subagent=True)
            spawner = f"{self.facts.native_id}:{call}" if self.is_subagent else call
            self.subagents[thread] = Linked(thread, reader, str(spawner))

    def _said(
        self, record: dict[str, Any], kind: ItemKind, content: object, item_id: object = None, **marks: Any
    ) -> list[Item]:
        text = _IDE_CONTEXT.sub("", tools.text_of(content)) if kind == "user" else tools.text_of(content)
        if not text.strip():
            return []
        return [Item(text_in(item_id) or _digest(record), self.at, kind, text, **marks)]


def _digest(record: dict[str, Any]) -> str:
    """An id for a record without one. Its offset would change with the file's line ends."""
    return hashlib.sha256(wire.encode(record)).hexdigest()[:24]


def _receipt(message: dict[str, Any]) -> str | None:
    client_id = text_in(message.get("client_id"))
    return client_id if client_id.startswith(receipts.MARK) else None
