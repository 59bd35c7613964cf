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
    """A file that was uploaded to go with a message."""

    name: str
    path: str
    """Where the file is on the session's machine."""
    size: int
    media_type: str = ""
    """Set only for an image that models can read, such as `image/png`."""

    @property
    def line(self) -> str:
        """What tells an agent of it, where it is not given as an image."""
        return f"Attached file: {self.path}"


@dataclass
class Message(Data):
    """A message in a session's queue, and how far it has got towards the agent."""

    id: str
    session: str
    text: str
    status: MessageStatus = "queued"
    position: int = 0
    now: bool = False
    """Goes to the agent's own mid-turn queue without waiting for the turn to end."""
    is_command: bool = False
    attachments: list[Attachment] = field(default_factory=list)
    inlines_images: bool = False
    """Its images go to the model as images. Otherwise the agent is given their paths, as for other files."""
    instead_of: str | None = None
    """A user item. The agent first goes back to just before it."""
    at: float | None = None
    """It is not sent before this time, and holds up no other message until then."""
    continues: bool = False
    """Roost wrote it, to have the agent finish a turn that was cut short."""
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

    def is_due(self, now: float) -> bool:
        return self.at is None or self.at <= now

    @property
    def images(self) -> list[Attachment]:
        """The attachments that the agent is given as images."""
        return [each for each in self.attachments if each.media_type and self.inlines_images]

    @property
    def prompt(self) -> str:
        """The text that the agent is given: the user's, and the path of each file for it to read."""
        images = self.images
        files = "\n".join(each.line for each in self.attachments if each not in images)
        return "\n\n".join(part for part in (self.text, files) if part)
