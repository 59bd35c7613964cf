"""How a session changes when its agent reports a state, or ends."""

from typing import Literal

from roost.model.session import EndReason, Failure, Session, State

TurnOutcome = Literal["completed", "interrupted"] | Failure


def enter(session: Session, state: State, source: str, label: str | None, now: float) -> None:
    if state != session.state:
        session.state, session.state_since, session.active_at = state, now, now
        if state == "working" and session.turn_started_at is None:
            session.turn_started_at, session.completed_at, session.failure = now, None, None
        elif state in ("idle", "ended"):
            session.turn_started_at = None
    session.state_source = source
    session.label = label if state == "blocked" else None


def finish_turn(session: Session, outcome: TurnOutcome, now: float) -> None:
    """After an interrupt or an error the next message may no longer be wanted, so the queue pauses."""
    if outcome == "completed":
        session.completed_at = now
    elif isinstance(outcome, Failure):
        session.failure, session.completed_at = Failure(outcome.text, outcome.kind, now), None
        session.paused = "Paused after an error"
    else:
        session.completed_at, session.paused = None, "Paused after an interrupt"


def end(session: Session, reason: EndReason, exit_code: int | None, now: float) -> None:
    enter(session, "ended", "runtime", None, now)
    session.end_reason, session.exit_code = reason, exit_code
    session.pid, session.approvals, session.limitation = None, [], None
