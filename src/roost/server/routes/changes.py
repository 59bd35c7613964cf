"""A session's changes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import APIRouter, Query

from roost.model.changes import Changes
from roost.server.context import Live
from roost.sessions.review.changes import changes

router = APIRouter(tags=["review"])

_comparing = ThreadPoolExecutor(2)  # the other threads are needed to start agents


@router.get("/sessions/{id}/changes")
async def get_changes(live: Live, path: Annotated[list[str] | None, Query(max_length=100)] = None) -> Changes:
    """The git diff of its checkout, new files included. With `path`, only that file, and more of it."""
    return await asyncio.wrap_future(_comparing.submit(changes, live.session.cwd, path or ()))
