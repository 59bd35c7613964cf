"""Passing a request or a socket on to another machine's API, and letting another machine into this one's.

A route that acts on a session raises `Elsewhere` for a far one, and so needs no code of its own for it.
"""

from contextlib import suppress

from fastapi import Request, Response, WebSocket, WebSocketDisconnect
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from roost.machines import protocol, requests
from roost.machines.errors import LinkError
from roost.machines.multiplexer import Channel
from roost.machines.peer import Peer
from roost.machines.registry import Machines
from roost.machines.remote_courier import RemoteCourier, reads_as_command
from roost.model import wire
from roost.model.errors import Conflict, Elsewhere, Invalid, NotFound, RoostError
from roost.model.message import Message
from roost.model.requests import MessageEdit, NewMessage
from roost.server.guard import API, problem
from roost.server.sockets import frames, until_one_ends

# Nothing that a browser would run: the answer is served from this daemon's origin.
_SAFE_TYPES = ("application/json", "text/plain", "text/markdown", "image/png", "image/jpeg")


def entrance(app: ASGIApp, token: str) -> ASGIApp:
    """The API for the gateway, which has already decided what a link may reach."""
    credentials = [(b"host", b"localhost"), (b"authorization", f"Bearer {token}".encode())]

    async def enter(scope: Scope, receive: Receive, send: Send) -> None:
        inner = {**scope, "path": f"{API}/{scope['path']}", "headers": [*credentials, *scope["headers"]]}
        await app(inner, receive, send)

    return enter


async def forward_session(connection: HTTPConnection, far: Elsewhere) -> Response | None:
    machines: Machines = connection.app.state.machines
    prefix = f"{API}/sessions/{connection.path_params.get('id')}"
    try:
        if not connection.scope["path"].startswith(prefix) or far.machine not in machines.peers:
            raise NotFound(str(far))
        peer, rest = machines.peers[far.machine], connection.scope["path"].removeprefix(prefix)
        path = f"sessions/{far.session}{rest}"
        if isinstance(connection, WebSocket):
            return await _forward_socket(connection, peer, path)
        assert isinstance(connection, Request)
        if message := await _act_on_queue(connection, machines.couriers[far.machine], far.session, rest):
            return Response(
                wire.encode(message), 201 if rest == "/messages" else 200, None, "application/json"
            )
        return await forward(connection, peer, path)
    except RoostError as error:
        return problem(error)


async def forward(request: Request, peer: Peer, path: str) -> Response:
    body = await request.body()
    if not path.endswith("/attachments") and (fields := wire.foreign_object(body)):
        if "env" in fields:
            body = wire.encode(
                fields := fields | {"env": None}
            )  # this machine's variables and keys stay here
        if path == "sessions" and "args" in fields:
            # A preset keeps its secret arguments here. A mask that is unknown here may be that machine's.
            with suppress(Invalid, wire.DecodeError):
                args = wire.convert(fields["args"], list[str])
                body = wire.encode(
                    fields | {"args": request.app.state.daemon.secret_arguments.revealed(args)}
                )
    query, kind = request.scope["query_string"].decode("latin-1"), request.headers.get("content-type", "")
    return _response(
        await requests.call(peer, protocol.Request("http", request.method, path, query, kind), body)
    )


async def _act_on_queue(
    request: Request, courier: RemoteCourier, session_id: str, rest: str
) -> Message | None:
    """Send a message to a far session, or change one that still waits here. None for other requests."""
    if not rest.startswith("/messages"):
        return None
    body = await request.body()
    session, outbox = request.app.state.daemon.session(session_id), courier.sessions.outbox(session_id)
    try:
        match request.method, *rest.split("/")[2:]:
            case ("POST",):
                return await courier.send(session, wire.decode(body, NewMessage))
            case "PATCH", str(name) if outbox.holds(name):
                edit = wire.decode(body, MessageEdit)
                return outbox.edit(name, edit, is_command=reads_as_command(session, edit.text or ""))
            case "POST", str(name), "now" if outbox.holds(name):
                raise Conflict("The message has not reached its machine yet, so it cannot be sent now.")
            case "POST", str(name), "withdraw" if outbox.holds(name):
                courier.wake()
                return outbox.withdraw(name)
            case method, str(name), *_ if outbox.holds(name):
                courier.wake()
                return outbox.cancel(name) if method == "DELETE" else outbox.retry(name)
    except wire.DecodeError as error:
        raise Invalid(f"body: {error}. See {API}/openapi.json.") from error
    return None


async def _forward_socket(socket: WebSocket, peer: Peer, path: str) -> Response | None:
    query = socket.scope["query_string"].decode("latin-1")
    with await requests.begin(peer, protocol.Request("websocket", "GET", path, query)) as channel:
        if (reply := await requests.reply(peer, channel)).status != 101:
            return _response(reply)
        await socket.accept()
        with suppress(LinkError):
            await until_one_ends(_show(socket, channel), _listen(socket, channel))
    with suppress(RuntimeError, WebSocketDisconnect):  # it has closed already
        await socket.close()
    return None


async def _show(socket: WebSocket, channel: Channel) -> None:
    while True:
        frame = await channel.receive(protocol.MESSAGE_BYTES)
        await (socket.send_bytes(frame) if isinstance(frame, bytes) else socket.send_text(frame))


async def _listen(socket: WebSocket, channel: Channel) -> None:
    async for frame in frames(socket):
        await channel.send(frame)


def _response(reply: requests.Reply) -> Response:
    """A far machine's reply as a response, which can neither redirect the browser nor sign it out."""
    status = reply.status
    if not (200 <= status < 300 or 400 <= status < 600) or status == 401:
        return problem(LinkError(f"That machine answered with status {status}. Check its version of Roost."))
    kind = reply.content_type.partition(";")[0]
    body = b"" if status in (204, 205) else reply.body
    return Response(body, status, media_type=kind if kind in _SAFE_TYPES else "application/octet-stream")
