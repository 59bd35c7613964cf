"""A Gemini CLI transcript: a header, then messages, each written again whenever it changes.

Its `$patch` and `$rewindTo` records edit what the model is told, also after every error and interrupt. What
was said stays in the chat, so they are passed over.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from roost.model import wire
from roost.model.item import Item
from roost.model.session import Failure, Usage
from roost.providers.gemini import files, tools
from roost.providers.transcript import Reader, UnknownRecord, seconds, text_or_none

_INJECTED = (
    *("<session_context>", "<hook_context>", "<state_snapshot>", "[System:", "System: Please continue"),
    *(
        "User has manually exited Plan Mode.",
        "Here is the user's editor context",
        "Here is a summary of changes",
    ),
)
_USER_SHELL = "I ran the following shell command:"
_STEERING = re.compile(r"User steering update:\s<user_input>\s(.*)\s</user_input>", re.S)
_WORKSPACE = re.compile(r"\*\*Workspace Directories:\*\*\n  - (.+)")
_CANCELLED = ("Request cancelled.", "User cancelled the request.")
_MODEL_SET = re.compile(r"Model set to (\S+)")
_USAGE_LIMIT = re.compile(r"quota|usage limit|RESOURCE_EXHAUSTED|\b429\b", re.I)
_LOGIN = re.compile(r"API key|UNAUTHENTICATED|\b401\b", re.I)


@dataclass
class Counted:
    """The newest response whose tokens are in the total."""

    id: str = ""
    at: float = 0.0
    usage: Usage = field(default_factory=Usage)


@dataclass
class GeminiReader(Reader):
    phase: Literal["open", "completed", "interrupted", "failed"] = "completed"
    """How the last turn stands."""
    failure: Failure | None = None
    open_calls: list[Item] = field(default_factory=list)
    counted: Counted = field(default_factory=Counted)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "sessionId" in record and "projectHash" in record

    def advance(self, path: Path) -> tuple[list[Item], bool]:
        self.place(path)
        return super().advance(path)

    def place(self, path: Path) -> None:
        if self.offset == 0:
            self.facts.cwd = files.project_root(path.parent.parent)

    def read(self, record: dict[str, Any]) -> Iterator[Item]:
        if self.recognises(record) or "$set" in record:
            about = record.get("$set", record)
            self.facts.native_id = self.facts.native_id or text_or_none(about.get("sessionId"))
            self.facts.title = text_or_none(about.get("summary")) or self.facts.title
            for message in about.get("messages") or []:
                yield from self._message(message)
        elif "$patch" not in record and "$rewindTo" not in record:
            yield from self._message(record)

    def abandon_calls(self) -> list[Item]:
        """Those that a killed process left open."""
        calls, self.open_calls = self.open_calls, []
        return [replace(call, tool=replace(call.tool, status="interrupted")) for call in calls if call.tool]

    def _message(self, record: dict[str, Any]) -> Iterator[Item]:
        kind, at = record["type"], seconds(record["timestamp"])
        item = Item(record["id"], at, "notice", _text(record.get("displayContent") or record["content"]))
        if kind == "user":
            yield from self._prompt(item)
        elif kind == "gemini":
            yield from self._response(item, record)
        elif kind not in ("info", "warning", "error"):
            raise UnknownRecord(kind)
        elif item.text:
            self._note(kind, item.text)
            yield replace(item, is_error=kind == "error")

    def _prompt(self, item: Item) -> Iterator[Item]:
        if item.text.startswith(_INJECTED):
            if not self.facts.cwd and (workspace := _WORKSPACE.search(item.text)):
                self.facts.cwd = workspace[1]
        elif item.text.startswith(_USER_SHELL):
            yield item
        elif item.text.strip():
            yield from self.abandon_calls()
            steering = _STEERING.match(item.text)
            self.phase = "open"
            yield replace(item, kind="user", text=steering[1] if steering else item.text)

    def _response(self, item: Item, record: dict[str, Any]) -> Iterator[Item]:
        if "model" not in record and isinstance(record["content"], list):
            return  # filler that keeps the model's history alternating
        thoughts = [
            f"**{t['subject']}**\n\n{t['description']}" if t["subject"] else t["description"]
            for t in record.get("thoughts") or []
        ]
        if thoughts:
            yield Item(f"{item.id}:thinking", item.at, "thinking", "\n\n".join(thoughts))
        if item.text.strip():
            yield replace(item, kind="assistant")
        made = [
            each for call in record.get("toolCalls") or [] for each in tools.items(call, item.id, item.at)
        ]
        made = wire.convert(wire.to_builtins(made), list[Item])  # what is kept must be fit to save
        yield from made
        statuses = {each.tool.status for each in made if each.tool}
        self.open_calls = [each for each in made if each.tool and each.tool.status == "running"]
        stopped = "running" not in statuses and any(
            c["status"] == "cancelled" for c in record.get("toolCalls") or []
        )
        self.phase = "interrupted" if stopped else "open" if made else "completed"
        self.facts.model = text_or_none(record.get("model")) or self.facts.model
        self._count(item, record.get("tokens"))

    def _note(self, kind: str, text: str) -> None:
        if kind == "error":
            self.phase, self.failure = "failed", Failure(text)
            if _USAGE_LIMIT.search(text) or _LOGIN.search(text):
                self.failure.kind = "usage_limit" if _USAGE_LIMIT.search(text) else "login"
        elif text in _CANCELLED:
            self.phase = "interrupted"
        elif model := _MODEL_SET.match(text):
            self.facts.model = model[1]

    def _count(self, item: Item, tokens: dict[str, Any] | None) -> None:
        last = self.counted
        if not tokens or item.at < last.at:
            return
        given, said, thought, cached = (
            int(tokens.get(key) or 0) for key in ("input", "output", "thoughts", "cached")
        )
        if not all(0 <= count < 2**40 for count in (given, said, thought, cached)):
            raise ValueError("not a count of tokens")
        before, total = last.usage if last.id == item.id else Usage(), self.facts.usage or Usage()
        self.facts.usage = Usage(
            total.input_tokens + given - before.input_tokens,
            total.output_tokens + said + thought - before.output_tokens,
            total.cached_tokens + cached - before.cached_tokens,
        )
        self.counted = Counted(str(item.id), item.at, Usage(given, said + thought, cached))


def _text(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    return "".join(p if isinstance(p, str) else "" if p.get("thought") else p.get("text", "") for p in parts)
