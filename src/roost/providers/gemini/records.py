"""A Gemini CLI transcript: a header, then messages, each written again whenever it changes.

`$rewindTo` and `$patch` records take messages out of what the model is told: after `/rewind`, and also after
an error, an interrupt or a denial. With them go any notices, which the model never had.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from roost.model.item import Item, cut_off, is_open_call
from roost.model.session import Context
from roost.model.usage import Tokens
from roost.providers.fields import failure_in, number_in, object_in, objects_in, text_in, todos_in
from roost.providers.gemini import files, tools
from roost.providers.transcript import Reader, UnknownRecord, checked

_INJECTED = (
    *("<session_context>", "<hook_context>", "<state_snapshot>", "[System:", "System: Please continue"),
    *("User has manually exited Plan Mode.", "Here is the user's editor context"),
    "Here is a summary of changes",
)
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_USER_SHELL = "I ran the following shell command:"
_STEERING = re.compile(r"User steering update:\s<user_input>\s(.*)\s</user_input>", re.S)
_WORKSPACE = re.compile(r"\*\*Workspace Directories:\*\*\n  - (.+)")
_CANCELLED = ("Request cancelled.", "User cancelled the request.")
_MODEL_SET = re.compile(r"Model set to (\S+)")
_DROPPED = "Gemini CLI dropped this from the conversation."
_TURN_MESSAGES = 40


@dataclass
class GeminiReader(Reader):
    """Turns Gemini CLI's records into items."""

    open_calls: list[Item] = field(default_factory=list)
    turn: dict[str, str] = field(default_factory=dict)
    """The first item of each message of the last turn; none for a notice, or for those just before the turn.
    Of a long turn only both ends are kept, since Gemini drops all of one, or its last step."""
    counted_at: float = 0.0
    """The time of the newest response whose tokens are in the total."""
    is_copying: bool = False
    """After a summary, the messages that it spares are written again under new ids."""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "sessionId" in record and "projectHash" in record

    def advance(self, path: Path) -> tuple[list[Item], bool]:
        self.facts.cwd = self.facts.cwd or files.project_root(path.parent.parent)
        return super().advance(path)

    def read(self, record: dict[str, Any]) -> Iterator[Item]:
        if self.recognises(record) or "$set" in record:
            about = record.get("$set", record)
            self.facts.native_id = self.facts.native_id or text_in(about.get("sessionId")) or None
            self.facts.title = text_in(about.get("summary")) or self.facts.title
            for message in objects_in(about.get("messages")):
                yield from self.read_or_skip(message)
        elif "$patch" in record:
            removed = [] if self.is_copying else record["$patch"].get("removeIds") or []
            self.is_copying = False  # what a summary stands for is not undone
            yield from self._drop(list(takewhile(removed.__contains__, reversed(self.turn))))
        elif target := text_in(record.get("$rewindTo")):
            turn = self.turn = self.turn if target in self.turn else {target: target}  # an earlier prompt
            yield from self._drop([*takewhile(target.__ne__, reversed(turn)), target])
        elif not self.is_copying:
            items = list(self._message(record))
            first = next((item.id for item in items if item.kind != "notice"), "")
            self.turn[record["id"]] = self.turn.get(record["id"]) or first
            if len(self.turn) > _TURN_MESSAGES:
                del self.turn[list(self.turn)[_TURN_MESSAGES // 2]]
            yield from items

    def _drop(self, newest_first: list[str]) -> Iterator[Item]:
        if said := [item_id for message in newest_first if (item_id := self.turn.pop(message))]:
            yield Item(f"{said[-1]}:dropped", self.at, "notice", _DROPPED, undoes=said[-1])

    def _message(self, record: dict[str, Any]) -> Iterator[Item]:
        kind, text = record["type"], _text(record.get("displayContent")) or _text(record.get("content"))
        item = checked(Item(record["id"], self.note_time(record.get("timestamp")), "notice", text))
        if kind == "user" and isinstance(record["content"], str | list | dict):
            yield from self._prompt(item)
        elif kind == "gemini":
            yield from self._response(item, record)
        elif kind not in ("info", "warning", "error"):
            raise UnknownRecord(kind)
        elif text and not item.id.startswith("import-"):
            self._note(kind, text)
            yield replace(item, is_error=kind == "error")

    def _prompt(self, item: Item) -> Iterator[Item]:
        if item.text.startswith(_INJECTED):
            if not self.facts.cwd and (workspace := _WORKSPACE.search(item.text)):
                self.facts.cwd = workspace[1]
        elif item.text.startswith(_USER_SHELL):
            yield item
        elif item.text.strip():
            yield from map(cut_off, self.open_calls)  # those that a killed process left open
            self.open_calls, self.facts.ending = [], None
            if not (steering := _STEERING.match(item.text)):
                notices = list(takewhile(lambda message: not self.turn[message], reversed(self.turn)))
                self.turn = dict.fromkeys(reversed(notices), "")
            yield replace(item, kind="user", text=steering[1] if steering else item.text)

    def _response(self, item: Item, record: dict[str, Any]) -> Iterator[Item]:
        if isinstance(record.get("content"), list) and not record.keys() & {"model", "tokens", "thoughts"}:
            self.is_copying = item.text == _AFTER_SUMMARY
            return  # filler that keeps the model's history alternating
        if thoughts := "\n\n".join(filter(None, map(_thought, objects_in(record.get("thoughts"))))):
            yield Item(f"{item.id}:thinking", item.at, "thinking", thoughts)
        if item.text.strip():
            yield replace(item, kind="assistant")
        calls = objects_in(record.get("toolCalls"))
        made = [checked(each) for call in calls for each in tools.items(call, item)]
        yield from made
        for call in (item.tool for item in made if item.tool and item.tool.status == "completed"):
            if call.name == "write_todos":
                self.facts.todos = todos_in(call.input.get("todos"), "description")
        self.open_calls = list(filter(is_open_call, made))
        is_stopped = not self.open_calls and any(call.get("status") == "cancelled" for call in calls)
        self.facts.ending = "interrupted" if is_stopped else None if made else "completed"
        self.facts.model = text_in(record.get("model")) or self.facts.model
        if (tokens := object_in(record.get("tokens"))) and item.at >= self.counted_at:
            said = number_in(tokens.get("output")) + number_in(tokens.get("thoughts"))
            given, cached = (number_in(tokens.get(key)) for key in ("input", "cached"))
            fresh = max(given - cached, 0) + number_in(tokens.get("tool"))  # its `input` has the cached in it
            self.count_tokens(f"{item.id}:{item.at}", self.facts.model, Tokens(fresh, said, cached))
            self.counted_at = item.at
            window = 256_000 if (self.facts.model or "").startswith("gemma") else 1_048_576  # as it assumes
            self.facts.context = Context(number_in(tokens.get("input")), window)

    def _note(self, kind: str, text: str) -> None:
        if kind == "error":
            self.facts.ending = failure_in(text)
        elif text in _CANCELLED:
            self.facts.ending = "interrupted"
        elif model := _MODEL_SET.match(text):
            self.facts.model = model[1]


def _thought(thought: dict[str, Any]) -> str:
    subject = text_in(thought.get("subject"))
    return "\n\n".join(filter(None, (subject and f"**{subject}**", text_in(thought.get("description")))))


def _text(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    said = (part for part in parts if not object_in(part).get("thought"))
    return "".join(text_in(part) or text_in(object_in(part).get("text")) for part in said)
