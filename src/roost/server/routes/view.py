"""The remote view's socket: it takes the messages of `model.view`, and sends one JPEG for each `next`."""

import asyncio

from fastapi import APIRouter, WebSocket

from roost.model import view, wire
from roost.providers.base import RemoteView
from roost.server.context import Live
from roost.server.sockets import frames, until_one_ends
from roost.sessions import commands

router = APIRouter()

_AHEAD = 2  # pictures that may be asked for in advance, so that a far viewer does not wait for each
_PICTURE_SECONDS = 1 / 20


@router.websocket("/sessions/{id}/view")
async def view_window(socket: WebSocket, live: Live) -> None:
    window = await commands.open_view(live)
    wanted: asyncio.Queue[view.Next] = asyncio.Queue(_AHEAD)
    try:
        await socket.accept()
        await until_one_ends(_show(socket, window, wanted), _listen(socket, window, wanted))
    finally:
        await window.close()


async def _show(socket: WebSocket, window: RemoteView, wanted: asyncio.Queue[view.Next]) -> None:
    while await wanted.get() and (picture := await window.picture()):
        await socket.send_bytes(picture)
        await asyncio.sleep(_PICTURE_SECONDS)
    await socket.send_json({"type": "exit"})
    await socket.close()


async def _listen(socket: WebSocket, window: RemoteView, wanted: asyncio.Queue[view.Next]) -> None:
    async for frame in frames(socket):
        try:
            message = view.decode(frame)
        except wire.DecodeError as error:
            await socket.send_json({"type": "error", "error": f"That is no remote view message: {error}."})
            continue
        if not isinstance(message, view.Next):
            await window.act(message)
        elif not wanted.full():
            wanted.put_nowait(message)
