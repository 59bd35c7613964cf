"""What state a Codex is in, from its server's notifications and its TUI's screen. It does no I/O."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from roost.model.item import one_line
from roost.model.session import Failure, PlanLimit
from roost.model.transitions import TurnOutcome
from roost.providers.codex.menus import menu_in
from roost.providers.driving.judge import Evidence
from roost.providers.fields import number_in, object_in, text_in
from roost.terminal.status import Status

_STATUSES = ("notLoaded", "idle", "systemError", "active")
_THREAD = re.compile(r"([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f-]{10,22})(?:\.\.\.)?[^|]*$")
_SERVER_FAULTS = (
    *("serverOverloaded", "internalServerError", "flexUnavailable", "policyCapacityUnavailable"),
    *("httpConnectionFailed", "responseStreamConnectionFailed", "responseStreamDisconnected"),
    "responseTooManyFailedAttempts",
)
# Codex gives these the cause `other`.
_SERVER_TEXT = re.compile(r"unexpected status 5\d\d|stream disconnected|request timed out", re.I)


class Unreliable(Exception):
    """A channel of this Codex is not what Roost knows, and connecting again will not mend it."""


@dataclass
class Activity:
    """What the server has said of each thread."""

    statuses: dict[str, dict[str, Any]] = field(default_factory=dict)
    turns: dict[str, str] = field(default_factory=dict)
    """The running turn. It outlasts the status, which turns idle before the turn is complete."""
    roots: dict[str, str] = field(default_factory=dict)
    """The turn that a running one is a part of. A review starts as an inner turn, and ends as the outer."""
    endings: dict[str, str] = field(default_factory=dict)
    """The status of the last turn that ended."""
    retrying: dict[str, str] = field(default_factory=dict)

    def note(self, method: str, params: dict[str, Any]) -> None:
        thread = params.get("threadId", "")
        if method.startswith(("item/", "turn/")):
            self.retrying.pop(thread, None)
        match method:
            case "thread/status/changed":
                self.note_status(thread, params["status"])
            case "turn/started":
                self.note_turn(thread, params["turn"])
            case "turn/completed":
                self.endings[thread], running = params["turn"]["status"], self.turns.get(thread, "")
                if params["turn"]["id"] in (running, self.roots.get(running)):
                    self.roots.pop(self.turns.pop(thread), None)
            case "error" if params.get("willRetry"):
                error = object_in(params.get("error"))
                cause = text_in(error.get("additionalDetails")) or text_in(error.get("message"))
                self.retrying[thread] = one_line(f"Retrying: {cause or 'a request failed'}")

    def note_turn(self, thread: str, turn: dict[str, Any]) -> None:
        self.turns[thread], self.roots[turn["id"]] = turn["id"], text_in(turn.get("rootTurnId"))

    def note_status(self, thread: str, status: dict[str, Any]) -> None:
        if status["type"] not in _STATUSES:
            raise Unreliable(f"This Codex reports a status that Roost does not know, {status['type']!r}")
        self.statuses[thread] = status

    def is_busy(self, thread: str) -> bool:
        return thread in self.turns or self.statuses.get(thread, {}).get("type") == "active"

    def evidence(self, threads: Collection[str], question: str | None = None) -> Evidence:
        """The state of a thread together with its subagents, since a parent rests while they work."""
        if any(self.statuses.get(thread, {}).get("activeFlags") for thread in threads):
            return Evidence("blocked", "api", question)
        if any(map(self.is_busy, threads)):
            return Evidence("working", "api", next(filter(None, map(self.retrying.get, threads)), None))
        return Evidence("idle", "api")


def with_dialogs(told: Evidence | None, lines: list[str], statuses: Iterable[Status]) -> Iterator[Evidence]:
    """What a channel has told, and the dialogs that only the TUI knows of."""
    if told:
        yield told
        if told.state in ("working", "blocked"):
            return
    # The TUI leaves a subagent's dialog up after another client has answered it, so that proves nothing.
    is_stale = told and told.source == "api" and "to open thread" in " ".join(" ".join(lines).split()[-12:])
    if (menu := menu_in(lines)) and not is_stale:
        yield Evidence("blocked", "screen", menu.heading)
    elif any(status.state == "blocked" and status.id.startswith("startup") for status in statuses):
        yield Evidence("blocked", "osc7501")


def thread_in(title: str) -> str | None:
    """The start of the id of the thread on show; the TUI cuts off the rest."""
    found = _THREAD.search(title)
    return found[1] if found else None


def outcome_of(turn: dict[str, Any], spent_until: float | None = None) -> TurnOutcome:
    """How a turn ended. `spent_until` is when the plan's windows that are used up have all begun anew."""
    if turn["status"] != "failed":
        return "interrupted" if turn["status"] == "interrupted" else "completed"
    error = object_in(turn.get("error"))
    info, text = error.get("codexErrorInfo"), text_in(error.get("message")) or "The turn failed"
    cause, details = next(iter(object_in(info).items()), (text_in(info), None))
    status = number_in(object_in(details).get("httpStatusCode"))
    if cause == "unauthorized" or status == 401:
        return Failure(text, "login")
    if status in (402, 429) or cause.endswith("LimitExceeded"):
        return Failure(text, "usage_limit", resets_at=spent_until if cause == "usageLimitExceeded" else None)
    may_pass = status >= 500 if status else cause in _SERVER_FAULTS or _SERVER_TEXT.match(text)
    return Failure(text, "server" if may_pass else "other")


def limits_in(snapshot: dict[str, Any]) -> list[PlanLimit]:
    """The windows of a plan, as the server tells them."""
    windows = (object_in(snapshot.get(key)) for key in ("primary", "secondary"))
    return [
        PlanLimit(minutes, number_in(it.get("usedPercent")), number_in(it.get("resetsAt")) or None)
        for it in windows
        if (minutes := number_in(it.get("windowDurationMins")))
    ]
