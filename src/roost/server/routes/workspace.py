"""The workspace, the inbox, and what a new session can be started from."""

import asyncio

from fastapi import APIRouter

from roost.model.attention import Attention
from roost.model.provider import ProviderInfo
from roost.model.requests import Folders, MarksEdit, WorkspaceEdit
from roost.model.workspace import Marks, Workspace
from roost.server.context import Stored, TheCore
from roost.sessions import folders, workspace

router = APIRouter(tags=["workspace"])

_RECENT_FOLDERS = 12


@router.get("/workspace")
async def get_workspace(core: TheCore) -> Workspace:
    return core.tables.workspace()


@router.patch("/workspace")
async def edit_workspace(core: TheCore, edit: WorkspaceEdit) -> Workspace:
    return workspace.edit_workspace(core.log, edit)


@router.patch("/sessions/{id}/marks")
async def edit_marks(core: TheCore, session: Stored, edit: MarksEdit) -> Marks:
    return workspace.edit_marks(core.log, session, edit)


@router.get("/inbox")
async def get_inbox(core: TheCore) -> list[Attention]:
    return core.inbox.current()


@router.get("/providers")
async def list_providers(core: TheCore) -> list[ProviderInfo]:
    return await core.provider_infos()


@router.get("/folders")
async def list_folders(core: TheCore, path: str = "") -> Folders:
    recent = core.tables.sessions.recent_folders(core.machine, _RECENT_FOLDERS)
    return await asyncio.to_thread(folders.listing, path or "~", recent)
