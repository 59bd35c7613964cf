"""Signing in, pairing another device, and signing one out."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from roost.model.requests import Device, Login, Pairing
from roost.server.auth import Auth
from roost.server.site import Site

router = APIRouter(tags=["devices"])

_COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow


def sign_in(request: Request, response: Response, secret: str) -> None:
    auth: Auth = request.app.state.auth
    site: Site = request.app.state.site
    # A proxy may rewrite the Host, so any forwarded request counts as coming through it.
    local = (
        request.url.hostname in ("localhost", "127.0.0.1", "::1")
        and "x-forwarded-proto" not in request.headers
    )
    response.set_cookie(
        auth.cookie_name,
        auth.sign_in(secret, request.headers.get("user-agent", "")),
        max_age=_COOKIE_SECONDS,
        path=site.base_path or "/",
        httponly=True,
        samesite="lax",
        secure=site.public_url.startswith("https:") and not local,
    )


@router.post("/login", status_code=204)
async def login(request: Request, response: Response, body: Login) -> None:
    """Exchanges the token, or a pairing code, for this device's cookie."""
    sign_in(request, response, body.token.strip())


@router.post("/pairings", status_code=201)
async def pair(request: Request) -> Pairing:
    import segno

    site: Site = request.app.state.site
    code, expires_at = request.app.state.auth.new_pairing()
    url = f"{site.url_for_other_devices or site.local_url}/?token={code}"
    qr = segno.make(url).svg_data_uri(scale=6, light="white")
    return Pairing(url, expires_at, qr, reachable=site.url_for_other_devices is not None)


@router.get("/devices")
async def list_devices(request: Request) -> list[Device]:
    auth: Auth = request.app.state.auth
    is_connected = request.app.state.guard.has_sockets
    return [replace(each, connected=is_connected(each.id)) for each in auth.devices(request.state.device)]


@router.delete("/devices/{device}", status_code=204)
async def revoke_device(request: Request, device: str) -> None:
    """Its cookie stops working, and its open sockets close."""
    request.app.state.auth.revoke(device)
    request.app.state.guard.close_sockets(device)
