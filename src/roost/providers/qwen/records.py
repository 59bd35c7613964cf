"""A Qwen Code transcript: prompts, responses and tool results, and `system` records for all else.

Each record names its parent. That is the one before it, except in a `rewind`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from roost.model.item import Item, ToolStatus, cut_off
from roost.model.session import Context
from roost.model.usage import Tokens
from roost.providers import fields
from roost.providers.driving.keyboard import as_text
from roost.providers.fields import number_in, object_in, objects_in, text_in
from roost.providers.transcript import Reader, UnknownRecord, checked

SHELL = "run_shell_command"
_STATUSES: dict[str, ToolStatus] = {"success": "completed", "cancelled": "interrupted"}
_OWN_PROMPT = re.compile(r"#{8}\d+$")  # the id of a request that is no subagent's or side task's
_REMINDERS = re.compile(r"(?:<system-reminder>.*?</system-reminder>\s*)*", re.S)


@dataclass
class QwenReader(Reader):
    """Turns Qwen Code's records into items."""

    id_key: ClassVar[str] = "uuid"

    open_calls: dict[str, Item] = field(default_factory=dict)
    prompt: str = ""
    """The id of the last one."""
    has_result: bool = False
    """A call of the last response was not cancelled, so the turn goes on."""
    is_answered: bool = False
    """The model has finished a response, whose record comes next."""
    typed: str | None = None
    """What was typed for the next prompt, whose record has it expanded. Empty if it has its item already."""
    mode: str | None = None
    """The one that a command has set, until the driver takes it."""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        # Claude Code's records have the same frame, but no `parts`.
        return "sessionId" in record and "parts" in object_in(record.get("message"))

    def read(self, record: dict[str, Any]) -> Iterator[Item]:
        facts, kind, payload = self.facts, record["type"], object_in(record.get("systemPayload"))
        item = checked(Item(record["uuid"], self.note_time(record.get("timestamp")), "notice"))
        facts.native_id = facts.native_id or text_in(record.get("sessionId")) or None
        facts.cwd = facts.cwd or text_in(record.get("cwd")) or None
        facts.branch = text_in(record.get("gitBranch")) or facts.branch
        if kind == "system":
            yield from self._system(item, record, payload)
            return
        parts = objects_in(record["message"]["parts"])
        if kind == "user":
            yield from self._prompt(item, record.get("subtype"), parts, payload)
        elif kind == "assistant":
            yield from self._response(item, record, parts)
        elif kind == "tool_result":
            for answer in filter(None, (object_in(part.get("functionResponse")) for part in parts)):
                yield from self._result(item, answer, object_in(record.get("toolCallResult")))
        else:
            raise UnknownRecord(kind)

    def _prompt(
        self, item: Item, subtype: object, parts: list[dict[str, Any]], payload: dict[str, Any]
    ) -> Iterator[Item]:
        """The items of a `user` record. The parts after its first are files and what hooks have added."""
        texts = (_REMINDERS.sub("", text_in(part.get("text")), count=1) for part in parts)
        shown, typed = text_in(payload.get("displayText")), self.typed
        yield from map(cut_off, self.open_calls.values())  # those that a killed process left open
        self.open_calls, self.typed, self.is_answered, self.facts.ending = {}, None, False, None
        self.prompt = item.id
        if subtype not in (None, "mid_turn_user_message", "realtime_message"):  # as a finished task's report
            yield from [replace(item, text=shown)] if shown else []
        elif typed != "":
            yield replace(item, kind="user", text=typed or shown or next(filter(None, texts), ""))

    def _response(self, item: Item, record: dict[str, Any], parts: list[dict[str, Any]]) -> Iterator[Item]:
        facts, usage = self.facts, object_in(record.get("usageMetadata"))
        thoughts = "".join(text_in(part.get("text")) for part in parts if part.get("thought"))
        text = "".join(text_in(part.get("text")) for part in parts if not part.get("thought"))
        if thoughts.strip():
            yield Item(f"{item.id}:thinking", item.at, "thinking", thoughts)
        if text.strip():
            yield replace(item, kind="assistant", text=text)
        for call in filter(None, (object_in(part.get("functionCall")) for part in parts)):
            tool, call_id = fields.tool_call(call.get("name"), call.get("args")), text_in(call.get("id"))
            self.open_calls[call_id] = Item(f"{item.id}:{call_id}", item.at, "tool", tool=tool)
            yield self.open_calls[call_id]
        facts.model = text_in(record.get("model")) or facts.model
        if used := number_in(usage.get("promptTokenCount")):
            facts.context = Context(used, number_in(record.get("contextWindowSize")) or None)
        is_whole, self.is_answered, self.has_result = self.is_answered or usage, False, False
        if is_whole:
            facts.ending = None if self.open_calls else "completed"
        elif facts.ending is None:
            yield self._interrupted(item)

    def _result(self, item: Item, answer: dict[str, Any], about: dict[str, Any]) -> Iterator[Item]:
        call = self.open_calls.pop(text_in(answer.get("id")), None)
        if call is None or call.tool is None:
            return
        response, shown = object_in(answer.get("response")), about.get("resultDisplay")
        text, details = text_in(response.get("output") or response.get("error")), object_in(shown)
        status = _STATUSES.get(text_in(about.get("status")), "failed" if "error" in response else "completed")
        is_denied = "User did not allow" in text or details.get("rejected") is True
        tool = replace(call.tool, status="denied" if is_denied else status)
        if applied := text_in(details.get("fileDiff")):
            tool.diff = applied[max(applied.find("--- "), 0) :].rstrip("\n")
        if tool.name == "todo_write" and status == "completed":
            self.facts.todos = fields.todos_in(details.get("todos") or tool.input.get("todos"), "content")
        printed = as_text(_printed(shown)) if tool.name == SHELL else ""
        yield replace(call, tool=tool, text="" if tool.name == SHELL and status == "completed" else text)
        yield from fields.output_of(call, item.at, printed if printed.strip() else "")
        self.has_result |= status != "interrupted"
        if not (self.open_calls or self.has_result):
            yield self._interrupted(item)

    def _interrupted(self, item: Item) -> Item:
        self.facts.ending = "interrupted"
        return Item(f"{item.id}:interrupted", item.at, "notice", "Interrupted")

    def _system(self, item: Item, record: dict[str, Any], payload: dict[str, Any]) -> Iterator[Item]:
        match record.get("subtype"), payload:
            case "ui_telemetry", {"uiEvent": dict(event)}:
                yield from self._request(item, event, "forkedFrom" in record)
            case "custom_title", {"customTitle": str(title)}:
                self.facts.title = title
            case "at_command", {"userText": str(typed), "status": "success"} if self.typed is None:
                self.typed = typed
            case "slash_command", {"phase": "invocation", "rawCommand": str(command)}:
                self.typed = "" if payload.get("sentToModel") else None
                if not (payload.get("hiddenInvocation") or command.startswith("/approval-mode ")):
                    yield replace(item, kind="user", text=command)
            case "slash_command", {"rawCommand": str(command), "outputHistoryItems": list(shown)}:
                said = [each for each in objects_in(shown) if each.get("type") in ("info", "error")]
                is_error = any(each["type"] == "error" for each in said)
                if text := "\n".join(text_in(each.get("text")) for each in said):
                    if command.startswith("/approval-mode ") and not is_error:
                        self.mode = command.split()[-1]
                    yield replace(item, text=text, is_error=is_error)
            case "chat_compression", _:
                yield replace(item, text="The conversation was compacted")
            case "rewind", _ if first := self.item_after(record.get("parentUuid")):
                yield replace(item, text="Rewound to an earlier message", undoes=first.id)

    def _request(self, item: Item, event: dict[str, Any], is_copy: bool) -> Iterator[Item]:
        """Count the tokens of a request to a model, or tell its failure.

        Subagents' requests come here too.
        """
        name, is_own = event.get("event.name"), bool(_OWN_PROMPT.search(text_in(event.get("prompt_id"))))
        if name == "qwen-code.api_response":
            given, said, cached, total = (
                number_in(event.get(f"{key}_token_count"))
                for key in ("input", "output", "cached_content", "total")
            )
            tokens = Tokens(max(given - cached, 0), max(said, total - given), cached)
            self.count_tokens(item.id, text_in(event.get("model")) or None, tokens, inherited=is_copy)
            self.is_answered |= is_own
        elif name == "qwen-code.api_error" and is_own and not isinstance(self.facts.ending, str):
            failure = self.facts.ending = fields.failure_in(text_in(event.get("error_message")))
            # One notice for a turn, however often it tries again.
            yield Item(f"{self.prompt}:failed", item.at, "notice", failure.text, is_error=True)


def _printed(shown: object) -> str:
    """A command's output: as text, in a result, or as the rows of its terminal."""
    rows = object_in(shown).get("ansiOutput")
    if isinstance(rows, list):
        return "\n".join("".join(text_in(each.get("text")) for each in objects_in(row)) for row in rows)
    return text_in(shown) or text_in(object_in(shown).get("output"))
