"""This machine's hosted runtimes."""

from fastapi import APIRouter

from roost.model.runtime import HostedRuntime
from roost.model.session import Session
from roost.server.context import Reference, TheCore

router = APIRouter(tags=["runtimes"])


@router.get("/runtimes")
async def list_runtimes(core: TheCore) -> list[HostedRuntime]:
    return await core.runtimes.all()


@router.post("/runtimes/prune")
async def prune_runtimes(core: TheCore) -> list[HostedRuntime]:
    """Removes what dead runtimes left, and names them. It ends no process."""
    return core.runtimes.prune()


@router.post("/runtimes/{id}/recover")
async def recover_runtime(core: TheCore, reference: Reference) -> Session:
    """Takes up a live runtime as the same chat, even one that the database has lost."""
    return (await core.runtimes.recover(reference)).session


@router.post("/runtimes/{id}/stop", status_code=204)
async def stop_runtime(core: TheCore, reference: Reference) -> None:
    """Ends the holder and all under it, even if it does not answer."""
    await core.runtimes.stop(reference)
