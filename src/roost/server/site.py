"""Where the daemon is served, and which hosts and origins are its own."""

import ipaddress
import re
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from roost.model.errors import Invalid

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


@dataclass(frozen=True)
class Site:
    """The daemon's own address: where it listens, and the public one in front of that."""

    host: str
    port: int
    base_path: str
    """Empty, or like `/roost`."""
    public_origin: str | None

    @classmethod
    def checked(cls, host: str, port: int, base_path: str | None, public_url: str | None) -> "Site":
        origin = None
        if public_url:
            parts = re.fullmatch(r"(https?)://([\w.:\[\]-]+)(/.*)?", public_url, re.IGNORECASE)
            if parts is None:
                raise Invalid(
                    f"--public-url {public_url!r} is no address. Write it like https://example.com/roost."
                )
            scheme = parts[1].lower()
            origin = f"{scheme}://{parts[2].lower().removesuffix(_DEFAULT_PORTS[scheme])}"
            base_path = base_path or parts[3]
        base = f"/{(base_path or '').strip('/')}".rstrip("/")
        if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", base, re.ASCII):
            raise Invalid(f"The base path {base!r} has characters that need escaping. Use one like /roost.")
        return cls(host, port, base, origin)

    @property
    def local_url(self) -> str:
        host = _EVERY_ADDRESS.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}{self.base_path}"

    @property
    def public_url(self) -> str:
        return f"{self.public_origin}{self.base_path}" if self.public_origin else self.local_url

    @property
    def url_for_other_devices(self) -> str | None:
        if self.public_origin or self.host not in (*LOOPBACK, *_EVERY_ADDRESS):
            return self.public_url
        return (
            f"http://{socket.gethostname()}:{self.port}{self.base_path}"
            if self.host in _EVERY_ADDRESS
            else None
        )

    def owns_host(self, header: str) -> bool:
        """Whether a `Host` header names this daemon.

        Any port will do, for tunnels. A name that is not listed could be rebound by a foreign page.
        """
        parts = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", header.lower())
        name = parts and (parts[1] or parts[2])
        if not name:
            return False
        if name in (*LOOPBACK, self.host.lower(), urlsplit(self.public_origin or "").hostname):
            return True
        return self.host in _EVERY_ADDRESS and (name == socket.gethostname().lower() or _is_address(name))

    def owns_origin(self, origin: str, host_header: str) -> bool:
        own = (self.public_origin, f"http://{host_header.lower()}", f"https://{host_header.lower()}")
        return origin.lower() in own


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
