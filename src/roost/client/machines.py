"""The API's routes about machines. `machine` is an id or a name."""

from roost.client.transport import Transport, route
from roost.model.errors import NotFound
from roost.model.machine import JoinFleet, Machine, MachineEdit, NewMachine
from roost.model.requests import NewSession
from roost.model.session import Session


def machines(client: Transport) -> list[Machine]:
    """The daemon's own machine, then those that it watches."""
    return client.call(list[Machine], "GET", "machines")


def find(client: Transport, machine: str) -> Machine:
    known = machines(client)
    for found in (m for field in ("id", "name") for m in known if getattr(m, field) == machine):
        return found
    raise NotFound(f"There is no machine {machine!r}. `roost machine` lists them.")


def add(client: Transport, request: NewMachine) -> Machine:
    return client.call(Machine, "POST", "machines", request)


def rename(client: Transport, machine: str, name: str) -> Machine:
    return client.call(Machine, "PATCH", route("machines", machine), MachineEdit(name))


def reconnect(client: Transport, machine: str) -> Machine:
    return client.call(Machine, "POST", route("machines", machine, "reconnect"))


def remove(client: Transport, machine: str, *, force: bool = False) -> None:
    client.request("DELETE", route("machines", machine), force=force)


def join(client: Transport, request: JoinFleet) -> Machine:
    return client.call(Machine, "POST", "fleet", request)


def leave(client: Transport, *, force: bool = False) -> None:
    client.request("DELETE", "fleet", force=force)


def start(client: Transport, machine: str, request: NewSession) -> Session:
    """Start a session on a machine. Another machine uses its own login environment, never `request.env`."""
    return client.call(Session, "POST", route("machines", machine, "sessions"), request)
