"""Starting, listing, changing and ending sessions."""

from fastapi import APIRouter

from roost.model.approval import Answer
from roost.model.requests import Launch, NewSession, ScreenText, SessionEdit
from roost.model.session import Session
from roost.server.context import Live, Stored, TheCore
from roost.sessions import commands

router = APIRouter(tags=["sessions"])


@router.get("/sessions")
async def list_sessions(core: TheCore, all: bool = False) -> list[Session]:
    """Active sessions, oldest first; with `all`, history follows."""
    core.log.commit_if_possible()
    return core.tables.sessions.active() + (core.tables.sessions.archived() if all else [])


@router.post("/sessions", status_code=201)
async def start_session(core: TheCore, request: NewSession) -> Session:
    return (await core.supervisor.start(request)).session


@router.get("/sessions/{id}")
async def get_session(session: Stored) -> Session:
    return session


@router.patch("/sessions/{id}")
async def edit_session(live: Live, edit: SessionEdit) -> Session:
    await commands.edit(live, edit)
    return live.session


@router.delete("/sessions/{id}", status_code=204)
async def delete_session(core: TheCore, live: Live) -> None:
    """Deletes Roost's copy. The agent's own transcript stays, and so does a worktree that holds work."""
    await core.supervisor.delete(live)


@router.post("/sessions/{id}/interrupt")
async def interrupt_session(live: Live) -> Session:
    """Ends the turn and pauses the queue. An idle session is left as it is."""
    await commands.interrupt(live)
    return live.session


@router.post("/sessions/{id}/stop")
async def stop_session(core: TheCore, live: Live) -> Session:
    """Ends the agent's process group."""
    await core.supervisor.stop(live)
    return live.session


@router.post("/sessions/{id}/resume")
async def resume_session(core: TheCore, live: Live, launch: Launch | None = None) -> Session:
    await core.history.outside.look()  # two processes must not write to one conversation
    await core.supervisor.resume(live, launch or Launch())
    return live.session


@router.post("/sessions/{id}/fork", status_code=201)
async def fork_session(core: TheCore, live: Live, launch: Launch | None = None) -> Session:
    return (await core.supervisor.fork(live, launch or Launch())).session


@router.post("/sessions/{id}/approvals/{approval}")
async def answer_approval(live: Live, approval: str, answer: Answer) -> Session:
    """The first answer wins; a later one gets 409 and reaches nothing."""
    await commands.answer(live, approval, answer)
    return live.session


@router.get("/sessions/{id}/screen")
async def get_screen(core: TheCore, live: Live) -> ScreenText:
    if live.driver:
        await live.driver.refresh_screen()
    return ScreenText(core.supervisor.screen_text(live))
