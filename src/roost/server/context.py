"""What route functions are given."""

from typing import Annotated

from fastapi import Depends, Path
from starlette.requests import HTTPConnection

from roost.model.session import Session
from roost.sessions.daemon import Daemon
from roost.sessions.live import LiveSession


async def _daemon(connection: HTTPConnection) -> Daemon:
    daemon: Daemon = connection.app.state.daemon
    return daemon


TheDaemon = Annotated[Daemon, Depends(_daemon)]
Reference = Annotated[str, Path(alias="id", description="A session's id, a unique prefix of it, or its name")]


async def _stored(daemon: TheDaemon, reference: Reference) -> Session:
    return daemon.session(reference)


async def _live(daemon: TheDaemon, reference: Reference) -> LiveSession:
    return daemon.roster.get(reference)


Stored = Annotated[Session, Depends(_stored)]
"""A session of any machine, to read."""
Live = Annotated[LiveSession, Depends(_live)]
"""A session of this machine, to act on."""
