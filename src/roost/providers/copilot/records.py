"""A Copilot CLI transcript: events with a `type` and `data`, of which few belong to the chat.

A rewind leaves no trace of what it took back: the file is written anew without it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from roost.model.item import Item, cut_off
from roost.model.session import Context
from roost.model.usage import Tokens
from roost.providers import fields
from roost.providers.fields import number_in, object_in, objects_in, text_in
from roost.providers.transcript import Reader, checked

_SHELL_END = re.compile(r"\n?<(?:shellId: \S+ completed|exited) with exit code (\d+)>\s*$")


@dataclass
class CopilotReader(Reader):
    """Turns Copilot CLI's events into items."""

    open_calls: dict[str, Item] = field(default_factory=dict)
    subagents: dict[str, str] = field(default_factory=dict)
    """The call that began each, by its id."""
    prompts: list[str] = field(default_factory=list)
    earlier_prompts: list[str] = field(default_factory=list)
    """Those that the file had before it was written anew, until its first record after `earlier_at`."""
    earlier_at: float = 0.0

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return record.get("type") == "session.start" and "sessionId" in object_in(record.get("data"))

    def restart(self) -> None:
        earlier = (self.earlier_prompts, self.earlier_at) if self.earlier_prompts else (self.prompts, self.at)
        super().restart()
        self.earlier_prompts, self.earlier_at = earlier

    def read(self, record: dict[str, Any]) -> Iterator[Item]:
        kind, data = text_in(record["type"]), {**record["data"]}
        item = checked(Item(record["id"], self.note_time(record.get("timestamp")), "notice"))
        if self.earlier_prompts and item.at > self.earlier_at:
            dropped, self.earlier_prompts = self.earlier_prompts[len(self.prompts) :], []
            if dropped:
                yield replace(
                    item, id=f"{item.id}:back", text="Rewound to an earlier message", undoes=dropped[0]
                )
        if agent := text_in(record.get("agentId")):
            if kind == "subagent.started" and (call := self.open_calls.get(data["toolCallId"])):
                self.subagents[agent] = call.id
            item.parent = self.subagents.get(agent, agent)
        if kind == "session.usage_record":
            self._count(item, data["usage"])
        elif kind == "assistant.message":
            yield from self._response(item, data)
        elif kind in ("tool.execution_complete", "permission.completed"):
            yield from self._result(item, data)
        elif item.parent is None:
            yield from self._own(item, kind, data)

    def _own(self, item: Item, kind: str, data: dict[str, Any]) -> Iterator[Item]:
        """The items of the events that count only where they are no subagent's."""
        facts, context = self.facts, object_in(data.get("context"))
        if kind == "session.start":
            facts.native_id = facts.native_id or text_in(data.get("sessionId")) or None
            facts.cwd, facts.branch = (text_in(context.get(key)) or None for key in ("cwd", "branch"))
        elif kind == "user.message":
            facts.ending = None
            is_injected = text_in(data.get("source")) not in ("", "user") or data.get(
                "isAutopilotContinuation"
            )
            if not is_injected:
                yield checked(replace(item, kind="user", text=data["content"]))
                self.prompts.append(item.id)
        elif kind == "abort":
            yield from map(cut_off, self.open_calls.values())
            self.open_calls, facts.ending = {}, "interrupted"
            yield replace(item, text="Interrupted")
        elif kind == "session.error":
            facts.ending = fields.failure_in(text := text_in(data.get("message")))
            yield replace(item, text=text, is_error=True)
        elif kind == "session.compaction_complete" and data.get("success"):
            yield replace(item, text="The conversation was compacted")

    def _response(self, item: Item, data: dict[str, Any]) -> Iterator[Item]:
        if (thoughts := text_in(data.get("reasoningText"))).strip():
            yield replace(item, id=f"{item.id}:thinking", kind="thinking", text=thoughts)
        if (text := text_in(data.get("content"))).strip():
            yield replace(item, kind="assistant", text=text)
        for call in (calls := objects_in(data.get("toolRequests"))):
            tool, call_id = (
                fields.tool_call(call.get("name"), call.get("arguments")),
                text_in(call.get("toolCallId")),
            )
            self.open_calls[call_id] = replace(item, id=f"{item.id}:{call_id}", kind="tool", tool=tool)
            yield self.open_calls[call_id]
        if item.parent is None:
            self.facts.model = text_in(data.get("model")) or self.facts.model
            self.facts.ending = None if calls else "completed"

    def _result(self, item: Item, data: dict[str, Any]) -> Iterator[Item]:
        """The items for the result of a call, or for the denial of the request to allow it."""
        result, error = object_in(data.get("result")), object_in(data.get("error"))
        is_denied = text_in(result.get("kind")).startswith("denied")
        if not ("success" in data or is_denied):
            return
        call = self.open_calls.pop(text_in(data.get("toolCallId")), None)
        if call is None or call.tool is None:
            return
        tool = replace(
            call.tool, status="denied" if is_denied else "completed" if data["success"] else "failed"
        )
        text, details = (
            text_in(result.get("content") or error.get("message")),
            text_in(result.get("detailedContent")),
        )
        if data.get("fileEdits") and "--- " in details:
            tool.diff = details[details.find("--- ") :].rstrip("\n")
        if end := _SHELL_END.search(text):
            tool.status = tool.status if end[1] == "0" else "failed"
        yield replace(call, tool=tool, text="" if end else text)
        yield from fields.output_of(call, item.at, text[: end.start()] if end else "")

    def _count(self, item: Item, usage: dict[str, Any]) -> None:
        """Count a response's tokens. Its input has the cached ones in it, and its output the reasoning."""
        given, said, read, written = (
            number_in(usage.get(f"{key}Tokens")) for key in ("input", "output", "cacheRead", "cacheWrite")
        )
        source = object_in(usage.get("accounting")).get("sourceSessionId")
        tokens, is_copy = (
            Tokens(max(given - read - written, 0), said, read, written),
            source not in (None, self.facts.native_id),
        )
        self.count_tokens(item.id, text_in(usage.get("model")) or None, tokens, inherited=is_copy)
        if item.parent is None and given:
            self.facts.context = Context(given, number_in(usage.get("maxPromptTokens")) or None)
