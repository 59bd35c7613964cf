"""The terminal socket: binary frames are terminal bytes, text frames are JSON control messages."""

import time

from fastapi import WebSocket

from roost.model import wire
from roost.model.errors import Conflict, Invalid
from roost.server.context import Live, TheDaemon
from roost.server.routing import api_router
from roost.server.sockets import frames, until_one_ends
from roost.sessions import commands
from roost.terminal.viewers import Reset, Resized, Viewer

router = api_router()


@router.websocket("/sessions/{id}/terminal")
async def view_terminal(
    socket: WebSocket, daemon: TheDaemon, live: Live, from_start: bool = False, clock: bool = False
) -> None:
    commands.require(live, "terminal")
    viewer = daemon.launcher.first_viewers.pop(live.session.id, None) if from_start else None
    if viewer is None:
        hosted = daemon.hosts.running(live)
        if hosted is None:
            raise Conflict(f"This session is {live.session.state}, so it has no terminal. Resume it first.")
        viewer = hosted.runtime.add_viewer()
    try:
        await socket.accept()
        await until_one_ends(_show(socket, viewer, clock), _listen(socket, viewer))
    finally:
        viewer.close()


async def _show(socket: WebSocket, viewer: Viewer, clock: bool) -> None:
    if clock:
        await socket.send_json({"type": "clock", "clock": time.monotonic()})
    while (piece := await viewer.next()) is not None:
        if isinstance(piece, bytes):
            await socket.send_bytes(piece)
        elif isinstance(piece, Resized):
            await socket.send_json({"type": "size", "cols": piece.cols, "rows": piece.rows})
        elif isinstance(piece, Reset):
            await socket.send_json({"type": "reset"})
    await socket.send_json({"type": "exit"})
    await socket.close()


async def _listen(socket: WebSocket, viewer: Viewer) -> None:
    async for frame in frames(socket):
        control = wire.foreign_object(frame) if isinstance(frame, str) else None
        match control:
            # A stalled connection may deliver keys long after, to a dialog that the typist never saw.
            case {"type": "keys", "until": float(until) | int(until)} if time.monotonic() > until:
                await socket.send_json({"type": "late"})
                await socket.close()
                return
        try:
            if isinstance(frame, bytes):
                viewer.type(frame)
            else:
                _obey(viewer, control)
        except Invalid as error:
            await socket.send_json({"type": "error", "error": str(error)})
        if control and control.get("type") == "keys":
            await socket.send_json({"type": "receipt", "clock": time.monotonic()})


def _obey(viewer: Viewer, control: object) -> None:
    match control:
        case {"type": "keys", "text": str(text), "until": float() | int()}:
            viewer.type(text.encode())
        case {"type": "resize", "cols": int(cols), "rows": int(rows)}:
            viewer.set_size(cols, rows)
        case {"type": "claim"}:
            viewer.claim_size()
        case _:
            raise Invalid("That is no control message. Send keys in binary frames.")
