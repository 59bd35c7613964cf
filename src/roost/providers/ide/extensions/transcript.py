"""A task's messages as items."""

import time
from collections.abc import Iterator
from functools import lru_cache

from roost.model.item import Item, ItemKind, ToolStatus
from roost.providers.fields import text_in
from roost.providers.ide.chat import Ending, Entry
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
_NO_ANSWER_AFTER = ("api_req_started", "resume_task", "resume_completed_task")
_LEAST_CLOCK = 10**12
_fingerprint = lru_cache(maxsize=512)(fingerprint)


class Transcript:
    """A task's messages as the entries of a chat."""

    def __init__(self, task: Task, standing: Standing, answered: dict[int, bool], provider: str) -> None:
        self._task = task
        self._standing = standing
        self._answered = answered
        self._provider, self._is_roo = provider, provider == "roo"
        self._kinds = [_kind_of(said, place) for place, said in enumerate(task.messages)]
        self.ids: list[str | None] = []
        """For each message, its item's id; None where it is not shown."""
        self._series: dict[str, str] = {}
        self._lasting: list[str] = []
        self._name_roos() if self._is_roo else self._name_clines()

    def entries(self) -> Iterator[Entry]:
        """The entries from the start of the step that has changed.

        A call's status follows from what comes after.
        """
        messages = self._task.messages
        last_step, call = self._step_before(len(messages)), None
        for place in range(self._step_before(self._task.first), len(messages)):
            said, kind, item_id = messages[place], self._kinds[place], self.ids[place]
            if not (kind and item_id):
                continue
            series = self._series.get(item_id)
            item = Item(item_id, said.ts / 1000 if said.ts > _LEAST_CLOCK else time.time(), kind)
            if kind == "tool":
                item.tool, call = calls.tool_of(self._provider, said), item_id
                item.tool.status = self._status(place, is_current=place >= last_step)
                # Who answered a call, and what stopped it, is not on record for long.
                is_guess = self._task.first == 0 or item.tool.status == "completed"
                yield Entry(item, restored=is_guess, series=series)
                if said.kind == "command" and (output := calls.command_and_output(said)[1]):
                    yield Entry(Item(f"{item_id}:output", item.at, "terminal", output, call=call))
            elif (text := _text_of(said)).strip():
                item.text, item.is_error = text, said.kind in _ERRORS
                item.call = call if kind == "terminal" else None
                is_live = place >= last_step and self._standing.state == "working"
                is_over = kind == "thinking" and any(self.ids[place + 1 :])  # Cline says so only later
                yield Entry(item, streaming=said.partial and is_live and not is_over, series=series)

    def kept(self) -> list[str] | None:
        return self._lasting or None  # a task that is being loaded has no messages

    def ending(self) -> Ending | None:
        """How the last turn ended, if it has.

        It is named after what lasts, so that a late output or a reload does not end the turn again.
        """
        if not (self._standing.outcome and self._lasting):
            return None
        errors = (_text_of(said) for said in reversed(self._task.messages) if said.kind in _ERRORS)
        return Ending(self._lasting[-1], self._standing.outcome, next(errors, ""), not self._is_roo)

    def _name_roos(self) -> None:
        """Give ids to Roo Code's messages, by their times. Trailing thoughts do not last: it drops them."""
        for said, kind in zip(self._task.messages, self._kinds, strict=True):
            self.ids.append(kind and f"{said.ts}:{kind}")
            if kind in _LASTING:
                self._lasting.append(f"{said.ts}:{kind}")

    def _name_clines(self) -> None:
        """Give ids to Cline's messages.

        Only prompts last. A reopened task is numbered anew, without its questions and denied calls.
        """
        turns, turn, was_asked = Turns(), "start", False
        for said, kind in zip(self._task.messages, self._kinds, strict=True):
            if kind == "user" and not was_asked:
                self._lasting.append(turn := turns.begin(_fingerprint(said.text)))
                self.ids.append(turn)
            elif kind:
                self.ids.append(item_id := f"#{said.ts}")
                self._series[item_id] = f"{turn}:{kind}"
            else:
                self.ids.append(None)
            if kind or said.kind in _NO_ANSWER_AFTER:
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
        if said is self._standing.ask or (is_open and is_current and self._standing.state != "idle"):
            return "running"
        if said.partial or "resume_task" in kinds or (is_open and self._standing.outcome in _CUT_SHORT):
            return "interrupted"
        if mishap := self._task.cut_short.get(str(said.ts)) or calls.mishap_of(said):
            return mishap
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
