"""This machine's hosted runtimes."""

from roost.model.runtime import HostedRuntime
from roost.model.session import Session
from roost.server.context import Reference, TheDaemon
from roost.server.routing import api_router

router = api_router("runtimes")


@router.get("/runtimes")
async def list_runtimes(daemon: TheDaemon) -> list[HostedRuntime]:
    return await daemon.runtimes.all()


@router.post("/runtimes/prune")
async def prune_runtimes(daemon: TheDaemon) -> list[HostedRuntime]:
    """Removes what dead runtimes left, and names them. It ends no process."""
    return daemon.runtimes.prune()


@router.post("/runtimes/{id}/recover")
async def recover_runtime(daemon: TheDaemon, reference: Reference) -> Session:
    """Takes up a live runtime as the same chat, even one that the database has lost."""
    return (await daemon.runtimes.recover(reference)).settled()


@router.post("/runtimes/{id}/stop", status_code=204)
async def stop_runtime(daemon: TheDaemon, reference: Reference) -> None:
    """Ends the holder and all under it, even if it does not answer."""
    await daemon.runtimes.stop(reference)
