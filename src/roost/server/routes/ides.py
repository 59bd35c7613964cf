"""The IDEs that this machine watches, and the other chats of a session's window."""

from roost.model.ide import Ide, IdeAddress, IdeApp, IdeLaunch, OpenChat, PastChat
from roost.model.session import Session
from roost.providers.ide import WATCHER, launch
from roost.server.context import Live, TheDaemon
from roost.server.routing import api_router
from roost.sessions import commands
from roost.sessions.folders import existing_folder

router = api_router("ides")


@router.get("/ides")
async def list_ides() -> list[Ide]:
    """The IDEs that are connected, and those that were added."""
    return await WATCHER.ides()


@router.post("/ides", status_code=201)
async def add_ide(request: IdeAddress) -> Ide:
    """Watches the IDE with this debug port, now and whenever it runs again."""
    return await WATCHER.add(request.address)


@router.delete("/ides/{address}", status_code=204)
async def remove_ide(address: str) -> None:
    """Forgets an address that was added. The IDE keeps running."""
    await WATCHER.remove(address)


@router.get("/ides/apps")
async def list_ide_apps(daemon: TheDaemon) -> list[IdeApp]:
    return launch.apps(await daemon.login.get())


@router.post("/ides/launch")
async def launch_ide(daemon: TheDaemon, request: IdeLaunch) -> Ide:
    """Starts an IDE with a debug port on loopback. One that runs without a port is left alone: 409."""
    folder = existing_folder(request.folder) if request.folder else None
    return await WATCHER.launch(request.name, folder, request.env or await daemon.login.get())


@router.get("/sessions/{id}/chats")
async def list_past_chats(live: Live) -> list[PastChat]:
    """The history that the session's window keeps, newest first."""
    return await commands.past_chats(live)


@router.post("/sessions/{id}/chats")
async def open_chat(live: Live, request: OpenChat) -> Session:
    """Opens a past chat or a new one in the background of that window, and gives its session."""
    return await commands.open_chat(live, request.native_id)
