"""What `roost doctor` finds."""

from dataclasses import dataclass
from typing import Literal

from roost.model.wire import Data


@dataclass
class Check(Data):
    subject: str
    status: Literal["ok", "note", "warning", "problem"]
    """A note is a fact, such as an agent that is not installed. A warning may cause trouble. A problem
    does, and only it makes `roost doctor` fail."""
    text: str
    cure: str = ""
    """What to do about it."""


@dataclass
class Checkup(Data):
    version: str
    """The daemon's."""
    checks: list[Check]
