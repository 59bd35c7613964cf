"""A session's transcript."""

from typing import Annotated

from fastapi import Query

from roost.model.errors import NotFound
from roost.model.item import Item, ItemPage
from roost.server.context import Stored, TheDaemon
from roost.server.routing import api_router

router = api_router("transcript")

Position = Annotated[int | None, Query(ge=0, le=2**53)]


@router.get("/sessions/{id}/items")
async def list_items(
    daemon: TheDaemon,
    session: Stored,
    before: Position = None,
    after: Position = None,
    around: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    whole: bool = False,
) -> ItemPage:
    """One page of a transcript, oldest first: the newest, or one by position or around an item's id.

    A page is bounded in bytes too.
    """
    items = daemon.tables.items
    if around is not None:
        return items.around(session.id, (await get_item(daemon, session, around)).position, limit)
    if after is not None:
        return items.after(session.id, after, limit, whole=whole)
    return items.before(session.id, before, limit, whole=whole)


@router.get("/sessions/{id}/items/{item:path}")
async def get_item(daemon: TheDaemon, session: Stored, item: str) -> Item:
    """The whole of an item that a page gave as a preview."""
    found = daemon.tables.items.get(session.id, item)
    if found is None:
        raise NotFound(f"This session has no item {item!r}. Reload its transcript.")
    return found
