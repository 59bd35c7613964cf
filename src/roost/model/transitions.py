"""How a session changes when its agent reports a state, or ends."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from roost.model.item import Item, closing_words, one_line, own_words
from roost.model.session import BackgroundTask, EndReason, Failure, Session, State

TITLE_CHARS = 80
_FINISHED_TASKS = 10

TurnOutcome = Literal["completed", "interrupted"] | Failure
Source = Literal["process", "api", "bridge", "hooks", "osc7501", "status_file", "herdr", "title", "screen"]
"""The channels that can tell a state, strongest first. `process` speaks only of a frozen agent."""


@dataclass
class Claim:
    """The state that one source reports."""

    state: State
    label: str | None = None


def decide(session: Session, claims: dict[Source, Claim], now: float) -> None:
    """Set a session's state from the strongest source's claim.

    An open approval blocks whatever that says, and silence is `unknown`.
    """
    source: Source | None = next((source for source in get_args(Source) if source in claims), None)
    claim = claims[source] if source else Claim("unknown")
    if session.approvals and claim.state != "blocked" and source != "process":
        claim = Claim("blocked", session.approvals[0].title)
    enter(session, claim.state, source or "", claim.label, now)


def enter(session: Session, state: State, source: str, label: str | None, now: float) -> None:
    if state != session.state:
        session.state, session.state_since, session.active_at = state, now, now
        session.has_asked |= state == "blocked"
        if state == "working" and session.turn_started_at is None:
            session.turn_started_at, session.completed_at, session.failure = now, None, None
            if session.continuation:  # the agent, or the user in its terminal, has gone on first
                session.paused = None
            session.unfinished, session.continuation = False, None
        elif state in ("idle", "ended"):
            session.turn_started_at = None
    session.state_source = source
    session.label = label if state in ("blocked", "working", "unknown") else None


def finish_turn(session: Session, outcome: TurnOutcome, now: float) -> None:
    count(session, outcome, now)
    session.completed_at = now if outcome == "completed" else None
    if isinstance(outcome, Failure):
        session.failure = replace(outcome, at=now)
        # A plain program has no conversation to go on with, and a starting agent has failed to open its own.
        session.unfinished = bool(session.native_id) and session.state != "starting"
        return
    session.unfinished, session.continuation, session.tries = False, None, 0
    if outcome == "completed":
        session.failure = None  # a short turn may never have been seen working


def count(session: Session, outcome: TurnOutcome, now: float) -> None:
    """Add to the session's tally. The user's own interrupt is neither a success nor a failure."""
    tally = session.tally
    if isinstance(outcome, Failure):
        tally.failed, tally.at = tally.failed + 1, now
        tally.failure, tally.continued = replace(outcome, at=now), False
    elif outcome == "completed":
        tally.completed, tally.at = tally.completed + 1, now


def begin(session: Session, now: float) -> None:
    """Make a session ready for a process that has just opened its conversation."""
    enter(session, "starting", "", None, now)
    session.end_reason = session.exit_code = session.failure = None
    session.paused = "Paused after an error" if session.unfinished else None
    session.archived = session.external = False


def end(session: Session, reason: EndReason, exit_code: int | None, now: float) -> None:
    was_in_turn = session.turn_started_at is not None and session.completed_at is None
    is_unintended = reason == "lost" or (reason == "exited" and bool(exit_code))
    session.unfinished = bool(session.native_id) and is_unintended and (session.unfinished or was_in_turn)
    session.continuation = session.continuation if reason == "lost" else None
    enter(session, "ended", "runtime", None, now)
    session.end_reason, session.exit_code = reason, exit_code
    session.pid, session.approvals, session.background, session.limitation = None, [], [], None
    session.finished = []
    if not session.queue_length:  # a waiting message was written for that model and mode
        session.pending_model = session.pending_mode = None


def note_background(session: Session, tasks: list[BackgroundTask]) -> None:
    """Take the agent's list of its tasks. One that was running and is left out has ended."""
    told = {task.id: task for task in tasks}
    earlier = [*session.finished, *(replace(task, state="ended") for task in session.background)]
    latest = (told.get(task.id, task) for task in earlier)
    session.finished = [task for task in latest if task.state != "running"][-_FINISHED_TASKS:]
    session.background = [task for task in tasks if task.state == "running"]


def note_item(session: Session, item: Item) -> None:
    """Keep the title and the last line current."""
    text = own_words(item) or ", ".join(each.name for each in item.attachments)
    if item.kind == "user" and not session.title and not text.startswith(("/", "!")):
        session.title = one_line(text, TITLE_CHARS)
    if item.tool:
        session.last_line = one_line(f"{item.tool.name} {item.tool.summary}")
    elif gives_last_line(item):
        session.last_line = closing_words(text)
    session.active_at = max(session.active_at, item.at)


def gives_last_line(item: Item) -> bool:
    return item.tool is not None or item.kind in ("user", "assistant", "notice")
