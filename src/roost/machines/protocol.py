"""What two daemons say to each other."""

from dataclasses import dataclass, field
from typing import Any, Literal

from roost.model.events import Tail
from roost.model.item import Item
from roost.model.machine import PROTOCOL
from roost.model.message import Message
from roost.model.session import Session

MESSAGE_BYTES = 64 * 1024 * 1024
"""The most that a batch, a reply or a socket's frame from another machine may have."""
HEAD_BYTES = 16 * 1024 * 1024
BEAT_SECONDS = 5.0
SILENCE_SECONDS = 15.0
"""How long a machine may leave a pulse unanswered, and how late a request may reach it."""
JUST_CONNECTED = -1
"""The `upto` of the empty `Live` with which a machine greets its fleet."""


@dataclass
class Origin:
    """Which machine speaks, and the versions of its Roost, its protocol and its database."""

    id: str
    name: str
    version: str
    home: str
    epoch: str
    protocol: int = PROTOCOL


@dataclass
class Pulse:
    """A machine's answer to who it is, where its log ends, and what its clock says."""

    origin: Origin
    head: int
    """The last event that concerns a follower."""
    end: int
    """The last event of any kind."""
    now: float


@dataclass
class Census:
    """The snapshot for a follower whose cursor has expired."""

    sessions: list[Session]
    """The active ones. Those in history come with their transcripts."""
    messages: list[Message]
    revisions: dict[str, int]
    """Every session, with the last event about it."""


@dataclass
class Page:
    """All that a transcript has past the position `after`: up to the last of `items`, or to its end."""

    id: str
    after: int
    items: list[Item]
    last: bool
    session: Session | None = None


@dataclass
class Batch:
    """The changes that take a follower from the event `after` to the event `upto`."""

    origin: Origin
    after: int
    upto: int
    at: float
    """When the oldest of its changes was made, by the origin's clock."""
    introduced: list[Session] = field(default_factory=list)
    """For a follower that lacks them: history logs a session's items before the session itself."""
    events: list[Any] = field(default_factory=list)
    """As on the event socket, but with whole items in place of previews."""
    census: Census | None = None
    rewritten: list[str] = field(default_factory=list)
    """The sessions whose transcripts will follow in pages."""
    pages: list[Page] = field(default_factory=list)
    complete: bool = True
    """No more pages are to come."""


@dataclass
class Live:
    """Text that is still being generated, as of the event `upto`."""

    origin: Origin
    upto: int
    tails: list[Tail]
    dropped: list[tuple[str, str]]
    whole: bool
    """These are all the open tails, each from its start."""


@dataclass
class Update:
    batch: Batch | None = None
    live: Live | None = None


@dataclass
class Cursor:
    """How much of a machine a follower has. Both ends move it on by the same rule."""

    epoch: str = ""
    seq: int = 0
    hole: int | None = None
    """Some events after this one were missed. Only a census mends that."""
    former: str = ""
    """The epoch before this one, whose batches a stream may still hold."""
    owed: dict[str, int] = field(default_factory=dict)
    """Transcripts still to come, with the position that each has reached."""

    def covers(self, epoch: str, seq: int) -> bool:
        return self.epoch == epoch and self.seq >= seq and self.hole is None

    def advance(self, batch: Batch) -> set[str]:
        """Move past a batch, and give the sessions for which `owed` has changed."""
        if batch.origin.epoch != self.epoch:
            self.epoch, self.former, self.hole = batch.origin.epoch, self.epoch, -1
        elif batch.upto < self.seq:  # its database was put back to an earlier copy
            self.hole = -1
        elif self.hole is None and (batch.census or batch.after > self.seq):
            self.hole = self.seq
        anew = batch.rewritten
        if batch.census and self.hole is not None:
            anew = [session for session, seq in batch.census.revisions.items() if seq > self.hole]
            self.hole = None
        self.owed |= dict.fromkeys(anew, 0)
        self.seq = batch.upto
        for page in batch.pages:
            if page.after <= self.owed.get(page.id, -1):
                if page.last or not page.items:
                    del self.owed[page.id]
                else:
                    self.owed[page.id] = page.items[-1].position
        return {*anew, *(page.id for page in batch.pages)}


@dataclass
class Request:
    """The first message on a channel."""

    kind: Literal["pulse", "log", "http", "websocket"]
    method: str = "GET"
    path: str = ""
    """Below /api/v1, not escaped."""
    query: str = ""
    content_type: str = ""
    expires: float | None = None
    """By the far clock. What a stalled link delivers later than this is not carried out."""
    place: Cursor | None = None
    """Where the log is to begin."""
    repeat_tails: bool = False
    """With a pulse: send the text that is being generated once more, whole."""


@dataclass
class Response:
    """The first message back: 101 accepts a socket, and any other status is followed by a body."""

    status: int
    content_type: str = ""
    head: int = 0
    """A replica that has reached this event shows what the request did."""
