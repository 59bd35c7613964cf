"""A message on its way from a person to an agent."""

from dataclasses import dataclass, field
from typing import Literal

from roost.model.wire import Data

MessageStatus = Literal["queued", "sending", "accepted", "delivered", "unconfirmed", "failed", "cancelled"]
IN_FLIGHT = ("sending", "accepted")
STUCK = ("unconfirmed", "failed")
FINISHED = ("delivered", "cancelled")


@dataclass
class Attachment(Data):
    name: str
    path: str
    """Where the file is on the session's machine."""
    size: int


@dataclass
class Message(Data):
    id: str
    session: str
    text: str
    status: MessageStatus = "queued"
    position: int = 0
    now: bool = False
    """Goes to the agent's own mid-turn queue without waiting for the turn to end."""
    is_command: bool = False
    attachments: list[Attachment] = field(default_factory=list)
    held: bool = False
    """It waits on this machine, because the session's own machine does not have it yet."""
    editing_until: float | None = None
    """Someone is editing it, so it waits: at most until this time."""
    problem: str | None = None
    """Why it is unconfirmed or failed."""
    item: str | None = None
    """The user item that it became."""
    created_at: float = 0.0
    sent_at: float | None = None

    @property
    def prompt(self) -> str:
        """What the agent is given: the text, and the path of each attachment for it to read."""
        files = "\n".join(f"Attached file: {attachment.path}" for attachment in self.attachments)
        return "\n\n".join(part for part in (self.text, files) if part)
