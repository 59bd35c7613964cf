"""What a person is told when a session needs them, and the rule that tells each event once."""

from dataclasses import dataclass, replace

from roost.model.attention import Attention, Reason
from roost.model.buttons import Buttons, buttons
from roost.model.item import one_line, opening_words
from roost.model.session import Session
from roost.model.wire import Data

_TITLE_CHARS = 80
_TEXT_CHARS = 300
_HEADLINES: dict[Reason, str] = {
    "approval": "Needs you",
    "error": "Error",
    "interrupted": "Interrupted",
    "disconnected": "Disconnected",
    "stalled_queue": "Queue stalled",
    "completed": "Done",
    "long_running": "Running long",
}


@dataclass
class Notification(Data):
    """What a person is told of one event, on every channel."""

    id: str
    title: str
    text: str
    session: str | None = None
    """None in a test."""
    reason: Reason | None = None
    others: int = 0
    """How many more sessions it is about."""
    machine: str | None = None
    """The name of the session's machine, if that is not this one."""
    buttons: Buttons | None = None
    """Only where `text` shows the whole of a command that waits for approval."""

    @property
    def page(self) -> str:
        """What a click opens, below the dashboard's address."""
        return f"s/{self.session}" if self.session else "settings"

    @property
    def is_urgent(self) -> bool:
        return self.reason in ("approval", "error", "interrupted")


@dataclass
class PushKeys(Data):
    p256dh: str
    auth: str


@dataclass
class PushSubscription(Data):
    """A browser's address and keys for Web Push, as its `PushSubscription.toJSON()` gives them."""

    endpoint: str
    keys: PushKeys
    expirationTime: float | None = None


@dataclass
class PushKey(Data):
    key: str
    """The `applicationServerKey` to subscribe with."""


@dataclass
class Channels(Data):
    """How notifications fare: by push to this device, and by the webhook."""

    push: bool
    """This device is subscribed."""
    push_problem: str | None
    webhook_problem: str | None
    """Why the last delivery failed."""


def notification(entry: Attention, session: Session, machine: str | None = None) -> Notification:
    """The notification for an inbox entry. `machine` names where the session runs, if that is not here."""
    name = one_line(session.name, _TITLE_CHARS) or f"New {session.provider} session"
    more = f" and {len(entry.others)} more" if entry.others else ""
    more += f" on {machine}" if machine else ""
    text, offered = entry.text, None
    for approval in session.approvals:
        if approval.id == entry.approval:
            detail = approval.questions[0].text if approval.questions else approval.text
            if approval.kind == "plan":
                detail = opening_words(detail, _TEXT_CHARS)
            text = ": ".join(filter(None, (approval.title, detail)))
            offered = buttons(approval)
    headline = _HEADLINES[entry.reason]
    return Notification(
        id=event_key(entry, session),
        title=f"{headline}: {name}{more}",
        text=one_line(text, _TEXT_CHARS) or headline,
        session=session.id,
        reason=entry.reason,
        others=len(entry.others),
        machine=machine,
        buttons=offered,
    )


def event_key(entry: Attention, session: Session) -> str:
    """What identifies an entry's event, so that it is told once.

    Unlike a group's key it differs for a later usage limit, and a new threshold does not change it.
    """
    since = entry.since
    if entry.reason == "error" and session.failure:
        since = session.failure.at
    elif entry.reason == "long_running":
        since = session.turn_started_at or since
    return replace(entry, session=session.id, since=since, group=None).key


def note(entry: Attention, session: Session, known: list[str]) -> bool:
    """Add the entry's event to those `known` of the session. Gives whether it is news."""
    keys = [event_key(entry, session)]
    is_news = keys[0] not in known
    if entry.approval:
        # An agent may say that it is blocked before, or after, it says on what. That is one event.
        dialog = Attention(session.id, "approval", session.state_since).key
        keys += [dialog, named := f"{dialog}:named"]
        is_news = is_news and (dialog not in known or named in known)
    known += [key for key in keys if key not in known]
    return is_news
