"""What `roost mcp` does for an agent. Each request names its caller, and gets no more than that may do."""

from roost.model.directing import Caller, Instruction, NewChild, Scope
from roost.model.message import Message
from roost.model.session import Session
from roost.server.context import Reference, TheDaemon
from roost.server.routing import api_router

router = api_router("directing")


@router.post("/directing/scope")
async def get_scope(daemon: TheDaemon, caller: Caller) -> Scope:
    return daemon.director.scope(caller, await daemon.provider_infos())


@router.post("/directing/sessions", status_code=201)
async def start_child(daemon: TheDaemon, request: NewChild) -> Session:
    """Starts a session for an agent. 403 if it could do more than its caller; 429 if too deep or too many."""
    return (await daemon.director.start(request)).settled()


@router.post("/directing/sessions/{id}/messages", status_code=201)
async def instruct_session(daemon: TheDaemon, reference: Reference, request: Instruction) -> Message:
    """Queues an agent's message. 403 for a command, and for a session that can do more than the caller."""
    return await daemon.director.send(reference, request)


@router.post("/directing/sessions/{id}/stop")
async def stop_child(daemon: TheDaemon, reference: Reference, caller: Caller) -> Session:
    return (await daemon.director.stop(reference, caller)).settled()
