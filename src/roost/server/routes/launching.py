"""What a new session can be given, one task for several agents, and taking over a watch-only session."""

from roost.model.launching import Comparison, NewComparison, Offers, OutsideProcess, TakeOver
from roost.model.session import Session
from roost.server.context import Live, TheDaemon
from roost.server.routing import api_router
from roost.sessions.hosting import comparing

router = api_router("sessions")


@router.get("/providers/{name}/offers")
async def get_offers(daemon: TheDaemon, name: str) -> Offers:
    return await daemon.offering.of(daemon.providers.launchable(name))


@router.post("/comparisons", status_code=201)
async def start_comparison(daemon: TheDaemon, request: NewComparison) -> Comparison:
    """Starts several agents on one task, each in its own worktree. It fails only if none starts."""
    return await comparing.start(daemon.supervisor, request)


@router.get("/sessions/{id}/take-over")
async def preview_take_over(daemon: TheDaemon, live: Live) -> OutsideProcess:
    """The process that has a watch-only session open, or 409 if that is not certain."""
    return await daemon.take_overs.preview(live)


@router.post("/sessions/{id}/take-over")
async def take_over(daemon: TheDaemon, live: Live, request: TakeOver | None = None) -> Session:
    """Ends the process that has a watch-only session open, and resumes the conversation here.

    Unless the session is idle, the request gets 409.
    """
    await daemon.take_overs.take(live, request or TakeOver())
    return live.settled()
