"""A Roo Code or Cline task as the page reports it, and the state that follows from it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from roost.model import wire
from roost.model.session import Setting

Outcome = Literal["completed", "interrupted", "failed"]

CALLS = {"command", "tool", "use_mcp_server", "browser_action_launch", "use_subagents"}
_RESTS: dict[str, Outcome] = {
    "completion_result": "completed",
    "resume_completed_task": "completed",
    "plan_mode_respond": "completed",
    "resume_task": "interrupted",
    "mistake_limit_reached": "failed",
}
"""Asks at which the agent waits for the next message."""
_PHASES: dict[str, Outcome | None] = {
    "idle": None,
    "completed": "completed",
    "awaiting_followup": "completed",
    "resumable": "interrupted",
    "error": "failed",
}
_ASIDES = {
    *("checkpoint_saved", "checkpoint_created", "task_progress"),
    *("condense_context", "condense_context_error", "sliding_window_truncation"),
}
"""Said while an ask stays open."""


@dataclass
class Said:
    """One message of a task, as the extension tells it to its panel."""

    ts: int
    """Its key. In newer versions of Cline it is no time, and changes when the task is opened again."""
    kind: str
    text: str = ""
    asks: bool = False
    partial: bool = False
    answered: bool = False

    @property
    def fields(self) -> dict[str, Any]:
        return (self.text.startswith("{") and wire.foreign_object(self.text)) or {}


@dataclass
class Task:
    """The task that a panel shows, as far as the extension has told it."""

    heard: bool = False
    """The extension has told its state in a form that is known."""
    id: str | None = None
    messages: list[Said] = field(default_factory=list)
    first: int = 0
    """Of the messages that have changed."""
    stamp: str = ""
    age: float = 0.0
    """Of the panel's page, in seconds."""
    mode: str | None = None
    modes: list[Setting] = field(default_factory=list)
    queued: int = 0
    phase: str | None = None
    """Cline's own word on the turn. Without it the last message tells."""
    anchor: int | None = None
    """The message that the phase is about."""
    automatic: bool = False
    """Roo Code may approve by itself. It then confirms each ask that does wait for the user."""
    confirmed: int | None = None
    running: int | None = None
    """The ask whose command has started."""
    cut_short: dict[str, Literal["failed", "interrupted"]] = field(default_factory=dict)
    """By ask, how a command of Roo Code's has ended, if not well. Its messages do not tell."""


@dataclass
class Standing:
    """A task's state, with what it asks or how its turn ended."""

    state: Literal["idle", "working", "blocked", "unknown"]
    ask: Said | None = None
    outcome: Outcome | None = None


def standing_of(task: Task, answered: dict[int, bool]) -> Standing:
    """Where a task stands.

    `answered` has the asks that Roost has answered, which the extension does not acknowledge.
    """
    if not task.heard:
        return Standing("unknown")
    if not task.id:
        is_starting = task.phase == "streaming" if task.phase else task.messages
        return Standing("working" if is_starting else "idle")
    standing = _by_phase(task) if task.phase else _by_last_message(task)
    return Standing("working") if standing.ask and standing.ask.ts in answered else standing


def _by_phase(task: Task) -> Standing:
    anchor = next((said for said in reversed(task.messages) if said.ts == task.anchor), None)
    ask = anchor if anchor and anchor.asks else None
    if task.phase == "awaiting_approval" and anchor and not ask:  # the call has begun, ahead of the phase
        return Standing("working")
    if task.phase == "awaiting_approval" or (task.phase == "awaiting_followup" and ask):
        return Standing("blocked", ask)
    if task.phase in _PHASES:
        return Standing("idle", outcome=_PHASES[task.phase])
    return Standing("working" if task.phase == "streaming" else "unknown")


def _by_last_message(task: Task) -> Standing:
    has_output = False
    for said in reversed(task.messages):
        if said.kind == "command_output":  # perhaps of a command that was left running
            has_output = True
        elif said.kind not in _ASIDES:
            if said.asks and not said.partial and said.kind in _RESTS:
                return Standing("idle", outcome=_RESTS[said.kind])
            if _waits(task, said) and not (has_output and said.kind == "command"):
                return Standing("blocked", said)
            break
    return Standing("working")


def _waits(task: Task, said: Said) -> bool:
    may_pass = task.automatic and said.kind in (*CALLS, "followup") and said.ts != task.confirmed
    return said.asks and not (said.partial or said.answered or may_pass or said.ts == task.running)
