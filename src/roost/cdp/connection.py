"""The socket to a browser, and the targets attached through it."""

import asyncio
import http.client
import itertools
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from roost.model import wire
from roost.model.errors import Unavailable

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

Json = dict[str, Any]

_CONNECT_SECONDS = 10
_REPLY_SECONDS = 60
_MESSAGE_BYTES = 256 * 1024 * 1024
_VERSION_BYTES = 64 * 1024


class ProtocolError(Exception):
    """A call was refused, or got no reply. Whether it took effect is not known."""


class ScriptError(ProtocolError):
    """The page is there, but the script threw."""


class Target:
    """The browser itself, a page, or a frame in a process of its own."""

    def __init__(self, connection: "Connection", session: str | None) -> None:
        self.connection = connection
        self.session = session
        self.gone = asyncio.Event()
        self.listeners: dict[str, Callable[[Json], object]] = {}
        self.replies: dict[int, asyncio.Future[Json]] = {}

    async def call(self, method: str, params: Json | None = None, *, patient: bool = False) -> Json:
        """Call a method of the protocol and give its result. A `patient` call has no time limit."""
        if self.gone.is_set():
            raise ProtocolError("the window has gone")
        number = next(self.connection.numbers)
        reply = self.replies[number] = asyncio.get_running_loop().create_future()
        session = {"sessionId": self.session} if self.session else {}
        try:
            async with asyncio.timeout(None if patient else _REPLY_SECONDS):
                await self.connection.send({"id": number, "method": method, "params": params or {}} | session)
                message = await reply
        except TimeoutError:
            raise ProtocolError("the window does not answer") from None
        finally:
            del self.replies[number]
        if "error" in message:
            raise ProtocolError(message["error"].get("message", "refused"))
        result: Json = message.get("result", {})
        return result

    async def detach(self) -> None:
        with suppress(ProtocolError):
            await self.connection.browser.call("Target.detachFromTarget", {"sessionId": self.session})
        self.end()

    def end(self) -> None:
        self.gone.set()
        self.connection.targets.pop(self.session, None)
        for reply in self.replies.values():
            if not reply.done():
                reply.set_result({"error": {"message": "the window has gone"}})


class Connection:
    """One WebSocket to a browser, which hands each reply and event to its target."""

    def __init__(self, socket: "ClientConnection") -> None:
        self.numbers = itertools.count(1)
        self.targets: dict[str | None, Target] = {}
        self.browser = self.target(None)
        self._socket = socket

    def target(self, session: str | None) -> Target:
        if session not in self.targets:
            self.targets[session] = Target(self, session)
        return self.targets[session]

    async def attach(self, target_id: str) -> Target:
        attached = await self.browser.call("Target.attachToTarget", {"targetId": target_id, "flatten": True})
        return self.target(attached["sessionId"])

    async def send(self, message: Json) -> None:
        from websockets.exceptions import ConnectionClosed

        try:
            await self._socket.send(wire.encode(message), text=True)
        except ConnectionClosed:
            raise ProtocolError("the connection has closed") from None

    async def listen(self) -> None:
        from websockets.exceptions import ConnectionClosed

        try:
            while True:
                self._dispatch(wire.foreign_object(await self._socket.recv(decode=False)) or {})
        except ConnectionClosed:
            pass
        finally:
            for target in list(self.targets.values()):
                target.end()

    def _dispatch(self, message: Json) -> None:
        method, params = message.get("method"), message.get("params", {})
        if method == "Target.detachedFromTarget" and (detached := self.targets.get(params["sessionId"])):
            detached.end()
        if (target := self.targets.get(message.get("sessionId"))) is None:
            return
        if (reply := target.replies.get(message.get("id", 0))) and not reply.done():
            reply.set_result(message)
        elif listener := target.listeners.get(method or ""):
            listener(params)


@asynccontextmanager
async def connect(address: str, path: str | None = None) -> AsyncIterator[Connection]:
    """Connect to the browser at HOST:PORT; given its socket's `path`, only to that very run of it."""
    path = path or await asyncio.to_thread(_socket_path, address)
    from websockets.asyncio import client
    from websockets.exceptions import WebSocketException

    try:
        socket = await client.connect(
            f"ws://{address}{path}",
            max_size=_MESSAGE_BYTES,
            open_timeout=_CONNECT_SECONDS,
            close_timeout=1,
            ping_timeout=_REPLY_SECONDS,
            compression=None,
            proxy=None,
        )
    except (OSError, WebSocketException) as error:
        raise Unavailable(f"The debug port at {address} refused the connection ({error}).") from error
    connection = Connection(socket)
    listening = asyncio.create_task(connection.listen())
    try:
        yield connection
    finally:
        await socket.close()
        await listening


def _socket_path(address: str) -> str:
    request = http.client.HTTPConnection(address, timeout=_CONNECT_SECONDS)
    try:
        request.request("GET", "/json/version")
        version = wire.foreign_object(request.getresponse().read(_VERSION_BYTES)) or {}
    except OSError as error:
        raise Unavailable(f"Nothing answers at {address}.") from error
    except (http.client.HTTPException, UnicodeError):
        version = {}
    finally:
        request.close()
    # Only the path is taken, so that a reply cannot send Roost to another host.
    path = urlsplit(str(version.get("webSocketDebuggerUrl", ""))).path
    if not path.startswith("/"):
        raise Unavailable(f"What answers at {address} is no debug port.")
    return path
