"""JSON-RPC with an app-server, in WebSocket frames on its Unix socket or in lines on its streams."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from itertools import count
from typing import Any

from websockets.asyncio.client import unix_connect
from websockets.exceptions import WebSocketException

from roost import __version__
from roost.model import limits, wire
from roost.model.errors import Conflict, Unavailable
from roost.system.tasks import end, spawn, within

_ANSWER_SECONDS = 60.0
_SOCKET: Any = {"compression": None, "ping_interval": None, "max_size": limits.TRANSCRIPT_LINE_BYTES}


class Refused(Exception):
    """The server answered with an error, and so has not done what was asked."""


@contextmanager
def explained() -> Iterator[None]:
    """Turns the failure of a call into an error for the user."""
    try:
        yield
    except Refused as refusal:
        raise Conflict(f"Codex refused: {refusal}. Use its terminal.") from refusal
    except OSError as error:
        raise Unavailable("Codex's app-server does not answer. Use its terminal.") from error


class Rpc:
    """A connection to an app-server: calls go out, and all else arrives in `inbox`."""

    def __init__(self, send: Callable[[bytes], Awaitable[None]]) -> None:
        self.inbox: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
        """The server's notifications and requests, and None when it has gone."""
        self._send = send
        self._ids = count(1)
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}

    async def call(self, method: str, **params: Any) -> Any:
        """Call a method, and give its result. Raises `Refused`, or `OSError` if the outcome is not known."""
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
            await self._send(wire.encode(message))
        except WebSocketException as error:
            raise ConnectionError("the connection closed") from error

    async def listen(self, frames: AsyncIterable[str | bytes]) -> None:
        try:
            with suppress(WebSocketException):
                async for frame in frames:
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
    try:
        async with _greeted(Rpc(partial(socket.send, text=True)), socket) as rpc:
            yield rpc
    finally:
        socket.transport.abort()


@asynccontextmanager
async def private_server(argv: list[str], cwd: str, env: dict[str, str]) -> AsyncIterator[Rpc]:
    """A server for a few calls. It ends with its input, and so cannot outlive the daemon."""
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    server = await asyncio.create_subprocess_exec(
        *argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=nowhere, limit=limits.TRANSCRIPT_LINE_BYTES
    )
    given, answers = server.stdin, server.stdout
    assert given and answers

    async def send(line: bytes) -> None:
        given.write(line + b"\n")
        await given.drain()

    try:
        async with _greeted(Rpc(send), answers) as rpc:
            yield rpc
    finally:
        given.close()
        try:
            await within(server.communicate(), _ANSWER_SECONDS)  # until then it holds its threads' locks
        except TimeoutError:
            server.terminate()


@asynccontextmanager
async def _greeted(rpc: Rpc, frames: AsyncIterable[str | bytes]) -> AsyncIterator[Rpc]:
    listening = spawn(rpc.listen(frames))
    try:
        client = {"name": "roost", "version": __version__}
        await rpc.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        await rpc.write(method="initialized")
        yield rpc
    finally:
        await end(listening)
