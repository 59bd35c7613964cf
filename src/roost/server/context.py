"""What route functions are given."""

from typing import Annotated

from fastapi import Depends, Path
from starlette.requests import HTTPConnection

from roost.model.session import Session
from roost.sessions.core import Core
from roost.sessions.live import LiveSession


async def _core(connection: HTTPConnection) -> Core:
    core: Core = connection.app.state.core
    return core


TheCore = Annotated[Core, Depends(_core)]
Reference = Annotated[str, Path(alias="id", description="A session's id, a unique prefix of it, or its name")]


async def _stored(core: TheCore, reference: Reference) -> Session:
    return core.session(reference)


async def _live(core: TheCore, reference: Reference) -> LiveSession:
    return core.roster.get(reference)


Stored = Annotated[Session, Depends(_stored)]
"""A session of any machine, to read."""
Live = Annotated[LiveSession, Depends(_live)]
"""A session of this machine, to act on."""
