"""What `roost doctor` finds, and what Roost has mended by itself."""

from dataclasses import dataclass
from typing import Literal

from roost.model.wire import Data


@dataclass
class Check(Data):
    """One finding of `roost doctor`."""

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


@dataclass
class Recovery(Data):
    """A notice that Roost has replaced a database that was damaged or lost."""

    at: float
    text: str
    """What happened, what came back, and what is left for the user to do."""
