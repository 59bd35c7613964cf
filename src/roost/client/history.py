"""Searching, importing and exporting conversations."""

from collections.abc import Iterator

from roost.client.api import Client
from roost.client.transport import route
from roost.model.history import Filter, HistoryPage, Import, SearchPage
from roost.model.session import Session


def history(client: Client, only: Filter, cursor: str | None = None, limit: int = 50) -> HistoryPage:
    return client.call(HistoryPage, "GET", "history", cursor=cursor, limit=limit, **vars(only))


def search(client: Client, text: str, only: Filter, page_size: int = 200) -> Iterator[SearchPage]:
    """The pages of a search's hits. Each is fetched when it is asked for."""
    cursor = None
    while True:
        page = client.call(
            SearchPage, "GET", "search", text=text, cursor=cursor, limit=page_size, **vars(only)
        )
        yield page
        if (cursor := page.next) is None:
            return


def import_file(client: Client, request: Import) -> Session:
    return client.call(Session, "POST", "history/import", request)


def export(client: Client, session: str) -> str:
    return client.request("GET", route("sessions", session, "export")).decode()
