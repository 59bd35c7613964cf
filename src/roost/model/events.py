"""What a follower of the log receives: a snapshot, then changes.

A logged event carries the new value of one thing, so applying it twice is harmless. It has a rising
`seq`; live events (tails, the inbox, progress, heartbeats) have none and are sent afresh on each connect.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from roost.model import wire
from roost.model.attention import Attention
from roost.model.health import Recovery
from roost.model.item import Item
from roost.model.machine import Machine
from roost.model.message import Message
from roost.model.notification import Notification
from roost.model.session import Session
from roost.model.wire import Data
from roost.model.workspace import Marks, Workspace


@dataclass(kw_only=True)
class Logged(Data):
    """An event that has a place in the log."""

    seq: int = 0


@dataclass
class SessionChanged(Logged):
    session: Session
    type: Literal["session"] = "session"


@dataclass
class SessionRemoved(Logged):
    session: str
    type: Literal["session_removed"] = "session_removed"


@dataclass
class ItemChanged(Logged):
    """A new or changed item, as a preview. It ends the tail with its own id.

    `replaces` names a tail or a stored item whose place it takes, and which a follower drops.
    """

    session: str
    item: Item
    replaces: str | None = None
    type: Literal["item"] = "item"


@dataclass
class TranscriptChanged(Logged):
    """A session's transcript changed by too much to send: fetch its items again."""

    session: str
    moved_to: str | None = None
    """The session that now has all the items which this one had."""
    type: Literal["transcript"] = "transcript"


@dataclass
class MessageChanged(Logged):
    message: Message
    type: Literal["message"] = "message"


@dataclass
class WorkspaceChanged(Logged):
    workspace: Workspace
    type: Literal["workspace"] = "workspace"


@dataclass
class MarksChanged(Logged):
    marks: Marks
    type: Literal["marks"] = "marks"


@dataclass
class MachineChanged(Logged):
    machine: Machine
    type: Literal["machine"] = "machine"


@dataclass
class MachineRemoved(Logged):
    machine: str
    type: Literal["machine_removed"] = "machine_removed"


@dataclass
class Snapshot(Logged):
    """The whole state, which replaces all that a follower knows. History and transcripts come in pages.

    To follow on after a drop, connect with the cursor `MACHINE:EPOCH:SEQ`.
    """

    machine: str
    epoch: str
    machines: list[Machine]
    sessions: list[Session]
    messages: list[Message]
    workspace: Workspace
    marks: list[Marks]
    type: Literal["snapshot"] = "snapshot"


@dataclass
class Tail(Data):
    """Text that is still being generated. With `append` it adds to the tail of that id, else it sets it."""

    session: str
    id: str
    kind: Literal["assistant", "thinking", "terminal"]
    text: str
    append: bool = False
    parent: str | None = None
    type: Literal["tail"] = "tail"


@dataclass
class TailDropped(Data):
    session: str
    id: str
    type: Literal["tail_dropped"] = "tail_dropped"


@dataclass
class InboxChanged(Data):
    inbox: list[Attention] = field(default_factory=list)
    type: Literal["inbox"] = "inbox"


@dataclass
class DigestSeen(Data):
    """The user has looked at some of the digest, perhaps on another device: fetch it again."""

    type: Literal["digest"] = "digest"


@dataclass
class Notified(Data):
    """A notification, sent once to those who follow at that moment."""

    notification: Notification
    type: Literal["notification"] = "notification"


@dataclass
class Progress(Data):
    """How far a background job is; it is over when `done` reaches `total`."""

    job: str
    label: str
    done: int
    total: int
    type: Literal["progress"] = "progress"


@dataclass
class LinkMeasured(Data):
    """A machine's latency and replica lag, in seconds."""

    machine: str
    latency: float | None
    lag: float | None
    type: Literal["link"] = "link"


@dataclass
class StorageChanged(Data):
    """Whether the daemon can store what happens. On a connect it is sent only if it has something to say."""

    failure: str | None = None
    """Why nothing can be put on disk. Meanwhile new messages and sessions are refused, and queues wait."""
    is_lossy: bool = False
    """Chats are not up to date either, and catch up when the trouble ends."""
    recovery: Recovery | None = None
    """The last one, until the user dismisses it."""
    type: Literal["storage"] = "storage"


@dataclass
class CaughtUp(Data):
    """The follower has everything up to `seq`. Sent after each connect, and in answer to the text `ping`."""

    seq: int
    now: float
    type: Literal["caught_up"] = "caught_up"


LoggedEvent = (
    SessionChanged
    | SessionRemoved
    | ItemChanged
    | TranscriptChanged
    | MessageChanged
    | WorkspaceChanged
    | MarksChanged
    | MachineChanged
    | MachineRemoved
)
LiveEvent = (
    Tail | TailDropped | InboxChanged | DigestSeen | Notified | Progress | LinkMeasured | StorageChanged
)
Event = Snapshot | LoggedEvent | LiveEvent | CaughtUp

_BY_TYPE: dict[str, type[Event]] = {kind.type: kind for kind in get_args(Event)}


def parse(record: dict[str, Any]) -> Event | None:
    """The event that a decoded frame holds, or None for a type that a later version added."""
    kind = _BY_TYPE.get(str(record.get("type")))
    return None if kind is None else wire.convert(record, kind)


def session_of(event: Event) -> str | None:
    """The id of the session that an event is about."""
    match event:
        case SessionChanged():
            return event.session.id
        case MessageChanged():
            return event.message.session
        case MarksChanged():
            return event.marks.session
        case SessionRemoved() | ItemChanged() | TranscriptChanged() | Tail() | TailDropped():
            return event.session
    return None
