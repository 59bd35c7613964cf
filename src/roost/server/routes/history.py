"""Past conversations: listing, search, import and export."""

import asyncio
import threading
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Query, Request
from fastapi.responses import StreamingResponse

from roost.model.history import Filter, HistoryChoices, HistoryPage, Import, SearchPage
from roost.model.session import Session
from roost.server.context import Stored, TheDaemon
from roost.server.routing import api_router
from roost.sessions.history import export, importing
from roost.store import search
from roost.system.tasks import spawn

router = api_router("history")

Time = Annotated[float | None, Query(ge=-(2**40), le=2**40, description="Seconds since the epoch")]
Limit = Annotated[int, Query(ge=1, le=500)]


async def _filter(
    provider: str | None = None,
    folder: str | None = None,
    machine: str | None = None,
    since: Time = None,
    until: Time = None,
) -> Filter:
    return Filter(provider, folder, since, until, machine)


Only = Annotated[Filter, Depends(_filter)]


class Markdown(StreamingResponse):
    media_type = "text/markdown"


@router.get("/history")
async def list_history(
    daemon: TheDaemon, only: Only, cursor: str | None = None, limit: Limit = 50
) -> HistoryPage:
    """The sessions in history, of every machine, most recently active first."""
    return daemon.tables.sessions.history(only, cursor, limit)


@router.get("/history/choices")
async def get_history_choices(daemon: TheDaemon) -> HistoryChoices:
    return daemon.tables.sessions.history_choices()


@router.post("/history/import")
async def import_transcript(daemon: TheDaemon, request: Import) -> Session:
    """Adds a transcript to history, and answers when it is read. Safe to repeat.

    Meanwhile `progress` events tell how far that is.
    """
    return await importing.import_file(daemon.conversations, await daemon.login.get(), request)


@router.get("/search")
async def search_items(
    request: Request,
    daemon: TheDaemon,
    text: str,
    only: Only,
    cursor: Annotated[int | None, Query(ge=0, le=2**62)] = None,
    limit: Limit = 50,
) -> SearchPage:
    """The items of all sessions that contain every word of `text`, newest first."""
    stop = threading.Event()  # whoever types on abandons a search, and slow ones would take every thread
    waiting = spawn(_until_abandoned(request))
    waiting.add_done_callback(lambda _: stop.set())
    try:
        return await asyncio.to_thread(search.search, daemon.log.path, text, only, cursor, limit, stop)
    finally:
        waiting.cancel()


async def _until_abandoned(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


@router.get("/search/sessions")
async def search_sessions(daemon: TheDaemon, text: str, only: Only, limit: Limit = 50) -> list[Session]:
    """The sessions whose name contains every word of `text`, most recently active first."""
    return await asyncio.to_thread(search.named, daemon.log.path, text, only, limit)


@router.get("/sessions/{id}/export", response_class=Markdown)
async def export_session(daemon: TheDaemon, session: Stored) -> Markdown:
    provider = daemon.providers.get(session.provider)
    pages = export.markdown(
        daemon.tables.items, session, provider.info.title if provider else session.provider
    )
    disposition = f"attachment; filename*=UTF-8''{quote(export.file_name(session))}"
    return Markdown(pages, headers={"Content-Disposition": disposition})
