"""The workspace, the inbox, and what a new session can be started from."""

import asyncio

from roost.model.attention import Attention
from roost.model.provider import ProviderInfo
from roost.model.requests import Folders, MarksEdit, WorkspaceEdit
from roost.model.workspace import Marks, Workspace
from roost.server.context import Stored, TheDaemon
from roost.server.routing import api_router
from roost.sessions import folders, workspace

router = api_router("workspace")

_RECENT_FOLDERS = 200  # many may be worktrees of one repository


@router.get("/workspace")
async def get_workspace(daemon: TheDaemon) -> Workspace:
    return daemon.tables.workspace()


@router.patch("/workspace")
async def edit_workspace(daemon: TheDaemon, edit: WorkspaceEdit) -> Workspace:
    with daemon.secret_arguments.hidden_presets(edit.presets or []) as presets:
        edit.presets = presets or edit.presets
        return workspace.edit_workspace(daemon.log, edit)


@router.get("/sessions/{id}/marks")
async def get_marks(daemon: TheDaemon, session: Stored) -> Marks:
    return daemon.tables.marks(session.id)


@router.patch("/sessions/{id}/marks")
async def edit_marks(daemon: TheDaemon, session: Stored, edit: MarksEdit) -> Marks:
    return workspace.edit_marks(daemon.log, session, edit)


@router.get("/inbox")
async def get_inbox(daemon: TheDaemon) -> list[Attention]:
    return daemon.inbox.current()


@router.get("/providers")
async def list_providers(daemon: TheDaemon) -> list[ProviderInfo]:
    return await daemon.provider_infos()


@router.get("/folders")
async def list_folders(daemon: TheDaemon, path: str = "", near: str = "") -> Folders:
    recent = daemon.tables.sessions.recent_folders(daemon.machine, _RECENT_FOLDERS)
    worktrees = daemon.home.path / "worktrees"
    return await asyncio.to_thread(folders.listing, path or "~", recent, near, worktrees)
