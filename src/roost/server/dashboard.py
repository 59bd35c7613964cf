"""The dashboard's files. Any path that is no file is one of its pages."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from roost.model.errors import NotFound, RoostError, Unavailable
from roost.server.routes.devices import sign_in

STATIC = Path(__file__).parent.parent / "static"

router = APIRouter(include_in_schema=False)
_files = StaticFiles(directory=STATIC, check_dir=False)


class _Compressed(Response):
    def __init__(self, inner: Response) -> None:
        super().__init__()
        self._app = GZipMiddleware(inner, compresslevel=6)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


@router.api_route("/{path:path}", methods=["GET", "HEAD"])
async def serve_dashboard(request: Request, path: str, token: str | None = None) -> Response:
    if path.startswith("api/"):
        raise NotFound(f"There is no route /{path}. /api/v1/openapi.json lists them.")
    if path.startswith("assets/"):
        return await _asset(request, path)
    if path != "index.html":
        with suppress(HTTPException):
            file = await _files.get_response(path, request.scope)
            file.headers["cache-control"] = "no-cache"
            return _Compressed(file)
    base = request.app.state.site.base_path
    if token is None:
        return _page(base, 200 if request.state.signed_in else 401)
    query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
    onward = RedirectResponse(f"{base}/{quote(path.lstrip('/'))}{'?' if query else ''}{query}", 303)
    if request.state.device is None:
        try:
            sign_in(request, onward, token)
        except RoostError as error:
            return _page(base, error.status)
    return onward


async def _asset(request: Request, path: str) -> Response:
    """Serve a script or style sheet. Its name holds a hash of its content, and it has a Brotli copy."""
    takes_brotli = "br" in request.headers.get("accept-encoding", "").replace(",", " ").split()
    file = await _files.get_response(f"{path}.br" if takes_brotli else path, request.scope)
    file.headers["cache-control"] = "max-age=31536000, immutable"
    if takes_brotli:
        file.headers.update({"content-encoding": "br", "vary": "Accept-Encoding"})
    return file if takes_brotli else _Compressed(file)


def _page(base: str, status: int) -> Response:
    try:
        page = (STATIC / "index.html").read_text(encoding="utf-8")
    except FileNotFoundError:
        raise Unavailable("The dashboard is not built. Run `make build` in the checkout.") from None
    return HTMLResponse(page.replace('<base href="/"', f'<base href="{base}/"'), status)
