"""The digest: what finished, what failed and what waits, since the user last looked.

Each session counts its own turns in its `Tally`, so the counts are right for a machine that was out of reach
all night. A look stores how far the user has seen them, and the news is the difference.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from roost.model.session import Session
from roost.model.wire import Data

Sequel = Literal["by_itself", "planned", "gave_up", "stopped", "resumed"]
"""What came of a failure. `resumed`: the session went on, but Roost did not see to that."""


@dataclass
class Seen(Data):
    """How far the user has seen a session's news."""

    completed: int = 0
    failed: int = 0
    waits: float = 0.0
    """When the latest wait for the user began, by the session's own clock."""


@dataclass
class Wait(Data):
    """Something that a session waits for: the user, or a time."""

    kind: Literal["approval", "queue", "continuation", "timed"]
    at: float
    """When an approval or a queue began to wait, or when a continuation or a timed message is due."""
    text: str = ""


@dataclass
class SessionNews(Data):
    """One session's part of the digest. Its `tally` has the latest failure."""

    session: Session
    completed: int
    failed: int
    sequel: Sequel | None
    waits: list[Wait]
    seen: Seen
    """Posting this dismisses just what is told here, and nothing that has happened since."""
    last_words: str = ""


@dataclass
class Look(Data):
    """How far the user saw each session's news in one look at the digest."""

    seen: dict[str, Seen]
    """By the id of the session."""


def digest(sessions: Iterable[tuple[Session, Seen]]) -> list[SessionNews]:
    """Each session's news, the latest first.

    What merely goes on waiting is listed beside news, and is no news by itself.
    """
    known = list(sessions)
    if not any(has_news(session, seen) for session, seen in known):
        return []
    news = (_news(session, seen) for session, seen in known)
    told = (each for each in news if each.completed or each.failed or each.waits)
    return sorted(told, key=lambda each: -each.session.active_at)


def has_news(session: Session, seen: Seen) -> bool:
    return after_look(session, seen, all_of(session)) != seen


def all_of(session: Session) -> Seen:
    """What has been seen by someone who looks at the session now."""
    began = (wait.at for wait in _waits(session) if wait.kind in ("approval", "queue"))
    return Seen(session.tally.completed, session.tally.failed, max(began, default=0.0))


def after_look(session: Session, before: Seen, shown: Seen) -> Seen:
    """How far the user has seen a session after a look at `shown`.

    A page that is behind takes nothing back, and none can have seen what is yet to happen.
    """
    now = all_of(session)
    return Seen(
        max(before.completed, min(shown.completed, now.completed)),
        max(before.failed, min(shown.failed, now.failed)),
        max(before.waits, min(shown.waits, now.waits)),
    )


def _news(session: Session, seen: Seen) -> SessionNews:
    now = all_of(session)
    completed, failed = max(now.completed - seen.completed, 0), max(now.failed - seen.failed, 0)
    sequel = _sequel(session) if failed else None
    return SessionNews(session, completed, failed, sequel, list(_waits(session)), now)


def _sequel(session: Session) -> Sequel:
    if session.continuation:
        return "planned"
    if session.out_of_tries:
        return "gave_up"
    if session.tally.continued:
        return "by_itself"
    has_crashed = session.end_reason == "lost" or (session.end_reason == "exited" and session.exit_code)
    return "stopped" if session.failure or has_crashed else "resumed"


def _waits(session: Session) -> Iterator[Wait]:
    if session.archived:
        return
    for approval in session.approvals:
        yield Wait("approval", approval.at, approval.title)
    if session.state == "blocked" and not session.approvals:
        yield Wait("approval", session.state_since, session.label or "Waiting for input")
    if session.continuation:
        yield Wait("continuation", session.continuation.at)
    elif (hold := session.hold) and (hold.stalled or session.state == "ended"):
        yield Wait("queue", hold.since, hold.text)
    if session.due_at:
        yield Wait("timed", session.due_at)
