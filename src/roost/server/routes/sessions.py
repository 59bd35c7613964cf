"""Starting, listing, changing and ending sessions."""

from roost.model.approval import Answer
from roost.model.requests import Fork, NewSession, Resume, ScreenText, SessionEdit
from roost.model.session import Session
from roost.server.context import Live, Stored, TheDaemon
from roost.server.routing import api_router
from roost.sessions import commands
from roost.sessions.queue.resuming import resume_queue

router = api_router("sessions")


@router.get("/sessions")
async def list_sessions(daemon: TheDaemon, all: bool = False) -> list[Session]:
    """Active sessions, oldest first; with `all`, history follows."""
    return daemon.tables.sessions.active() + (daemon.tables.sessions.archived() if all else [])


@router.post("/sessions", status_code=201)
async def start_session(daemon: TheDaemon, request: NewSession) -> Session:
    return (await daemon.supervisor.start(request)).settled()


@router.get("/sessions/{id}")
async def get_session(session: Stored) -> Session:
    return session


@router.patch("/sessions/{id}")
async def edit_session(daemon: TheDaemon, live: Live, edit: SessionEdit) -> Session:
    await commands.edit(live, edit)
    if (wanted := edit.auto_continue) is not None:
        daemon.continuer.set_automatic(live, None if wanted == "default" else wanted)
    return live.settled()


@router.delete("/sessions/{id}", status_code=204)
async def delete_session(daemon: TheDaemon, live: Live) -> None:
    """Deletes Roost's copy of a session.

    The agent's own transcript stays, and so does a worktree that holds work.
    """
    await daemon.supervisor.delete(live)


@router.post("/sessions/{id}/interrupt")
async def interrupt_session(live: Live) -> Session:
    """Ends the turn and pauses the queue. An idle session is left as it is."""
    await commands.interrupt(live)
    return live.settled()


@router.post("/sessions/{id}/stop")
async def stop_session(daemon: TheDaemon, live: Live) -> Session:
    """Ends the agent's process group."""
    await daemon.supervisor.stop(live)
    return live.settled()


@router.post("/sessions/{id}/resume")
async def resume_session(daemon: TheDaemon, live: Live, request: Resume | None = None) -> Session:
    """Starts the agent again if need be, has it finish a turn that was cut short, and resumes its queue."""
    skip = bool(request and request.skip)
    await daemon.revive(live, request)
    resume_queue(live, skip=skip)
    return live.settled()


@router.put("/sessions/{id}/continuation")
async def continue_at_reset(daemon: TheDaemon, live: Live) -> Session:
    """Plans to resume the session once the usage limit that cut its turn short has ended."""
    daemon.continuer.plan_at_reset(live)
    return live.settled()


@router.delete("/sessions/{id}/continuation")
async def cancel_continuation(daemon: TheDaemon, live: Live) -> Session:
    daemon.continuer.cancel(live)
    return live.settled()


@router.post("/sessions/{id}/fork", status_code=201)
async def fork_session(daemon: TheDaemon, live: Live, request: Fork | None = None) -> Session:
    """Starts a new session from a copy of this one's conversation. The original is left as it is."""
    return (await daemon.supervisor.fork(live, request or Fork())).settled()


@router.post("/sessions/{id}/approvals/{approval}")
async def answer_approval(live: Live, approval: str, answer: Answer) -> Session:
    """Answers an approval. The first answer wins; a later one gets 409 and reaches nothing."""
    await commands.answer(live, approval, answer)
    return live.settled()


@router.get("/sessions/{id}/screen")
async def get_screen(live: Live) -> ScreenText:
    return ScreenText(await commands.screen_text(live))
