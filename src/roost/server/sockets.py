"""What the WebSocket routes share."""

from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect

from roost.system.tasks import first_to_end


async def frames(socket: WebSocket) -> AsyncIterator[bytes | str]:
    while (message := await socket.receive())["type"] == "websocket.receive":
        yield message["bytes"] if message.get("bytes") is not None else message["text"]


async def until_one_ends(*directions: Coroutine[Any, Any, None]) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # both mean that the other side has gone
        await first_to_end(*directions)
