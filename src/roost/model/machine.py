"""A machine that runs Roost, and the requests that link machines."""

from dataclasses import dataclass
from typing import Literal

from roost.model.wire import Data

PROTOCOL = 2
"""The links' version. It rises with a change that an older daemon would misread, and so must refuse."""
GREETING = "roost-link "
"""Begins the line that `roost machine serve` prints before it relays."""
SHUT_DOWN_STATUS = 3
"""The exit status of `roost machine serve` when its daemon was stopped on purpose."""
OUT_OF_REACH = "link"
"""The `state_source` of a session that is disconnected because its machine is."""


@dataclass
class Membership(Data):
    """This machine's place in a NATS fleet."""

    url: str
    """Without its password."""
    name: str
    connected: bool = False
    watching: bool = False
    """It follows the other machines, as well as being followed."""
    problem: str | None = None


@dataclass
class Machine(Data):
    """This machine or one that it watches, and the state of the link to it."""

    id: str
    name: str
    version: str = ""
    home: str = ""
    """The user's home folder there, for showing short paths."""
    state: Literal["online", "connecting", "offline"] = "online"
    """`connecting`: the link is being tried, or the replica catches up. `offline`: the tries are spent."""
    link: Literal["local", "ssh", "nats"] = "local"
    address: str = ""
    """The SSH target, or the name in the fleet."""
    since: float = 0.0
    """When it last came online, or stopped being so."""
    problem: str | None = None
    """Why it is not online."""
    lagging: bool = False
    """It is online, but slow to answer, or its replica is behind."""
    latency: float | None = None
    """Seconds for a round trip. This and `lag` are in `GET /machines` and `link` events, not in the log."""
    lag: float | None = None
    """Seconds by which the replica follows the machine."""
    fleet: Membership | None = None


@dataclass
class NewMachine(Data):
    """A request to watch a machine over SSH."""

    target: str
    """What `ssh` takes: a host, `user@host`, `ssh://user@host:port`, or an alias from its config."""
    name: str | None = None
    command: str | None = None
    """The path of `roost` there, if it is not on the PATH."""


@dataclass
class MachineEdit(Data):
    name: str


@dataclass
class JoinFleet(Data):
    """A request to join a NATS fleet. The files that it names are on the daemon's machine."""

    url: str
    name: str | None = None
    creds: str | None = None
    ca: str | None = None
    cert: str | None = None
    key: str | None = None
    worker: bool = False
    """Be followed, but follow nobody."""
