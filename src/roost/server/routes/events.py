"""The event socket: the one way in which browsers, the CLI and other machines follow the log."""

from fastapi import WebSocket

from roost.model import wire
from roost.server.context import TheDaemon
from roost.server.routing import api_router
from roost.server.sockets import frames, until_one_ends
from roost.store.feed import Follower

router = api_router()


@router.websocket("/events")
async def follow_events(socket: WebSocket, daemon: TheDaemon, cursor: str | None = None) -> None:
    await socket.accept()
    with daemon.feed.follow(cursor) as follower:
        await until_one_ends(_send(socket, follower), _listen(socket, follower))


async def _send(socket: WebSocket, follower: Follower) -> None:
    while True:
        await socket.send_text((await follower.next()).decode())


async def _listen(socket: WebSocket, follower: Follower) -> None:
    async for frame in frames(socket):
        if frame == "ping":
            follower.ping()
            continue
        match wire.foreign_object(frame):
            case {"type": "viewing", "sessions": list(sessions)}:
                follower.view(frozenset(map(str, sessions)))
            case {"type": "tails", "sessions": list(sessions)}:
                follower.stream(frozenset(map(str, sessions)))
