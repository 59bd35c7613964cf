"""The application: its routes, and the one shape of its errors."""

import errno
import sqlite3

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp

from roost import __version__
from roost.machines.registry import Machines
from roost.model.errors import Elsewhere, Invalid, RoostError, Unavailable
from roost.server import dashboard, forwarding
from roost.server.auth import Auth
from roost.server.coding import coding
from roost.server.committing import committing
from roost.server.guard import API, Guard, problem
from roost.server.routes import (
    changes,
    devices,
    digest,
    directing,
    doctor,
    events,
    history,
    ides,
    items,
    landing,
    launching,
    machines,
    messages,
    notifications,
    review,
    runtimes,
    sessions,
    terminal,
    usage,
    view,
    workspace,
)
from roost.server.schema import describe
from roost.server.site import Site
from roost.server.ways.keeper import WayKeeper
from roost.sessions.daemon import Daemon
from roost.store import damage

ROUTERS = [
    sessions.router,
    launching.router,
    directing.router,
    items.router,
    history.router,
    usage.router,
    messages.router,
    workspace.router,
    digest.router,
    runtimes.router,
    machines.router,
    changes.router,
    review.router,
    landing.router,
    notifications.router,
    devices.router,
    doctor.router,
    events.router,
    terminal.router,
    ides.router,
    view.router,
]


def bare_app() -> FastAPI:
    app = FastAPI(
        title="Roost",
        version=__version__,
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers={
            RoostError: _refuse,
            RequestValidationError: _refuse_shape,
            HTTPException: _refuse_route,
            sqlite3.DatabaseError: _admit_damage,
            OSError: _admit_full_disk,
            Exception: _admit_fault,
        },
    )
    app.exception_handler(Elsewhere)(forwarding.forward_session)
    for router in ROUTERS:
        app.routes.extend(router.routes)

    @app.get(f"{API}/openapi.json", include_in_schema=False)
    async def openapi() -> JSONResponse:
        return JSONResponse(describe(app))

    app.routes.extend(dashboard.router.routes)
    return app


def create_app(daemon: Daemon, site: Site, token: str, ways: WayKeeper) -> tuple[ASGIApp, Machines]:
    app, auth = bare_app(), Auth(daemon.log, token)
    guard = Guard(committing(app, daemon.log), site, auth)
    app.state.daemon, app.state.site, app.state.auth, app.state.guard = daemon, site, auth, guard
    app.state.ways = ways
    served = coding(guard)
    app.state.machines = Machines(
        daemon.feed, forwarding.entrance(served, token), daemon.login.get, daemon.providers
    )
    return served, app.state.machines


async def _refuse(connection: HTTPConnection, error: RoostError) -> JSONResponse:
    return problem(error)


async def _refuse_shape(connection: HTTPConnection, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    return problem(Invalid(f"{'.'.join(map(str, first['loc']))}: {first['msg']}. See {API}/openapi.json."))


async def _refuse_route(connection: HTTPConnection, error: HTTPException) -> JSONResponse:
    return JSONResponse({"error": f"{error.detail}."}, error.status_code, error.headers)


async def _admit_damage(connection: HTTPConnection, error: sqlite3.DatabaseError) -> JSONResponse:
    if not damage.is_damage(error):  # any other is a fault of Roost's own
        raise error
    log = connection.app.state.daemon.log
    log.halt(error)
    return problem(Unavailable(log.failure))


async def _admit_full_disk(connection: HTTPConnection, error: OSError) -> JSONResponse:
    if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        raise error
    return problem(
        Unavailable(f"Roost cannot write a file ({error.strerror}). Free some disk space and try again.")
    )


async def _admit_fault(connection: HTTPConnection, error: Exception) -> JSONResponse:
    return problem(RoostError(f"Roost failed with {type(error).__name__}. Its daemon.log has the details."))
