"""Requests and sockets to one daemon."""

import http.client
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, urlencode, urlsplit

from roost.model import wire
from roost.model.errors import RoostError, Unavailable, for_status

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

T = TypeVar("T")

_TIMEOUT_SECONDS = 600  # a launch may run a set-up command first


def route(*parts: str) -> str:
    return "/".join(quote(part, safe="", errors="replace") for part in parts)


class Transport:
    """Sends HTTP requests and opens WebSockets to one daemon, with its token."""

    def __init__(self, url: str, token: str) -> None:
        self.url = url.rstrip("/")
        self.headers = {"Authorization": f"Bearer {token}"}

    def call(self, kind: type[T], method: str, path: str, /, body: object = None, **query: Any) -> T:
        return wire.decode(self.request(method, path, body, **query), kind)

    def request(self, method: str, path: str, /, body: object = None, **query: Any) -> bytes:
        """Send a request to a `path` below /api/v1, and give the answer's body.

        A body of bytes is sent as it is, any other as JSON.
        """
        address = urlsplit(self.url)
        secure = address.scheme == "https"
        connection = (http.client.HTTPSConnection if secure else http.client.HTTPConnection)(
            address.netloc, timeout=_TIMEOUT_SECONDS
        )
        content = body if body is None or isinstance(body, bytes) else wire.encode(body)
        try:
            headers = self.headers | {"Content-Type": "application/json"}
            connection.request(method, f"{address.path}{_target(path, query)}", content, headers)
            response = connection.getresponse()
            data = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise self._unreachable(error) from error
        finally:
            connection.close()
        if response.status >= 400:
            raise _refusal(response.status, data)
        return data

    def socket_url(self, path: str, **query: Any) -> str:
        return f"ws{self.url.removeprefix('http')}{_target(path, query)}"

    def socket(self, path: str, **query: Any) -> "ClientConnection":
        from websockets.exceptions import InvalidHandshake, InvalidStatus
        from websockets.sync.client import connect

        try:
            url = self.socket_url(path, **query)
            return connect(url, additional_headers=self.headers, max_size=None, proxy=None, open_timeout=30)
        except InvalidStatus as error:
            raise _refusal(error.response.status_code, bytes(error.response.body)) from error
        except (OSError, InvalidHandshake) as error:
            raise self._unreachable(error) from error

    def _unreachable(self, error: Exception) -> Unavailable:
        return Unavailable(f"Roost does not answer at {self.url} ({error}). Run `roost` to start it.")


def _target(path: str, query: dict[str, Any]) -> str:
    given = urlencode({name: value for name, value in query.items() if value is not None}, errors="replace")
    return f"/api/v1/{path}{'?' if given else ''}{given}"


def _refusal(status: int, body: bytes) -> RoostError:
    return for_status(status, str((wire.foreign_object(body) or {}).get("error") or f"HTTP status {status}."))
