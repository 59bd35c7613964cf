"""A task's messages as items."""

import time
from collections.abc import Iterator
from functools import lru_cache

from roost.model.item import Item, ItemKind, ToolStatus
from roost.providers.fields import text_in
from roost.providers.ide.chat import Entry
from roost.providers.ide.extensions import calls
from roost.providers.ide.extensions.task import CALLS, Said, Standing, Task
from roost.providers.ide.turns import Turns, fingerprint

_ERRORS = {
    *("error", "api_req_failed", "mistake_limit_reached", "diff_error"),
    *("rooignore_error", "clineignore_error", "command_permission_denied"),
}
_KINDS: dict[str, ItemKind] = {
    **dict.fromkeys(("task", "user_feedback"), "user"),
    **dict.fromkeys(("text", "completion_result", "plan_completion_result", "subtask_result"), "assistant"),
    **dict.fromkeys(("followup", "plan_mode_respond", "act_mode_respond"), "assistant"),
    **dict.fromkeys(("command_output", "mcp_server_response"), "terminal"),
    **dict.fromkeys((*_ERRORS, "api_req_retry_delayed"), "notice"),
    **dict.fromkeys(CALLS, "tool"),
    "reasoning": "thinking",
}
_SIGNS_OF_A_RUN = {"command_output", "mcp_server_request_started", "mcp_server_response"}
_LASTING = ("user", "assistant", "tool")
_CUT_SHORT = ("interrupted", "failed")
_LEAST_CLOCK = 10**12
_fingerprint = lru_cache(maxsize=512)(fingerprint)


class Transcript:
    def __init__(self, task: Task, standing: Standing, answered: dict[int, bool], *, is_roo: bool) -> None:
        self._task = task
        self._standing = standing
        self._answered = answered
        self._is_roo = is_roo
        self._kinds = [_kind_of(said, place) for place, said in enumerate(task.messages)]
        self.ids = list(self._ids())
        """For each message, its item's id; None where it is not shown."""

    def entries(self) -> Iterator[Entry]:
        """From the start of the step that has changed: a call's status follows from what comes after."""
        messages = self._task.messages
        last_step, call = self._step_before(len(messages)), None
        for place in range(self._step_before(self._task.first), len(messages)):
            said, kind, item_id = messages[place], self._kinds[place], self.ids[place]
            if not (kind and item_id):
                continue
            item = Item(item_id, said.ts / 1000 if said.ts > _LEAST_CLOCK else time.time(), kind)
            if kind == "tool":
                item.tool, call = calls.tool_of(said), item_id
                item.tool.status = self._status(place, is_current=place >= last_step)
                yield Entry(item, restored=self._task.first == 0)  # who answered it is not on record
                if said.kind == "command" and (output := calls.command_and_output(said)[1]):
                    yield Entry(Item(f"{item_id}:output", item.at, "terminal", output, call=call))
            elif (text := _text_of(said)).strip():
                item.text, item.is_error = text, said.kind in _ERRORS
                item.call = call if kind == "terminal" else None
                is_live = place >= last_step and self._standing.state == "working"
                yield Entry(item, streaming=said.partial and is_live)

    def kept(self) -> list[str] | None:
        """Roo Code drops trailing thoughts by itself, and Cline keeps only turns when a task is reopened."""
        if self._is_roo:
            ids = [each for each, kind in zip(self.ids, self._kinds, strict=True) if kind in _LASTING]
        else:
            ids = [each for each in self.ids if each and ":" not in each]
        return list(filter(None, ids)) or None  # a task that is being loaded has no messages

    def error(self) -> str:
        return next((_text_of(said) for said in reversed(self._task.messages) if said.kind in _ERRORS), "")

    def _ids(self) -> Iterator[str | None]:
        turns, was_asked = Turns(), False
        for said, kind in zip(self._task.messages, self._kinds, strict=True):
            if kind is None:
                yield None
                continue
            if self._is_roo:
                yield f"{said.ts}:{kind}"
            elif kind == "user" and not was_asked:  # an answer is no turn: a reopened task lacks it
                yield turns.begin(_fingerprint(said.text))
            else:
                yield turns.next(kind)
            was_asked = said.kind == "followup" or (said.asks and kind == "tool")

    def _step_before(self, end: int) -> int:
        messages = self._task.messages
        return next((n for n in reversed(range(end)) if messages[n].kind == "api_req_started"), 0)

    def _status(self, place: int, *, is_current: bool) -> ToolStatus:
        said, after = self._task.messages[place], self._aftermath(place)
        allowed = self._answered.get(said.ts)
        kinds = {other.kind for other in after}
        if allowed is False:
            return "denied"
        if kinds & _ERRORS - {"api_req_failed"}:
            return "failed"
        is_open = said.partial or (said.asks and all(map(_is_part_of_a_call, after)))
        if said is self._standing.ask or (is_open and is_current and self._standing.state == "working"):
            return "running"
        if said.partial or "resume_task" in kinds or (is_open and self._standing.outcome in _CUT_SHORT):
            return "interrupted"
        has_run = allowed or not said.asks or said.answered or kinds & _SIGNS_OF_A_RUN
        tells_approvals = self._is_roo or self._task.phase
        return "completed" if has_run or not tells_approvals else "denied"

    def _aftermath(self, place: int) -> list[Said]:
        """What follows a call, as far as the first message that is about something else."""
        after = []
        for later in range(place + 1, len(self._task.messages)):
            after.append(said := self._task.messages[later])
            if not _is_part_of_a_call(said):
                break
        return after


def _is_part_of_a_call(said: Said) -> bool:
    return said.kind in _SIGNS_OF_A_RUN or said.kind in ("user_feedback", "checkpoint_saved")


def _kind_of(said: Said, place: int) -> ItemKind | None:
    if place == 0 and said.kind == "text":  # Roo Code's task
        return "user"
    return None if said.asks and not (said.text or said.partial) else _KINDS.get(said.kind)


def _text_of(said: Said) -> str:
    if said.kind == "followup":
        return calls.question_of(said).text
    if said.kind.endswith("_mode_respond"):
        return text_in(said.fields.get("response")) or said.text
    return calls.error_of(said) if said.kind in _ERRORS else said.text
