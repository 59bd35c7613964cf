"""JSON-RPC in WebSocket frames on the app-server's Unix socket."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Any

from websockets.asyncio.client import ClientConnection, unix_connect
from websockets.exceptions import WebSocketException

from roost import __version__
from roost.model import limits, wire
from roost.system.tasks import spawn, within

_ANSWER_SECONDS = 60.0
_SOCKET: Any = {"compression": None, "ping_interval": None, "max_size": limits.TRANSCRIPT_LINE_BYTES}


class Refused(Exception):
    """The server answered with an error, and so has not done what was asked."""


class Rpc:
    def __init__(self, socket: ClientConnection) -> None:
        self.inbox: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
        """The server's notifications and requests, and None when it has gone."""
        self._socket = socket
        self._ids = count(1)
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}

    async def call(self, method: str, **params: Any) -> Any:
        """Raises `Refused`, or an `OSError` if the outcome is not known."""
        number = next(self._ids)
        reply = self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            await self.write(id=number, method=method, params=params)
            answer = await within(reply, _ANSWER_SECONDS)
        finally:
            del self._waiting[number]
        if "error" in answer:
            raise Refused(f"{method}: {answer['error'].get('message') or 'no reason given'}")
        return answer.get("result")

    async def write(self, **message: Any) -> None:
        try:
            await self._socket.send(wire.encode(message), text=True)
        except WebSocketException as error:
            raise ConnectionError("the connection closed") from error

    async def listen(self) -> None:
        try:
            with suppress(WebSocketException):
                async for frame in self._socket:
                    message = wire.foreign_object(frame) or {}
                    if "method" in message:
                        self.inbox.put_nowait(message)
                    elif (reply := self._waiting.get(message.get("id", 0))) and not reply.done():
                        reply.set_result(message)
        finally:
            self.inbox.put_nowait(None)
            for reply in self._waiting.values():
                if not reply.done():
                    reply.set_exception(ConnectionError("the connection closed"))


@asynccontextmanager
async def connected(path: str) -> AsyncIterator[Rpc]:
    try:
        socket = await unix_connect(path, open_timeout=_ANSWER_SECONDS, **_SOCKET)
    except WebSocketException as error:
        raise Refused(str(error)) from error
    rpc = Rpc(socket)
    listening = spawn(rpc.listen())
    try:
        client = {"name": "roost", "version": __version__}
        await rpc.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        await rpc.write(method="initialized")
        yield rpc
    finally:
        listening.cancel()
        socket.transport.abort()
