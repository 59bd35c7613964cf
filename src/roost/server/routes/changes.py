"""A session's changes, its turns, and the comments on them."""

import asyncio
import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import Query, Response

from roost.model.changes import Changes, Comment, CommentEdit, NewComment, SendComments, Side, Turn, Viewed
from roost.model.message import Message
from roost.server.context import Live, TheDaemon
from roost.server.routing import api_router
from roost.sessions.queue import images
from roost.sessions.review.comments import Comments
from roost.sessions.review.snapshots import text

router = api_router("review")

_IMAGE_SIDE = 1600
WhichTurn = Annotated[str | None, Query(description="A turn's number, or `last`. Without it, all changes")]


@router.get("/sessions/{id}/changes")
async def get_changes(
    daemon: TheDaemon,
    live: Live,
    path: Annotated[list[str] | None, Query(max_length=100)] = None,
    turn: WhichTurn = None,
    fresh_overlaps: bool = True,
) -> Changes:
    """The git diff of its checkout, new files included. With `path`, only that file, and more of it.

    Without `fresh_overlaps` it answers sooner, with the overlaps that were found when a turn last ended.
    """
    return await daemon.review.changes(live.session, path or (), turn, fresh=fresh_overlaps and not path)


@router.get("/sessions/{id}/changes/text")
async def get_changed_text(
    daemon: TheDaemon, live: Live, path: str, side: Side, turn: WhichTurn = None
) -> str:
    """A whole file, before or after the changes."""
    return text(await daemon.review.content(live.session, path, side, turn))


@router.get("/sessions/{id}/changes/image", response_class=Response)
async def get_changed_image(
    daemon: TheDaemon, live: Live, path: str, side: Side, turn: WhichTurn = None, version: str = ""
) -> Response:
    """An image before or after the changes, encoded anew as PNG or JPEG. `version` only defeats caches."""
    content = await daemon.review.content(live.session, path, side, turn)
    encoded, media_type = await asyncio.to_thread(_raster, Path(path).name, content)
    return Response(encoded, media_type=media_type)


@router.post("/sessions/{id}/changes/viewed", status_code=204)
async def mark_viewed(daemon: TheDaemon, live: Live, mark: Viewed) -> None:
    """Marks one `version` of a file as viewed or not, so the mark clears when the file changes again."""
    daemon.review.mark(live, mark)


@router.get("/sessions/{id}/turns")
async def list_turns(daemon: TheDaemon, live: Live) -> list[Turn]:
    """The turns whose changes can be shown, oldest first."""
    return await daemon.review.turn_list(live.session)


@router.get("/sessions/{id}/comments")
async def list_comments(live: Live) -> list[Comment]:
    """The comments that have not been sent."""
    return await Comments(live).waiting()


@router.post("/sessions/{id}/comments", status_code=201)
async def add_comment(daemon: TheDaemon, live: Live, request: NewComment) -> Comment:
    return await daemon.review.comment(live, request)


@router.post("/sessions/{id}/comments/send", status_code=201)
async def send_comments(live: Live, request: SendComments | None = None) -> Message:
    """Queues the comments as one message. No comment is ever sent twice."""
    return await Comments(live).send(request.ids if request else None)


@router.patch("/sessions/{id}/comments/{comment}")
async def edit_comment(live: Live, comment: str, edit: CommentEdit) -> Comment:
    return Comments(live).edit(comment, edit.text)


@router.delete("/sessions/{id}/comments/{comment}", status_code=204)
async def delete_comment(live: Live, comment: str) -> None:
    Comments(live).delete(comment)


def _raster(name: str, content: bytes) -> tuple[bytes, str]:
    with tempfile.TemporaryDirectory(prefix="roost-") as folder:
        (path := Path(folder, name)).write_bytes(content)
        return images.scaled(path, _IMAGE_SIDE)
