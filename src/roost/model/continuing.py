"""The rules for continuing a turn that was cut short: whether that happens unasked, and when."""

from roost.model.session import Session

PROMPT = "Continue where you left off: your last turn was cut short before it was finished."
MOST_TRIES = 12
STAGGER_SECONDS = 5.0
"""Between two sessions of one machine, so that they do not all hit a limit or an outage at once."""

_AFTER_RESET = 5.0  # the service's clock may be behind
_AFTER_LOSS = 10.0  # the machine may still be going down
_FIRST_BACK_OFF = 20.0
_LONGEST_BACK_OFF = 1800.0


def is_automatic(session: Session, by_default: bool) -> bool:
    return by_default if session.auto_continue is None else session.auto_continue


def is_out_of_tries(session: Session) -> bool:
    return session.tries >= MOST_TRIES and session.unfinished and not session.continuation


def reset_time(session: Session, now: float) -> float | None:
    """When the usage limit that cut its turn short will have ended."""
    resets_at = session.failure and session.failure.resets_at
    return max(resets_at + _AFTER_RESET, now) if resets_at and session.unfinished else None


def back_off(tries: int) -> float:
    return min(_FIRST_BACK_OFF * 2.0**tries, _LONGEST_BACK_OFF)


def next_try(session: Session, now: float) -> float | None:
    """When to continue a session unasked. None where waiting cures nothing, as for a failed login."""
    kind = session.failure.kind if session.failure and session.unfinished else None
    wait = back_off(session.tries)
    if session.tries >= MOST_TRIES or session.archived or "send" not in session.capabilities:
        return None
    if kind == "usage_limit":
        reset = reset_time(session, now)
        return now + _LONGEST_BACK_OFF if reset is None else max(reset, now + wait * bool(session.tries))
    if kind == "server":
        return now + wait
    has_work = session.unfinished or (session.queue_length and not session.paused)
    if kind is None and has_work and session.end_reason == "lost" and "resume" in session.capabilities:
        return now + (wait if session.tries else _AFTER_LOSS)
    return None
