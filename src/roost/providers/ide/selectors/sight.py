"""One chat panel as the page's script sees it."""

from dataclasses import dataclass, field
from typing import Literal

from roost.model.approval import Approval


@dataclass
class Shown:
    """One message, as the page shows it."""

    kind: Literal["user", "assistant", "thinking", "tool", "error"]
    serial: int
    """Changes with the text."""
    text: str | None = None
    """From the page, None where it was sent before."""
    row: int | None = None
    """Its place in a list that draws only the rows in view."""


@dataclass
class Sight:
    """What the page shows of one chat panel at one moment."""

    state: Literal["idle", "working", "blocked", "unknown"] = "unknown"
    missing: str | None = None
    """The key of the profile without whose match the panel is not understood."""
    id: str | None = None
    mark: str = ""
    title: str = ""
    model: str = ""
    has_draft: bool = False
    stops: int = 0
    """Changes when its stop button is clicked."""
    messages: list[Shown] = field(default_factory=list)
    approvals: list[Approval] = field(default_factory=list)

    @property
    def prompts(self) -> list[str]:
        return [message.text or "" for message in self.messages if message.kind == "user"]
