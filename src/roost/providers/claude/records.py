"""One Claude Code transcript file's records, as items."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from roost.model.item import Item
from roost.model.session import Failure, Usage
from roost.providers.claude import tools
from roost.providers.driving.keyboard import as_text
from roost.providers.transcript import Reader, UnknownRecord, checked, seconds, text_or_none

_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}  # weakest first
_BOOKKEEPING = (
    *("api-request", "file-history", "queue-operation", "progress", "mode", "permission-mode", "last-prompt"),
    *("agent-", "atis-", "cost-state", "tools-used", "call-started", "worktree-state", "relocated", "tag"),
    *("frame-link", "pr-link", "started", "result", "bridge-session", "content-replacement", "attribution"),
)
_NOTICES = ("compact_boundary", "informational", "away_summary", "model_refusal_fallback")
_FAILURES: dict[str, Literal["usage_limit", "login"]] = {
    "rate_limit": "usage_limit",
    "billing_error": "usage_limit",
    "authentication_failed": "login",
}


@dataclass
class FileReader(Reader):
    parent: str | None = None
    """For a subagent's file, the call that started it."""
    open_calls: dict[str, Item] = field(default_factory=dict)
    started_calls: list[str] = field(default_factory=list)
    """Open calls that are past their approval."""
    ended_at: float | None = None
    """When the last turn ended; None while one is open."""
    left_agents_at: float | None = None
    """When one last ended with subagents still at work. Their results begin another."""
    failure: Failure | None = None
    interrupted: bool = False
    at: float = 0.0
    title_rank: int = 0
    counted: tuple[str, Usage] | None = None

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return record.get("type") in ("user", "assistant") and {"uuid", "message"} <= record.keys()

    @property
    def rests_since(self) -> float | None:
        return None if self.ended_at == self.left_agents_at else self.ended_at

    @property
    def outcome(self) -> str:
        """How the last turn ended, in the words of OSC 7501."""
        return "error" if self.failure else "idle" if self.interrupted or self.ended_at is None else "done"

    def read(self, record: dict[str, Any]) -> Iterable[Item]:
        kind = record["type"]
        self._note_facts(record)
        if kind == "assistant":
            return self._assistant(record)
        if kind == "user":
            return self._user(record)
        if kind == "system":
            return self._system(record)
        if kind == "attachment":
            attachment = record["attachment"]  # a message taken in mid-turn has no user record
            is_message = attachment["type"] == "queued_command"
            return self._said(record, attachment, attachment["prompt"]) if is_message else ()
        if kind == "call-started" and record["toolUseId"] in self.open_calls:
            self.started_calls.append(record["toolUseId"])
        elif kind not in _TITLES and not kind.startswith(_BOOKKEEPING):
            raise UnknownRecord(kind)
        return ()

    def _note_facts(self, record: dict[str, Any]) -> None:
        facts = self.facts
        with suppress(KeyError, TypeError, ValueError):  # without a time it has that of the record before
            self.at = seconds(record["timestamp"])
        facts.native_id = facts.native_id or text_or_none(record.get("sessionId"))
        facts.cwd = facts.cwd or text_or_none(record.get("cwd"))
        facts.branch = text_or_none(record.get("gitBranch")) or facts.branch
        if record["type"] in _TITLES and (rank := list(_TITLES).index(record["type"])) >= self.title_rank:
            facts.title, self.title_rank = record[_TITLES[record["type"]]].strip(), rank

    def _item(self, record: dict[str, Any], kind: Any, text: str, index: int = 0, **fields: Any) -> Item:
        key = record.get("uuid") or hashlib.sha256(repr(record).encode()).hexdigest()[:32]
        return Item(f"{key}:{index}" if index else key, self.at, kind, text, parent=self.parent, **fields)

    def _assistant(self, record: dict[str, Any]) -> Iterator[Item]:
        message = record["message"]
        if record.get("isApiErrorMessage"):
            text = tools.text_of(message["content"])
            self.failure, self.ended_at = (
                Failure(text, _FAILURES.get(str(record.get("error")), "other")),
                self.at,
            )
            yield self._item(record, "notice", text, is_error=True)
            return
        if message.get("model") == "<synthetic>":
            return
        self.facts.model = text_or_none(message.get("model")) or self.facts.model
        self.ended_at = self.at if message.get("stop_reason") == "end_turn" else None
        self._count(message)
        for index, block in enumerate(message["content"]):
            if block["type"] == "text" and block["text"].strip():
                yield self._item(record, "assistant", block["text"], index)
            elif block["type"] == "thinking" and block["thinking"].strip():
                yield self._item(record, "thinking", block["thinking"], index)
            elif block["type"] == "tool_use":
                call = self._item(
                    record, "tool", "", index, tool=tools.describe(block["name"], block["input"])
                )
                call.id = text_or_none(block.get("id")) or call.id
                self.on_call(checked(call))
                yield call

    def on_call(self, call: Item) -> None:
        self.open_calls[call.id] = call

    def _count(self, message: dict[str, Any]) -> None:
        """Each block's record repeats its message's usage; the last has the final figures."""
        if not (usage := message.get("usage")):
            return
        fresh = int(usage.get("input_tokens") or 0) + int(usage.get("cache_creation_input_tokens") or 0)
        new = Usage(
            fresh, int(usage.get("output_tokens") or 0), int(usage.get("cache_read_input_tokens") or 0)
        )
        old = self.counted[1] if self.counted and self.counted[0] == message.get("id") else Usage()
        total = self.facts.usage or Usage()
        self.facts.usage = Usage(
            **{key: vars(total)[key] + vars(new)[key] - vars(old)[key] for key in vars(new)}
        )
        self.counted = (str(message.get("id")), new)

    def _user(self, record: dict[str, Any]) -> Iterator[Item]:
        content = record["message"]["content"]
        results = [block for block in content if isinstance(block, dict) and block["type"] == "tool_result"]
        for block in results:
            if call := self._close(block.get("tool_use_id")):
                items = tools.finished(call, block, record, self.at)
                if items[0].tool and items[0].tool.status == "running":
                    self.open_calls[call.id] = checked(items[0])
                yield from items
        if not results and not record.get("isCompactSummary"):
            yield from self._said(record, record, content)

    def _close(self, call_id: str | None) -> Item | None:
        self.started_calls = [started for started in self.started_calls if started != call_id]
        return self.open_calls.pop(call_id or "", None)

    def _said(self, record: dict[str, Any], about: dict[str, Any], content: Any) -> Iterator[Item]:
        """Claude Code files much under the user's role that no user said."""
        text = tools.text_of(content)
        if text.startswith("<task-notification>"):
            self.ended_at = None
            yield from self._task_ended(record, text)
        elif about.get("isMeta") or self.parent or not content:
            return
        elif text.startswith("[Request interrupted by user"):
            self.ended_at, self.interrupted = self.at, True
            yield self._item(record, "notice", "Interrupted")
        elif text.startswith(("<command-", "<local-command-", "<bash-")):
            yield from self._command(record, text)
        elif text or (isinstance(content, list) and any(block["type"] == "image" for block in content)):
            self.ended_at, self.failure, self.interrupted = None, None, False
            yield self._item(record, "user", text or "[Image]")

    def _task_ended(self, record: dict[str, Any], text: str) -> Iterator[Item]:
        call = self._close(_inside(text, "tool-use-id"))
        if call and call.tool:
            completed = _inside(text, "status") == "completed"
            tool = replace(call.tool, status="completed" if completed else "failed")
            yield replace(call, tool=tool, text=_inside(text, "result"))
        if summary := _inside(text, "summary"):
            yield self._item(record, "notice", summary)

    def _command(self, record: dict[str, Any], text: str) -> Iterator[Item]:
        if name := _inside(text, "command-name"):
            yield self._item(record, "user", f"/{name.lstrip('/')} {_inside(text, 'command-args')}".strip())
        elif command := _inside(text, "bash-input"):
            yield self._item(record, "user", f"!{command}")
        elif output := f"{_inside(text, 'bash-stdout')}\n{_inside(text, 'bash-stderr')}".strip():
            yield self._item(record, "terminal", as_text(output))
        elif "<local-command-std" in text:
            self.ended_at = self.at
            if output := _inside(text, "local-command-stdout") or _inside(text, "local-command-stderr"):
                yield self._item(record, "notice", as_text(output))

    def _system(self, record: dict[str, Any]) -> Iterator[Item]:
        subtype, content = record.get("subtype"), record.get("content")
        if subtype == "turn_duration":
            self.ended_at = self.at
            self.left_agents_at = self.at if record.get("pendingBackgroundAgentCount") else None
        elif subtype == "local_command":
            yield from self._command(record, content or "")
        elif subtype in _NOTICES and content:
            yield self._item(record, "notice", as_text(content))


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
