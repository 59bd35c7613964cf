"""The checks that every request and socket passes: Host, Origin, credential, and the size of its body."""

import asyncio
from collections import defaultdict

import msgspec
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from roost.model import limits, wire
from roost.model.errors import Forbidden, Invalid, RoostError, TooLarge, Unauthorized
from roost.server.auth import Auth
from roost.server.site import Site

API = "/api/v1"
WAY = "way"
"""In a request's state: the origin of the way in that it took. Absent on the daemon's own listener."""
_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "base-uri 'self'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def problem(error: RoostError) -> JSONResponse:
    return JSONResponse({"error": str(error)}, error.status)


def way_of(connection: HTTPConnection) -> str | None:
    return getattr(connection.state, WAY, None)


class Guard:
    """The middleware that admits or refuses a request, and leaves `signed_in` and `device` in its state.

    Only the API needs a credential: the dashboard's own files hold nothing private, and its sign-in page
    needs them.

    Only the API refuses a stranger: the dashboard's files hold nothing private, and signing in needs them.
    """

    def __init__(self, app: ASGIApp, site: Site, auth: Auth) -> None:
        self._app = app
        self._site = site
        self._auth = auth
        self._sockets: defaultdict[str, set[asyncio.Timeout]] = defaultdict(set)

    def close_sockets(self, device: str) -> None:
        for lifetime in self._sockets.pop(device, ()):
            lifetime.reschedule(0)

    def has_sockets(self, device: str) -> bool:
        return bool(self._sockets.get(device))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self._strip_base_path(scope)
            device = self._admit(HTTPConnection(scope))
            if scope["type"] == "http":
                receive = await _bounded(scope, receive)
        except RoostError as error:
            await problem(error)(scope, receive, send_with_headers)
            return
        if scope["type"] == "http":
            await self._app(scope, receive, send_with_headers)
        elif device is None:
            await self._app(scope, receive, send)
        else:
            await self._serve_until_revoked(device, scope, receive, send)

    async def _serve_until_revoked(self, device: str, scope: Scope, receive: Receive, send: Send) -> None:
        lifetime = asyncio.timeout(None)
        try:
            async with lifetime:
                self._sockets[device].add(lifetime)
                await self._app(scope, receive, send)
        except TimeoutError:
            await send({"type": "websocket.close", "code": 1008, "reason": "This device was signed out"})
        finally:
            self._sockets[device].discard(lifetime)
            self._auth.saw(device)

    def _strip_base_path(self, scope: Scope) -> None:
        """Take the base path off a request's path, unless a proxy has done so already."""
        base, path = self._site.base_path, scope["path"]
        if base and (path == base or path.startswith(f"{base}/")):
            scope["path"] = path.removeprefix(base) or "/"

    def _check_address(self, headers: Headers, way: str | None) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if way is not None:
            asked = f"https://{host.lower().removesuffix(':443')}"
            if asked != way or origin not in (None, way) or "tailscale-funnel-request" in headers:
                raise Forbidden("That is not the address of this way in. Use the link from `roost pair`.")
        elif not self._site.owns_host(host):
            raise Forbidden(f"The host {host[:100]!r} is not this daemon's. Allow it with --public-url.")
        elif origin is not None and not self._site.owns_origin(origin, host):
            raise Forbidden(f"The origin {origin[:100]!r} is not this daemon's. Allow it with --public-url.")

    def _admit(self, connection: HTTPConnection) -> str | None:
        headers, path = connection.headers, connection.scope["path"]
        self._check_address(headers, way_of(connection))
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        device = self._auth.device_of(connection.cookies.get(self._auth.cookie_name, ""))
        signed_in = device is not None or (scheme.lower() == "bearer" and self._auth.is_token(bearer.strip()))
        needs_credential = connection.scope["type"] == "websocket" or path.startswith("/api/")
        if needs_credential and not signed_in and path != f"{API}/login":
            raise Unauthorized("A token is needed. Open the link that `roost` prints, or send `roost token`.")
        connection.state.signed_in, connection.state.device = signed_in, device and device.id
        return device.id if device else None


async def _bounded(scope: Scope, receive: Receive) -> Receive:
    """A `receive` that refuses a body which is too large.

    An upload is passed on in pieces. Any other body is JSON, and is checked here once for all routes.

    An upload is passed on in pieces. Any other body is JSON, and is checked here once for all routes.
    """
    is_upload = scope["path"].endswith("/attachments")
    most = limits.UPLOAD_BYTES if is_upload else limits.REQUEST_BYTES
    too_large = TooLarge(
        f"The {'file' if is_upload else 'request'} is over {most >> 20} MiB. Send a smaller one."
    )
    if int(HTTPConnection(scope).headers.get("content-length", 0)) > most:
        raise too_large
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > most:
            raise too_large
        return message

    if is_upload:
        return counting
    messages = [await counting()]
    while messages[-1].get("more_body"):
        messages.append(await counting())
    if body := b"".join(message.get("body", b"") for message in messages):
        _check_json(body)
    messages.reverse()

    async def replaying() -> Message:
        return messages.pop() if messages else await receive()

    return replaying


def _check_json(body: bytes) -> None:
    try:
        too_deep = wire.nests_past(limits.NESTING, body, msgspec.json.decode(body))
    except RecursionError:
        too_deep = True
    except ValueError as error:
        raise Invalid(f"The body is not usable JSON in UTF-8 ({error}). Correct it.") from error
    if too_deep:
        raise Invalid(f"The body is nested more than {limits.NESTING} levels deep. Flatten it.")
