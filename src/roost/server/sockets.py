"""What the WebSocket routes share."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect


async def frames(socket: WebSocket) -> AsyncIterator[bytes | str]:
    while (message := await socket.receive())["type"] == "websocket.receive":
        yield message["bytes"] if message.get("bytes") is not None else message["text"]


async def until_one_ends(*directions: Coroutine[Any, Any, None]) -> None:
    tasks = [asyncio.create_task(direction) for direction in directions]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            with suppress(WebSocketDisconnect, RuntimeError):  # both mean that the other side has gone
                task.result()
    finally:
        for task in tasks:
            task.cancel()
