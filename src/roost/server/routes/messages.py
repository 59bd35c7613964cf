"""A session's queue, and what helps to write a message."""

from pathlib import Path
from typing import Annotated

from fastapi import Query, Request, Response

from roost.model.message import Attachment, Message
from roost.model.requests import MessageEdit, NewMessage
from roost.model.session import Command, Session
from roost.server.context import Live, Stored, TheDaemon
from roost.server.routing import api_router
from roost.sessions import commands
from roost.sessions.queue import resuming

router = api_router("queue")


@router.get("/sessions/{id}/messages")
async def list_messages(daemon: TheDaemon, session: Stored) -> list[Message]:
    """The undelivered messages, in order."""
    return daemon.tables.messages.waiting(session.id)


@router.post("/sessions/{id}/messages", status_code=201)
async def send_message(daemon: TheDaemon, live: Live, request: NewMessage) -> Message:
    """Queues a message, and answers once it is on disk. A repeat with the same `id` sends nothing twice."""
    request.attachments = daemon.attachments.checked(request.attachments)
    return commands.send(live, request)


@router.patch("/sessions/{id}/messages/{message}")
async def edit_message(live: Live, message: str, edit: MessageEdit) -> Message:
    return commands.edit_message(live, message, edit)


@router.delete("/sessions/{id}/messages/{message}")
async def cancel_message(live: Live, message: str) -> Message:
    return commands.cancel_message(live, message)


@router.post("/sessions/{id}/messages/{message}/withdraw")
async def withdraw_message(live: Live, message: str) -> Message:
    """Cancels a message, even one that is still on its way here. 409 if the agent may have it."""
    return commands.withdraw_message(live, message)


@router.post("/sessions/{id}/messages/{message}/now")
async def send_message_now(live: Live, message: str) -> Message:
    """Hands a queued message to the agent's own mid-turn queue; the turn goes on."""
    return commands.send_now(live, message)


@router.post("/sessions/{id}/messages/{message}/retry")
async def retry_message(live: Live, message: str) -> Message:
    return commands.retry_message(live, message)


@router.post("/sessions/{id}/queue/resume")
async def resume_queue(live: Live, skip: bool = False) -> Session:
    """Lets a paused queue go on. An unfinished turn is continued first, unless `skip` is set."""
    resuming.resume_queue(live, skip=skip)
    return live.settled()


@router.post("/sessions/{id}/attachments", status_code=201)
async def upload_attachment(daemon: TheDaemon, live: Live, name: str, request: Request) -> Attachment:
    """Stores the request's body as a file. Name the result in a message's `attachments`."""
    return await daemon.attachments.save(live.session.id, name, request.stream())


@router.get("/sessions/{id}/attachments/image", response_class=Response)
async def get_image(
    daemon: TheDaemon, live: Live, path: str, side: Annotated[int, Query(ge=16, le=2000)] = 2000
) -> Response:
    """The attached image with this `path`, as a PNG or a JPEG of at most `side` pixels each way."""
    content, media_type = await daemon.attachments.picture(Path(path), side)
    return Response(content, media_type=media_type)


@router.get("/sessions/{id}/commands")
async def list_commands(live: Live) -> list[Command]:
    """The agent's commands and skills, the project's own included. A message `/NAME` runs one."""
    return await commands.agent_commands(live)


@router.get("/sessions/{id}/files")
async def find_files(
    daemon: TheDaemon, live: Live, q: Annotated[str, Query(max_length=200)] = ""
) -> list[str]:
    """The paths in the session's folder that best match `q`, without those that git ignores."""
    return await daemon.mentions.find(live.session.cwd, q)
