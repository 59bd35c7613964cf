"""Other machines, the fleet, and the socket through which another machine watches this one."""

from contextlib import suppress
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Path, Request, Response, WebSocket
from starlette.requests import HTTPConnection

from roost.machines.errors import LinkError
from roost.machines.gateway import TOOLS
from roost.machines.multiplexer import Multiplexer
from roost.machines.registry import Machines
from roost.model.errors import Forbidden
from roost.model.machine import JoinFleet, Machine, MachineEdit, NewMachine
from roost.server import forwarding
from roost.server.guard import API
from roost.server.routing import api_router
from roost.server.sockets import frames, until_one_ends

router = api_router("machines")


async def _machines(connection: HTTPConnection) -> Machines:
    machines: Machines = connection.app.state.machines
    return machines


All = Annotated[Machines, Depends(_machines)]
Reference = Annotated[str, Path(description="A machine's id or name")]


@router.get("/machines")
async def list_machines(machines: All) -> list[Machine]:
    """This machine, then those that it watches."""
    return machines.all()


@router.post("/machines", status_code=201)
async def add_machine(machines: All, request: NewMachine) -> Machine:
    """Watches a machine over SSH, starting its daemon if needed. Nothing is kept unless it answers."""
    return await machines.add(request)


@router.patch("/machines/{machine}")
async def rename_machine(machines: All, machine: Reference, edit: MachineEdit) -> Machine:
    return machines.rename(machine, edit.name)


@router.delete("/machines/{machine}", status_code=204)
async def remove_machine(machines: All, machine: Reference, force: bool = False) -> None:
    """Stops watching a machine and forgets its replica; its agents go on.

    Without `force`, it is refused while messages wait for that machine.
    """
    await machines.remove(machine, force=force)


@router.post("/machines/{machine}/reconnect")
async def reconnect_machine(machines: All, machine: Reference) -> Machine:
    """Tries a machine's link now, with a new budget, and answers with the outcome of that try."""
    return await machines.reconnect(machine)


@router.api_route(
    "/machines/{machine}/{path:path}", methods=["GET", "POST", "DELETE"], include_in_schema=False
)
async def use_machine(request: Request, machines: All, machine: Reference, path: str) -> Response:
    """`POST sessions`, and the routes in `TOOLS`, as that machine serves them."""
    if path.partition("/")[0] not in TOOLS and (request.method, path) != ("POST", "sessions"):
        raise Forbidden("That is not reachable through a link. Use that machine's own dashboard.")
    if peer := machines.peers.get(machines.find(machine).id):
        return await forwarding.forward(request, peer, path)
    here = f"{request.app.state.site.base_path}{API}/{quote(path)}?{request.url.query}"
    return Response(status_code=307, headers={"Location": here})


@router.post("/fleet")
async def join_fleet(machines: All, request: JoinFleet) -> Machine:
    """Joins this machine to a NATS fleet. Nothing is kept unless the server admits it."""
    return await machines.join(request)


@router.delete("/fleet", status_code=204)
async def leave_fleet(machines: All, force: bool = False) -> None:
    """Takes this machine out of its fleet, and forgets the fleet's other machines."""
    await machines.leave(force=force)


@router.websocket("/link")
async def serve_link(socket: WebSocket, machines: All) -> None:
    await socket.accept()
    multiplexer = machines.gateway.multiplexer()
    try:
        with suppress(LinkError):
            await until_one_ends(_send(socket, multiplexer), _listen(socket, multiplexer))
    finally:
        multiplexer.fail(LinkError("The watching machine has gone."))


async def _send(socket: WebSocket, multiplexer: Multiplexer) -> None:
    while True:
        await socket.send_bytes(await multiplexer.drain())


async def _listen(socket: WebSocket, multiplexer: Multiplexer) -> None:
    async for frame in frames(socket):
        multiplexer.feed(frame if isinstance(frame, bytes) else frame.encode())
