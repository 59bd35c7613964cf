"""What happened since the user last looked."""

from roost.model.digest import Look, SessionNews
from roost.server.context import TheDaemon
from roost.server.routing import api_router

router = api_router("workspace")


@router.get("/digest")
async def get_digest(daemon: TheDaemon) -> list[SessionNews]:
    """What finished, failed and waits, on every machine. Empty if nothing happened."""
    return daemon.digest.current()


@router.post("/digest/seen", status_code=204)
async def dismiss_digest(daemon: TheDaemon, look: Look) -> None:
    daemon.digest.note(look)
