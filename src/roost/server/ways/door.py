"""The listening socket of a way in, and what a way is given to open it."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import NoReturn, Protocol

import uvicorn
from uvicorn.server import ServerState

from roost.server.guard import WAY
from roost.system.home import Home


@dataclass
class Opening:
    """A way that is ready for requests."""

    origin: str
    place: str | None = None
    fingerprint: str | None = None
    doubt: str | None = None
    """Why it may not work yet."""


@dataclass
class Door:
    """What a way is given to open itself: the application to serve, and whom to tell."""

    home: Home
    env: dict[str, str]
    port: int
    """The daemon's own."""
    place: str | None
    """That of the last `Opening`, unless the user has just chosen the way."""
    config: uvicorn.Config
    announce: Callable[[Opening], None]

    @asynccontextmanager
    async def serving(
        self, listener: socket.socket, opening: Opening, tls: ssl.SSLContext | None = None
    ) -> AsyncIterator[None]:
        """Serve the application on this socket. No connection outlasts the block."""
        shared, marks = ServerState(), {WAY: opening.origin}

        def connection() -> asyncio.Protocol:
            kind: Callable[..., asyncio.Protocol] = self.config.http_protocol_class
            return kind(config=self.config, server_state=shared, app_state=marks)

        server = await asyncio.get_running_loop().create_server(connection, sock=listener.dup(), ssl=tls)
        try:
            self.announce(opening)
            yield
        finally:
            marks[WAY] = ""  # one that is still in its TLS handshake is not listed, and will match no host
            server.close()
            for each in list(shared.connections):
                each.transport.abort()


class Way(Protocol):
    """The names that each way's module has."""

    OFFER: str
    """Who can reach the daemon this way, and who can read the traffic."""
    NOTES: tuple[str, ...]
    """What else to know once it is open."""
    LONGEST_PAUSE: float
    """Between tries to open it again, in seconds."""

    async def check(self, env: dict[str, str]) -> None:
        """Raises `Conflict` if this machine does not have the way now. It opens nothing."""

    async def keep_open(self, door: Door) -> NoReturn:
        """Open the way and keep it so. Raises `Conflict` when it cannot be opened, or is lost."""
