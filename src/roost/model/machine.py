"""A machine that runs Roost."""

from dataclasses import dataclass
from typing import Literal

from roost.model.wire import Data


@dataclass
class Machine(Data):
    id: str
    name: str
    version: str = ""
    home: str = ""
    """The user's home folder there, for showing short paths."""
    state: Literal["online", "connecting", "offline"] = "online"
