"""What needs a person. The inbox and every notification follow from this one rule."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from roost.model.machine import OUT_OF_REACH
from roost.model.session import Session
from roost.model.wire import Data
from roost.model.workspace import Marks, Settings

Reason = Literal[
    "approval", "error", "interrupted", "disconnected", "stalled_queue", "completed", "long_running"
]
_URGENCY = {reason: rank for rank, reason in enumerate(get_args(Reason))}


@dataclass
class Attention(Data):
    """An entry of the inbox: one reason why a session needs a person."""

    session: str
    reason: Reason
    since: float
    text: str = ""
    approval: str | None = None
    """The approval to answer; None for a dialog that only the terminal shows."""
    group: str | None = None
    """Entries with one cause, such as an agent's usage limit, share this."""
    others: tuple[str, ...] = ()
    """In the inbox, the further sessions of the group."""

    @property
    def key(self) -> str:
        """What identifies the entry, for as long as it is the same event."""
        return self.group or f"{self.session}:{self.reason}:{self.approval or self.since}"


def attention(session: Session, marks: Marks, settings: Settings, now: float) -> list[Attention]:
    """A session's inbox entries. Reading clears what only informs; what an agent waits for stays."""
    if marks.muted or session.archived:
        return []
    waiting, news = list(_waiting(session)), list(_news(session, settings, now))
    unread = [entry for entry in news if entry.since > marks.read_at]
    cause = next((entry for entry in news if entry.reason in ("error", "interrupted")), None)
    effects = [entry for entry in waiting if cause and _follows_from_failure(session, entry)]
    if cause and effects:  # one entry stands for all, and stays for as long as they do
        return [*(entry for entry in waiting if entry not in effects), cause]
    return [*waiting, *unread]


def long_running_from(session: Session, settings: Settings) -> float | None:
    if session.state != "working" or session.turn_started_at is None:
        return None
    return session.turn_started_at + settings.long_running_minutes * 60


def inbox(entries: list[Attention]) -> list[Attention]:
    """The entries as listed: most urgent first, then longest waiting, with each group as one."""
    ordered = sorted(entries, key=lambda entry: (_URGENCY[entry.reason], entry.since))
    groups: dict[str, list[Attention]] = {}
    for entry in ordered:
        groups.setdefault(entry.key, []).append(entry)
    return [
        Attention(**{**vars(first), "others": tuple(entry.session for entry in rest)})
        for first, *rest in groups.values()
    ]


def _waiting(session: Session) -> Iterator[Attention]:
    for approval in session.approvals:
        yield Attention(session.id, "approval", approval.at, approval.title, approval.id)
    if session.state == "blocked" and not session.approvals:
        yield Attention(session.id, "approval", session.state_since, session.label or "Waiting for input")
    if session.hold and session.hold.stalled:
        yield Attention(session.id, "stalled_queue", session.hold.since, session.hold.text)


def _follows_from_failure(session: Session, entry: Attention) -> bool:
    if entry.reason == "stalled_queue":
        return bool(session.paused) or session.state == "ended"
    return entry.approval is None


def _news(session: Session, settings: Settings, now: float) -> Iterator[Attention]:
    failure = session.failure
    if session.continuation and not (failure and failure.kind == "usage_limit"):
        return  # it needs nobody, unless the tries run out
    if failure and (session.continuation or session.end_reason != "lost"):
        is_shared = failure.kind in ("usage_limit", "login")
        group = f"{session.machine}:{session.provider}:{failure.kind}" if is_shared else None
        yield Attention(session.id, "error", failure.at, failure.text, group=group)
    if session.end_reason == "lost" and not session.continuation:
        yield Attention(session.id, "interrupted", session.state_since, "Its runtime was lost")
    elif session.state == "disconnected":
        group = f"{session.machine}:{session.state_since}" if session.state_source == OUT_OF_REACH else None
        text = session.limitation or "Out of reach"
        yield Attention(session.id, "disconnected", session.state_since, text, group=group)
    elif (since := long_running_from(session, settings)) is not None and since <= now:
        yield Attention(session.id, "long_running", since, session.last_line)
    elif session.completed_at and session.state in ("idle", "ended") and not session.sending:
        yield Attention(session.id, "completed", session.completed_at, session.last_line)
