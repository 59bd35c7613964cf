"""What state a Codex is in, from its server's notifications and its TUI's screen. It does no I/O."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from roost.model.item import one_line
from roost.model.session import Failure
from roost.model.transitions import TurnOutcome
from roost.providers.driving.judge import Evidence
from roost.providers.fields import object_in, objects_in, text_in
from roost.terminal.status import Status

_STATUSES = ("notLoaded", "idle", "systemError", "active")
_THREAD = re.compile(r"([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f-]{10,22})(?:\.\.\.)?[^|]*$")
_KEYS = re.compile(
    r"\benter (?:to )?(?:select|continue|confirm|resume|fork|submit|save)\b"
    r"|\besc (?:to )?(?:back|go back|cancel|close|start new)\b",
    re.I,
)
_FIRST_OPTION = re.compile(r"\s*[›>]?\s*1\. ")


class Unreliable(Exception):
    """A channel of this Codex is not what Roost knows, and connecting again will not mend it."""


@dataclass
class Activity:
    """What the server has said of each thread."""

    statuses: dict[str, dict[str, Any]] = field(default_factory=dict)
    turns: dict[str, str] = field(default_factory=dict)
    """The running turn. It outlasts the status, which turns idle before the turn is complete."""
    retrying: dict[str, str] = field(default_factory=dict)

    def note(self, method: str, params: dict[str, Any]) -> None:
        thread = params.get("threadId", "")
        if method.startswith(("item/", "turn/")):
            self.retrying.pop(thread, None)
        match method:
            case "thread/status/changed":
                self.note_status(thread, params["status"])
            case "turn/started":
                self.turns[thread] = params["turn"]["id"]
            case "turn/completed" if self.turns.get(thread) == params["turn"]["id"]:
                del self.turns[thread]
            case "error" if params.get("willRetry"):
                error = object_in(params.get("error"))
                cause = text_in(error.get("additionalDetails")) or text_in(error.get("message"))
                self.retrying[thread] = one_line(f"Retrying: {cause or 'a request failed'}")

    def note_status(self, thread: str, status: dict[str, Any]) -> None:
        if status["type"] not in _STATUSES:
            raise Unreliable(f"This Codex reports a status that Roost does not know, {status['type']!r}")
        self.statuses[thread] = status

    def is_busy(self, thread: str) -> bool:
        return thread in self.turns or self.statuses.get(thread, {}).get("type") == "active"

    def evidence(self, threads: Collection[str], question: str | None = None) -> Evidence:
        """Of a thread together with its subagents, since a parent rests while they work."""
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
        yield Evidence("blocked", "screen", menu)
    elif any(status.state == "blocked" and status.id.startswith("startup") for status in statuses):
        yield Evidence("blocked", "osc7501")


def menu_in(lines: list[str]) -> str | None:
    """The heading of the open menu. Its key hints take the place of the composer's footer."""
    filled = [line for line in lines if line.strip()]
    if not any(_KEYS.search(line) and not line.startswith("›") for line in filled[-2:]):
        return None
    first = max((row for row, line in enumerate(lines) if _FIRST_OPTION.match(line)), default=0)
    paragraph = "\n".join(line.strip() for line in lines[:first]).strip().rpartition("\n\n")[2]
    heading, mark, _ = paragraph.partition("\n")[0].partition("?")
    return heading + mark or "A menu is open in the terminal"


def thread_in(title: str) -> str | None:
    """The start of the id of the thread on show; the TUI cuts off the rest."""
    found = _THREAD.search(title)
    return found[1] if found else None


def outcome_of(turn: dict[str, Any]) -> TurnOutcome:
    if turn["status"] != "failed":
        return "interrupted" if turn["status"] == "interrupted" else "completed"
    error = object_in(turn.get("error"))
    cause, text = error.get("codexErrorInfo"), text_in(error.get("message")) or "The turn failed"
    if isinstance(cause, dict):
        cause = next((it.get("httpStatusCode") for it in objects_in([*cause.values()])), "")
    if cause in ("unauthorized", 401):
        return Failure(text, "login")
    limited = cause in (402, 429) or str(cause).endswith("LimitExceeded")
    return Failure(text, "usage_limit" if limited else "other")
