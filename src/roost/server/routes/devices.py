"""Signing in, the way in for phones, pairing another device, and signing one out."""

from dataclasses import replace

from fastapi import Request, Response

from roost.model.errors import Conflict
from roost.model.requests import Device, Login
from roost.model.ways import Pairing, WayChoice, WayIn, Ways
from roost.server.auth import Auth
from roost.server.guard import way_of
from roost.server.routing import api_router
from roost.server.site import LOOPBACK, Site
from roost.server.ways.keeper import WayKeeper

router = api_router("devices")

_COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow


def sign_in(request: Request, response: Response, secret: str) -> None:
    auth: Auth = request.app.state.auth
    site: Site = request.app.state.site
    # A proxy may rewrite the Host, so any forwarded request counts as coming through it.
    local = request.url.hostname in LOOPBACK and "x-forwarded-proto" not in request.headers
    by_way = way_of(request) is not None
    response.set_cookie(
        auth.cookie_name,
        auth.sign_in(secret, request.headers.get("user-agent", ""), by_way=by_way),
        max_age=_COOKIE_SECONDS,
        path=site.base_path or "/",
        httponly=True,
        samesite="lax",
        secure=by_way or (site.public_url.startswith("https:") and not local),
    )


@router.post("/login", status_code=204)
async def login(request: Request, response: Response, body: Login) -> None:
    """Exchanges the token, or a pairing code, for this device's cookie."""
    sign_in(request, response, body.token.strip())


@router.get("/ways")
async def list_ways(request: Request) -> Ways:
    """The ways by which a phone could reach this machine, and the chosen one. It opens nothing."""
    ways: WayKeeper = request.app.state.ways
    offers, other_url = await ways.offers(), request.app.state.site.url_for_other_devices
    return Ways(await ways.settled(), offers, other_url, can_change=way_of(request) is None)


@router.post("/ways")
async def choose_way(request: Request, choice: WayChoice) -> WayIn:
    """Opens a way in and closes the earlier one, then answers. If it does not open, nothing changes."""
    ways: WayKeeper = request.app.state.ways
    if way_of(request) is not None:
        raise Conflict("This device would cut itself off. Change the way in on the machine that runs Roost.")
    return await ways.choose(choice.via)


@router.post("/pairings", status_code=201)
async def pair(request: Request) -> Pairing:
    """Makes a link that signs in one device, once."""
    import segno

    site: Site = request.app.state.site
    code, expires_at = request.app.state.auth.new_pairing()
    way: WayIn = request.app.state.ways.chosen
    for_others = way.url or site.url_for_other_devices
    url = f"{for_others or site.local_url}/?token={code}"
    qr = segno.make(url).svg_data_uri(scale=6, light="white")
    return Pairing(url, expires_at, qr, for_others is not None, way)


@router.get("/devices")
async def list_devices(request: Request) -> list[Device]:
    auth: Auth = request.app.state.auth
    is_connected = request.app.state.guard.has_sockets
    return [replace(each, connected=is_connected(each.id)) for each in auth.devices(request.state.device)]


@router.delete("/devices/{device}", status_code=204)
async def revoke_device(request: Request, device: str) -> None:
    """Signs a device out: its cookie stops working, and its open sockets close."""
    request.app.state.auth.revoke(device)
    request.app.state.guard.close_sockets(device)
