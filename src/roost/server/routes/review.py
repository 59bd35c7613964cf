"""The worktrees that Roost made, their set-up and their trash."""

from typing import Annotated

from fastapi import Query

from roost.model.requests import EmptyTrash
from roost.model.review import SetupProgress, TrashedWorktree, Worktree, WorktreeStart
from roost.model.session import Session
from roost.server.context import Live, TheDaemon
from roost.server.routing import api_router
from roost.sessions.folders import existing_folder

router = api_router("review")


@router.delete("/sessions/{id}/worktree", status_code=204)
async def remove_session_worktree(daemon: TheDaemon, live: Live) -> None:
    """Moves the session's worktree to the trash.

    Refused while it holds uncommitted, untracked or unmerged work, or is in use.
    """
    await daemon.worktrees.remove(daemon.worktrees.of(live.session))


@router.post("/sessions/{id}/discard")
async def discard_session(daemon: TheDaemon, live: Live) -> Session:
    """Stops the session, and moves its worktree to the trash with all its work."""
    await daemon.worktrees.discard(live, daemon.supervisor.stop)
    return live.settled()


@router.post("/sessions/{id}/worktree/restore")
async def restore_session_worktree(daemon: TheDaemon, live: Live) -> Session:
    """Brings the session's worktree back, if that is in the trash."""
    if trashed := daemon.worktrees.in_trash(live.session.cwd):
        await daemon.worktrees.restore(trashed.name)
    return live.settled()


@router.get("/worktrees/start")
async def get_worktree_start(daemon: TheDaemon, cwd: str) -> WorktreeStart:
    """The branches and the set-up commands for a new worktree of the repository around `cwd`."""
    return await daemon.worktrees.setups.start(existing_folder(cwd))


@router.get("/worktrees/progress/{id}")
async def get_setup_progress(
    daemon: TheDaemon, id: str, after: Annotated[int, Query(ge=0)] = 0
) -> SetupProgress:
    """What the set-up has printed, for the launch that was given this id as its `progress`."""
    return daemon.worktrees.progress.read(id, after)


@router.get("/worktrees")
async def list_worktrees(daemon: TheDaemon) -> list[Worktree]:
    return await daemon.worktrees.all()


@router.get("/worktrees/trash")
async def list_trash(daemon: TheDaemon) -> list[TrashedWorktree]:
    """The removed worktrees that can still be restored, newest first."""
    return await daemon.worktrees.trashed()


@router.post("/worktrees/trash/empty", status_code=204)
async def empty_trash(daemon: TheDaemon, request: EmptyTrash | None = None) -> None:
    """Erases the named worktrees in the trash for good, or all of them."""
    await daemon.worktrees.empty_trash(request.names if request else None)


@router.post("/worktrees/trash/{name:path}/restore")
async def restore_worktree(daemon: TheDaemon, name: str) -> Worktree:
    """Brings a worktree back from the trash, by its name, its path or its session, even a deleted one."""
    return await daemon.worktrees.restore(name)


@router.delete("/worktrees/{name:path}", status_code=204)
async def remove_worktree(daemon: TheDaemon, name: str) -> None:
    """Moves a worktree to the trash, by its name, its path or its session.

    Refused while it holds uncommitted, untracked or unmerged work, or is in use.
    """
    await daemon.worktrees.remove(daemon.worktrees.find(name))
