"""The remote view's socket: it takes the messages of `model.view`, and sends one JPEG for each `next`."""

import asyncio

from fastapi import WebSocket, WebSocketDisconnect

from roost.model import view, wire
from roost.providers.base import RemoteView
from roost.server.context import Live
from roost.server.routing import api_router
from roost.server.sockets import frames, until_one_ends
from roost.sessions import commands

router = api_router()

_AHEAD = 2  # pictures that may be asked for in advance, so that a far viewer does not wait for each
_PICTURE_SECONDS = 1 / 20
_WAITING_INPUTS = 64


@router.websocket("/sessions/{id}/view")
async def view_window(socket: WebSocket, live: Live) -> None:
    window = await commands.open_view(live)
    wanted: asyncio.Queue[view.Next] = asyncio.Queue(_AHEAD)
    inputs: asyncio.Queue[view.Input] = asyncio.Queue(_WAITING_INPUTS)
    try:
        await socket.accept()
        await until_one_ends(
            _show(socket, window, wanted), _listen(socket, wanted, inputs), _act(window, inputs)
        )
    finally:
        await window.close()


async def _show(socket: WebSocket, window: RemoteView, wanted: asyncio.Queue[view.Next]) -> None:
    while await wanted.get() and (picture := await window.picture()):
        try:
            await socket.send_bytes(picture)
        except (WebSocketDisconnect, RuntimeError):
            await asyncio.Future()  # the viewer has gone; `_listen` ends once its last keys are in
        await asyncio.sleep(_PICTURE_SECONDS)
    await socket.send_json({"type": "exit"})
    await socket.close()


async def _listen(
    socket: WebSocket, wanted: asyncio.Queue[view.Next], inputs: asyncio.Queue[view.Input]
) -> None:
    async for frame in frames(socket):
        try:
            message = view.decode(frame)
        except (wire.DecodeError, UnicodeError, RecursionError) as error:
            await socket.send_json({"type": "error", "error": f"That is no remote view message: {error}."})
            continue
        if not isinstance(message, view.Next):
            await inputs.put(message)
        elif not wanted.full():
            wanted.put_nowait(message)
    await inputs.join()


async def _act(window: RemoteView, inputs: asyncio.Queue[view.Input]) -> None:
    while True:
        waiting = [await inputs.get(), *(inputs.get_nowait() for _ in range(inputs.qsize()))]
        for given in view.coalesced(waiting):
            await window.act(given)
        for _ in waiting:
            inputs.task_done()
