"""Committing, merging and pushing a session's work."""

from roost.model.landing import Commit, Merge, Outcome, Push, Standing
from roost.server.context import Live, TheDaemon
from roost.server.routing import api_router

router = api_router("review")


@router.get("/sessions/{id}/standing")
async def get_standing(daemon: TheDaemon, live: Live) -> Standing:
    """What there is to commit, merge or push."""
    return await daemon.landing.standing(live.session)


@router.post("/sessions/{id}/commit")
async def commit(daemon: TheDaemon, live: Live, request: Commit) -> Outcome:
    """Commits the session's work. Check the `result`: a hook that refuses is no error of the request."""
    return await daemon.landing.commit(live.session, request)


@router.post("/sessions/{id}/merge")
async def merge(daemon: TheDaemon, live: Live, request: Merge | None = None) -> Outcome:
    """Merges its worktree's commits into the branch that it began from. Check the `result`."""
    return await daemon.landing.merge(live, request or Merge())


@router.post("/sessions/{id}/push")
async def push(daemon: TheDaemon, live: Live, request: Push | None = None) -> Outcome:
    """Pushes its branch, never by force, and opens a pull request if `gh` can. Check the `result`."""
    return await daemon.landing.push(live.session, request or Push())
