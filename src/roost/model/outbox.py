"""The queue's rules: which message goes next, why the others wait, and what counts as a receipt."""

import re
import unicodedata
from collections.abc import Sequence

from roost.model import limits
from roost.model.errors import Invalid, TooLarge
from roost.model.item import one_line
from roost.model.message import IN_FLIGHT, Message
from roost.model.session import Hold, Session

_ESCAPE = r"\x1b\[[0-?]*[ -/]*[@-~]"
# Agents rewrite white space and drop what cannot be seen, so a receipt is compared without either.
_UNSEEN = re.compile(
    rf"{_ESCAPE}|[\s\x00-\x1f\x7f-\x9f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
)

_CLOCK_SLACK = 2.0  # some agents round their timestamps down to a second

_WAITS = {
    "starting": "The agent is starting",
    "working": "Waiting for this turn to end",
    "blocked": "The agent is waiting for an answer first",
    "unknown": "The agent's state is unknown, so nothing is typed",
    "disconnected": "The session is disconnected",
    "ended": "The session has ended; resume it to send",
}


def checked_text(text: str, *, has_attachments: bool = False) -> str:
    if len(text.encode(errors="replace")) > limits.MESSAGE_BYTES:
        raise TooLarge(
            f"The message is over {limits.MESSAGE_BYTES // 1024} KiB. Attach it as a file instead."
        )
    if not normalised(text) and not has_attachments:
        raise Invalid("The message is empty. Write something to send.")
    return text


def checked_time(at: float | None, now: float) -> float | None:
    """A message's time, or None if that has come already. One over a year ahead is refused."""
    if at is not None and not at <= now + limits.AHEAD_SECONDS:
        raise Invalid(
            "A message can be timed at most a year ahead. Give its time in seconds since the epoch."
        )
    return at if at is not None and at > now else None


def normalised(text: str) -> str:
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text))


def next_step(
    session: Session, queue: Sequence[Message], *, turn_expected: bool, now: float
) -> Message | Hold | None:
    """The message to hand over now, or why the queued ones wait.

    `turn_expected`: a message was handed over and the turn that it starts has not been seen yet.
    """
    if hold := doubt(queue):
        return hold
    queued = [message for message in queue if message.status == "queued" and message.is_due(now)]
    if not queued or any(message.status == "sending" for message in queue):
        return None
    if session.continuation:
        return Hold("Waiting until the unfinished turn is continued")
    if session.paused:
        return Hold(session.paused, stalled=session.state == "idle")
    urgent = next((message for message in queued if message.now), None)
    if urgent and session.state == "working" and "send_now" in session.capabilities:
        return _unless_edited(urgent)
    if session.state != "idle":
        return Hold(_WAITS[session.state], stalled=session.state == "unknown")
    if turn_expected or any(message.status in IN_FLIGHT for message in queue):
        return None
    if session.pending_model or session.pending_mode:
        return Hold("Waiting until the model or mode is changed")
    first = queued[0]
    if first.at:  # several may have come due during one turn, or one sleep
        first = min((message for message in queued if message.at), key=lambda message: message.at or 0)
    return _unless_edited(first if first.continues else urgent or first)


def needs_pause(session: Session, pending: Sequence[Message], now: float) -> bool:
    """Whether a pause has anything to hold. A timed message may count on the turn that failed before it."""
    return any(message.is_due(now) or session.unfinished for message in pending)


def _unless_edited(message: Message) -> Message | Hold:
    return Hold("Waiting while the next message is edited") if message.editing_until else message


def doubt(queue: Sequence[Message]) -> Hold | None:
    """The hold that an unconfirmed message puts on the later ones, which may depend on it."""
    if message := next((message for message in queue if message.status == "unconfirmed"), None):
        return Hold("A message did not arrive for certain; retry or drop it", True, message.sent_at or 0)
    return None


def or_refusal(hold: Hold | None, queue: Sequence[Message]) -> Hold | None:
    """What to tell the user of a queue: what stalls it, else the latest refusal, else why it waits."""
    refused = [(m.sent_at or m.created_at, m.problem or "") for m in queue if m.status == "failed"]
    if not refused or (hold and hold.stalled):
        return hold
    since, reason = max(refused)
    return Hold(f"A message was refused ({one_line(reason).rstrip('.')}); retry or drop it", True, since)


def match_receipt(queue: Sequence[Message], text: str, at: float, statuses: Sequence[str]) -> Message | None:
    """The earliest sent message that the agent's record of `text`, made at the time `at`, stands for."""
    sent = [m for m in queue if m.status in statuses and (m.sent_at or 0) <= at + _CLOCK_SLACK]
    seen = normalised(text) if sent else None
    return min((m for m in sent if normalised(m.prompt) == seen), key=lambda m: m.sent_at or 0, default=None)
