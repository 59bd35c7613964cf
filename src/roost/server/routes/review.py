"""A session's changes, and the worktrees that Roost made."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query

from roost.model.review import Changes, Worktree
from roost.server.context import Live, TheDaemon
from roost.sessions.review.changes import changes

router = APIRouter(tags=["review"])

_comparing = asyncio.Semaphore(2)  # the other threads are needed to start agents


@router.get("/sessions/{id}/changes")
async def get_changes(live: Live, path: Annotated[list[str] | None, Query(max_length=100)] = None) -> Changes:
    """The git diff of its checkout, new files included. With `path`, only that file, and more of it."""
    async with _comparing:
        return await asyncio.to_thread(changes, live.session.cwd, path or ())


@router.delete("/sessions/{id}/worktree", status_code=204)
async def remove_session_worktree(daemon: TheDaemon, live: Live) -> None:
    """Refused while it holds uncommitted, untracked or unmerged work, or a session is open in it."""
    await daemon.worktrees.remove(daemon.worktrees.of(live.session))


@router.get("/worktrees")
async def list_worktrees(daemon: TheDaemon) -> list[Worktree]:
    return await daemon.worktrees.all()


@router.delete("/worktrees/{name:path}", status_code=204)
async def remove_worktree(daemon: TheDaemon, name: str) -> None:
    """By its name, its path or its session. Refused on the same grounds as for a session's."""
    await daemon.worktrees.remove(daemon.worktrees.find(name))
