"""The far end of a link: it serves the channels that a watching machine opens."""

import time
from contextlib import suppress
from urllib.parse import quote

from starlette.types import ASGIApp, Message, Scope

from roost.machines.errors import LinkError
from roost.machines.multiplexer import Channel, Multiplexer
from roost.machines.protocol import HEAD_BYTES, Cursor, Request, Response
from roost.machines.source import Source
from roost.model import limits, wire
from roost.model.errors import Forbidden, NotFound, RoostError, TooLate
from roost.system.tasks import spawn

TOOLS = ("providers", "folders", "runtimes", "worktrees", "ides", "comparisons")
"""A link reaches only these parts of the API, the sums of usage, starting a session and all under one."""


class Gateway:
    """Answers a watching machine's channels with a pulse, the log, or the permitted parts of the API."""

    def __init__(self, source: Source, api: ASGIApp) -> None:
        """`api` takes a path below /api/v1, and asks for no credential."""
        self._source = source
        self._api = api

    def multiplexer(self) -> Multiplexer:
        return Multiplexer(lambda channel: spawn(self._serve(channel)))

    async def _serve(self, channel: Channel) -> None:
        with channel, suppress(LinkError, wire.DecodeError):
            request = wire.decode(await channel.receive(HEAD_BYTES), Request)
            if request.kind == "pulse":
                if request.repeat_tails:
                    self._source.repeat_tails()
                await channel.send(wire.encode(self._source.pulse()))
            elif request.kind == "log":
                sending = spawn(self._send_log(channel, request.place or Cursor()))
                await channel.ended.wait()
                sending.cancel()
            else:
                await self._serve_api(channel, request)

    async def _send_log(self, channel: Channel, cursor: Cursor) -> None:
        with channel, suppress(LinkError), self._source.export(cursor) as export:
            while True:
                update = await export.next()
                if update.batch:
                    cursor.advance(update.batch)
                await channel.send(wire.encode(update))

    async def _serve_api(self, channel: Channel, request: Request) -> None:
        exchange = _Exchange(channel, self._source)
        try:
            self._admit(request)
        except RoostError as error:
            await exchange.respond(error.status, "application/json", wire.encode({"error": str(error)}))
            return
        if request.kind == "http":
            body = await channel.receive_bytes(limits.UPLOAD_BYTES)
            exchange.first = {"type": "http.request", "body": body}
        await self._api(_scope(request), exchange.receive, exchange.send)

    def _admit(self, request: Request) -> None:
        if request.expires is not None and time.time() > request.expires:
            raise TooLate("The request took too long to reach that machine, so it was dropped. Try again.")
        match request.path.split("/"):
            case [tool, *_] if tool in TOOLS:
                pass
            case ["usage", "sums"]:
                pass
            case ["sessions"] if request.method == "POST":
                pass
            case ["sessions", session, *rest] if rest != ["marks"]:
                if not self._source.owns(session):
                    raise NotFound("That machine has no such session. `roost ls --all` lists them.")
            case _:
                raise Forbidden("That is not reachable through a link. Use that machine's own dashboard.")


class _Exchange:
    """One request or socket, as ASGI on one side and a channel on the other."""

    def __init__(self, channel: Channel, source: Source) -> None:
        self.first: Message | None = {"type": "websocket.connect"}
        self._channel = channel
        self._source = source
        self._is_socket = False
        self._start: Message = {}
        self._body = bytearray()

    async def receive(self) -> Message:
        if first := self.first:
            self.first = None
            return first
        try:
            frame = await self._channel.receive(limits.FRAME_BYTES)
        except LinkError:
            return {"type": "websocket.disconnect" if self._is_socket else "http.disconnect", "code": 1001}
        return {"type": "websocket.receive", "bytes" if isinstance(frame, bytes) else "text": frame}

    async def send(self, message: Message) -> None:
        with suppress(LinkError):  # `receive` tells the route
            match message["type"].removeprefix("websocket."):
                case "accept":
                    self._is_socket = True
                    await self._channel.send(wire.encode(Response(101)))
                case "send":
                    await self._channel.send(message.get("text") or message.get("bytes") or b"")
                case "close":
                    self._channel.close()
                case "http.response.start":
                    self._start = message
                case "http.response.body":
                    self._body += message.get("body", b"")
                    if not message.get("more_body"):
                        kind = dict(self._start["headers"]).get(b"content-type", b"").decode()
                        await self.respond(self._start["status"], kind, bytes(self._body))

    async def respond(self, status: int, content_type: str, body: bytes) -> None:
        await self._channel.send(wire.encode(Response(status, content_type, self._source.head)))
        await self._channel.send(body)


def _scope(request: Request) -> Scope:
    return {
        "type": request.kind,
        "asgi": {"version": "3.0"},
        "http_version": "1.1",
        "scheme": "http" if request.kind == "http" else "ws",
        "method": request.method,
        "path": request.path,
        "query_string": quote(request.query, safe="%&=+").encode(),
        "headers": [(b"content-type", request.content_type.encode())],
        "extensions": {"websocket.http.response": {}},
    }
