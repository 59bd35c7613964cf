"""One Claude Code transcript file's records, as items. The records are a tree, in which a rewind branches."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

from roost.model.item import Item, cut_off
from roost.model.session import Context, Failure
from roost.model.usage import Tokens
from roost.providers.claude import tools
from roost.providers.driving.keyboard import as_text
from roost.providers.fields import number_in, object_in, objects_in, text_in, text_or_none
from roost.providers.transcript import Reader, UnknownRecord

REFUSED = "UserPromptSubmit operation blocked by hook:"
REFUSED_PROMPT = "\n\nOriginal prompt:"

_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}  # weakest first
_BOOKKEEPING = (
    *("api-request", "file-history", "queue-operation", "progress", "mode", "permission-mode", "last-prompt"),
    *("agent-", "atis-", "cost-state", "tools-used", "call-started", "worktree-state", "relocated", "tag"),
    *("frame-link", "pr-link", "started", "result", "bridge-session", "content-replacement", "attribution"),
    "declined-call",
)
_NOTICES = ("compact_boundary", "informational", "away_summary", "model_refusal_fallback")
_TOKENS = ("input_tokens", "cache_creation_input_tokens", "output_tokens", "cache_read_input_tokens")
_FAILURES: dict[str, Literal["usage_limit", "login", "server"]] = {
    "rate_limit": "usage_limit",
    "billing_error": "usage_limit",
    "authentication_failed": "login",
    "server_error": "server",
    "overloaded": "server",
}
_TASK_ENDINGS = {"completed": "completed", "failed": "failed", "killed": "stopped", "stopped": "stopped"}
_REMEMBERED_ENDINGS = 50


@dataclass
class FileReader(Reader):
    """Turns the records of one file, a conversation's or a subagent's, into items."""

    id_key: ClassVar[str] = "uuid"
    given = ("parent", "window")

    parent: str | None = None
    """For a subagent's file, the call that started it."""
    window: int | None = None
    """The size of the model's context window, which only a running Claude tells."""
    open_calls: dict[str, Item] = field(default_factory=dict)
    started_calls: list[str] = field(default_factory=list)
    """Open calls that are past their approval."""
    shells: dict[str, str] = field(default_factory=dict)
    """The commands that run in the background, by task."""
    endings: dict[str, str] = field(default_factory=dict)
    """The state in which each of the latest commands and subagents ended, by task."""
    ended_at: float | None = None
    """When the last turn ended; None while one is open."""
    left_agents_at: float | None = None
    """When one last ended with subagents still at work. Their results begin another."""
    refused_at: float = 0.0
    """When a hook last blocked a prompt."""
    title_rank: int = 0
    leaf: str | None = None
    """The record that the next one is a child of, unless Claude goes back."""
    undoes: str | None = None
    """For the next prompt, once it has."""
    first_prompt: str | None = None
    last_prompt: str = ""
    counted: str = ""
    """The last response, with its tokens, which the record of each of its blocks repeats."""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        # Qwen Code's records have the same frame, around a message of `parts`.
        is_said = record.get("type") in ("user", "assistant") and {"uuid", "message"} <= record.keys()
        return is_said and "parts" not in object_in(record["message"])

    @property
    def rests_since(self) -> float | None:
        return None if self.ended_at == self.left_agents_at else self.ended_at

    def read(self, record: dict[str, Any]) -> Iterable[Item]:
        kind = record["type"]
        self._note_facts(record)
        if "uuid" in record and not (self.parent or record.get("isSidechain") is True):
            self._note_branch(record)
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
        facts, kind = self.facts, record["type"]
        self.note_time(record.get("timestamp"))
        facts.native_id = facts.native_id or text_or_none(record.get("sessionId"))
        facts.cwd = facts.cwd or text_or_none(record.get("cwd"))
        facts.branch = text_or_none(record.get("gitBranch")) or facts.branch
        title = kind in _TITLES and text_in(record.get(_TITLES[kind])).strip()
        if title and (rank := list(_TITLES).index(kind)) >= self.title_rank:
            facts.title, self.title_rank = title, rank

    def _note_branch(self, record: dict[str, Any]) -> None:
        """Note what a record undoes, if it branches off.

        Claude goes back only to just before a prompt. Parallel calls branch too, and undo nothing.
        """
        parent = text_or_none(record.get("parentUuid"))
        if record["type"] == "assistant":
            self.undoes = None
        elif self.leaf and parent not in (None, self.leaf):
            first = self.item_after(parent)
            self.undoes = first.id if first and first.kind == "user" else self.undoes
        self.leaf = text_or_none(record["uuid"])

    def _item(self, record: dict[str, Any], kind: Any, text: str, index: int = 0, **fields: Any) -> Item:
        key = text_or_none(record.get("uuid")) or hashlib.sha256(repr(record).encode()).hexdigest()[:32]
        return Item(f"{key}:{index}" if index else key, self.at, kind, text, parent=self.parent, **fields)

    def _prompt(self, record: dict[str, Any], text: str) -> Item:
        item = self._item(record, "user", text, undoes=self.undoes)
        # The start has no record to name, and a second rewind to it names the parent of the first rewind.
        if object_in(record.get("turnPosition")).get("promptIndex") == 1:
            item.undoes, self.first_prompt = self.first_prompt or self.undoes, self.first_prompt or item.id
        self.undoes, self.last_prompt = None, item.id
        return item

    def _assistant(self, record: dict[str, Any]) -> Iterator[Item]:
        message, facts = record["message"], self.facts
        if record.get("isApiErrorMessage") is True:
            text = tools.text_of(message["content"])
            facts.ending, self.ended_at = _failure(record, text), self.at
            yield self._item(record, "notice", text, is_error=True)
            return
        if message.get("model") == "<synthetic>":
            return
        facts.model = text_or_none(message.get("model")) or facts.model
        is_last = message.get("stop_reason") == "end_turn"
        facts.ending, self.ended_at = ("completed", self.at) if is_last else (None, None)
        if usage := object_in(message.get("usage")):
            self._count(record, usage)
        for index, block in enumerate(map(object_in, message["content"])):
            kind = block.get("type")
            if kind in ("text", "thinking") and text_in(block.get(kind)).strip():
                yield self._item(record, "assistant" if kind == "text" else kind, block[kind], index)
            elif kind == "tool_use":
                tool = tools.describe(block.get("name"), block.get("input"))
                call = self._item(record, "tool", "", index, tool=tool)
                call.id = text_or_none(block.get("id")) or call.id
                self.on_call(call)
                yield call

    def _count(self, record: dict[str, Any], usage: dict[str, Any]) -> None:
        fresh, written, output, cached = map(number_in, map(usage.get, _TOKENS))
        self.facts.context = Context(fresh + written + cached, self.window)
        response = text_in(record["message"].get("id")) or str(record.get("uuid"))
        if (counting := f"{response} {fresh + written + output + cached}") == self.counted:
            return
        self.counted = counting
        lasting = min(
            written, number_in(object_in(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"))
        )
        asked_in = record.get("requestSessionId") or record.get("sessionId")
        self.count_tokens(
            response,
            self.facts.model,
            Tokens(fresh, output, cached, written - lasting, lasting),
            inherited="forkedFrom" in record or asked_in not in (None, self.facts.native_id),
            speed="fast" if usage.get("speed") == "fast" else "",
        )

    def on_call(self, call: Item) -> None:
        self.open_calls[call.id] = call

    def _user(self, record: dict[str, Any]) -> Iterator[Item]:
        content, outcome = record["message"]["content"], object_in(record.get("toolUseResult"))
        results = [block for block in objects_in(content) if block.get("type") == "tool_result"]
        for block in results:
            if (call := self._close(text_in(block.get("tool_use_id")))) and call.tool:
                if outcome.get("isAsync"):  # the result is a note for the model, and the subagent goes on
                    self.open_calls[call.id] = call
                    continue
                if task := text_or_none(outcome.get("backgroundTaskId")):
                    self.shells[task] = call.tool.summary
                elif task := text_or_none(outcome.get("agentId")):
                    self._note_ending(task, text_in(outcome.get("status")))
                elif call.tool.name == "TaskStop" and (task := text_or_none(outcome.get("task_id"))):
                    self._note_ending(task, "stopped")
                yield from tools.finished(call, block, record, self.at)
        if not results and not record.get("isCompactSummary"):
            yield from self._said(record, record, content)

    def _close(self, call_id: str) -> Item | None:
        while call_id in self.started_calls:
            self.started_calls.remove(call_id)
        return self.open_calls.pop(call_id, None)

    def _said(self, record: dict[str, Any], about: dict[str, Any], content: Any) -> Iterator[Item]:
        """The items of a `user` record. Claude Code files much under that role that no user said."""
        text = tools.text_of(content)
        if text.startswith("<task-notification>"):
            self.ended_at = None
            yield from self._task_ended(record, text)
        elif about.get("isMeta") is True or self.parent or not content:
            return
        elif text.startswith("[Request interrupted by user"):
            self.facts.ending, self.ended_at = "interrupted", self.at
            yield self._item(record, "notice", "Interrupted")
        elif text.startswith(("<command-", "<local-command-", "<bash-")):
            yield from self._command(record, text)
        elif text or any(block.get("type") == "image" for block in objects_in(content)):
            self.facts.ending = self.ended_at = None
            yield self._prompt(record, tools.unnumbered(text) or tools.IMAGE)

    def _note_ending(self, task: str, status: str) -> None:
        self.shells.pop(task, None)
        earlier = list(self.endings.items())[-_REMEMBERED_ENDINGS:]
        self.endings = dict([*earlier, (task, _TASK_ENDINGS.get(status, "ended"))])

    def _task_ended(self, record: dict[str, Any], text: str) -> Iterator[Item]:
        self._note_ending(_inside(text, "task-id"), _inside(text, "status"))
        call = self._close(_inside(text, "tool-use-id"))
        if call and call.tool:
            ended = cut_off(call, "completed" if _inside(text, "status") == "completed" else "failed")
            yield replace(ended, text=_inside(text, "result"))
        if summary := _inside(text, "summary"):
            yield self._item(record, "notice", summary)

    def _command(self, record: dict[str, Any], text: str) -> Iterator[Item]:
        if name := _inside(text, "command-name"):
            if "turnPosition" in record:  # it prompts the model
                self.facts.ending = self.ended_at = None
            yield self._prompt(record, f"/{name.lstrip('/')} {_inside(text, 'command-args')}".strip())
        elif command := _inside(text, "bash-input"):
            yield self._prompt(record, f"!{command}")
        elif output := f"{_inside(text, 'bash-stdout')}\n{_inside(text, 'bash-stderr')}".strip():
            yield self._item(record, "terminal", as_text(output))
        elif "<local-command-std" in text:
            self.ended_at = self.at
            if output := _inside(text, "local-command-stdout") or _inside(text, "local-command-stderr"):
                yield self._item(record, "notice", as_text(output))

    def _system(self, record: dict[str, Any]) -> Iterator[Item]:
        subtype, content = record.get("subtype"), text_in(record.get("content"))
        is_refusal = content.startswith(REFUSED)
        self.refused_at = self.at if is_refusal else self.refused_at
        if subtype == "compact_boundary":
            self.first_prompt = None
            left = number_in(object_in(record.get("compactMetadata")).get("postTokens"))
            self.facts.context = Context(left, self.window)
        if subtype == "turn_duration":
            self.facts.ending, self.ended_at = self.facts.ending or "completed", self.at
            self.left_agents_at = self.at if record.get("pendingBackgroundAgentCount") else None
        elif subtype == "local_command":
            yield from self._command(record, content)
        elif subtype in _NOTICES and content:
            is_error = is_refusal or content.startswith("Unknown command: /")
            yield self._item(record, "notice", as_text(content), is_error=is_error)


def _failure(record: dict[str, Any], text: str) -> Failure:
    """The failure that an error's record tells.

    A 429 that Claude calls transient is the service's own throttle, and no limit of the plan.
    """
    kind = _FAILURES.get(str(record.get("error")))
    if kind == "usage_limit" and record.get("apiErrorIsTransient") is True:
        return Failure(text, "server")
    resets_at = number_in(object_in(record.get("quotaLimits")).get("resetsAt"))
    return Failure(
        text, kind or "other", resets_at=resets_at if kind == "usage_limit" and resets_at else None
    )


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
