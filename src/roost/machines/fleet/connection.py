"""One connection to the NATS server, and what its failures mean. It is never resumed: a new one is made."""

import asyncio
import logging
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn
from urllib.parse import unquote, urlsplit

from roost.machines.errors import LinkError
from roost.model.errors import Invalid
from roost.model.machine import JoinFleet
from roost.system.tasks import within

if TYPE_CHECKING:
    from nats.aio.client import RawCredentials

log = logging.getLogger(__name__)

STREAM = "ROOST"
NAME = "[A-Za-z0-9_-]{1,64}"
_HEADER_BYTES = 512
_CHUNK_BYTES = 256 * 1024
_INSTALL = "Install Roost with the extra `roost[fleet]`, then run `roost shutdown`"


def checked(settings: JoinFleet, own_name: str) -> JoinFleet:
    url = settings.url.strip()
    try:
        address = urlsplit(url := url if "://" in url else f"nats://{url}")
        valid = address.scheme in ("nats", "tls") and address.hostname and address.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise Invalid(
            "That is not a NATS address. Write it like nats://HOST:4222 or tls://USER:PASSWORD@HOST."
        )
    name = settings.name or re.sub("[^A-Za-z0-9_-]", "-", own_name)[:64]
    if not re.fullmatch(NAME, name):
        raise Invalid("A name in a fleet has at most 64 letters, digits, - and _. Choose another.")
    if settings.key and not settings.cert:
        raise Invalid("A key needs its certificate. Give --cert too.")
    return replace(settings, url=url, name=name)


def without_secret(url: str) -> str:
    address = urlsplit(url)
    return f"{address.scheme}://{address.netloc.rpartition('@')[2]}"


def _credentials(path: str) -> "RawCredentials":
    from nats.aio.client import RawCredentials

    text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    if not re.search(r"BEGIN NATS USER JWT.*\n\S+\n(?s:.*)BEGIN USER NKEY SEED.*\nSU[A-Z2-7]{56}\n", text):
        raise LinkError(f"{path} is not a NATS credentials file. `nsc generate creds` makes one.", final=True)
    return RawCredentials(text)


class Connection:
    """A connection to the fleet's NATS server, whose failures become `LinkError`s that name a cure."""

    def __init__(self, settings: JoinFleet) -> None:
        try:
            from nats.aio.client import Client
        except ImportError as error:
            raise LinkError(f"A fleet needs the NATS client. {_INSTALL}.", final=True) from error
        self.nats = Client()
        self._settings = settings
        self._server = without_secret(settings.url)
        self._lost = asyncio.Event()
        self._refusals = 0
        self._last_error: Exception | None = None

    @property
    def chunk_bytes(self) -> int:
        return min(self.nats.max_payload - _HEADER_BYTES, _CHUNK_BYTES)

    async def open(self) -> None:
        settings = self._settings
        for path in filter(None, (settings.creds, settings.ca, settings.cert, settings.key)):
            if not Path(path).is_file():
                raise LinkError(f"There is no file {path}. Give its full path on this machine.", final=True)
        address = urlsplit(settings.url)
        user, password = (part and unquote(part) for part in (address.username, address.password))
        with self.explained():
            await self.nats.connect(
                self._server,
                user=user if password else None,
                password=password,
                token=None if password else user,
                name=f"roost {settings.name}",
                inbox_prefix=f"roost.inbox.{settings.name}",
                user_credentials=_credentials(settings.creds) if settings.creds else None,
                tls=self._tls(),
                allow_reconnect=False,
                max_reconnect_attempts=1,
                reconnect_time_wait=0,
                connect_timeout=15,
                ping_interval=10,
                error_cb=self._note_error,
                closed_cb=self._note_closed,
            )

    async def close(self) -> None:
        self._lost.set()
        with suppress(Exception):  # of a connection that is broken or was never made
            await within(self.nats.close(), 2)

    async def until_lost(self) -> NoReturn:
        await self._lost.wait()
        raise LinkError(f"The connection to {self._server} was lost. Check that the NATS server runs.")

    async def was_allowed(self) -> bool:
        """Whether the server took all that was sent since this was last asked."""
        for _ in range(2):  # the client's first ping overtakes what it has buffered
            await self.nats.flush(15)
        refusals, self._refusals = self._refusals, 0
        return not refusals

    @contextmanager
    def explained(self) -> Iterator[None]:
        from nats.errors import Error, NoServersError

        try:
            yield
        except (Error, OSError, TimeoutError, ValueError, ImportError) as error:
            cause = self._last_error if isinstance(error, NoServersError) and self._last_error else error
            text = (str(cause) or type(cause).__name__).removeprefix("nats: ").strip("'. ")
            if isinstance(cause, ssl.SSLError):
                cure = "Check the host's name, and give the server's authority with --ca"
            elif "authorization" in text.lower() or "authentication" in text.lower():
                cure = "Put USER:PASSWORD@ in the address, or give a credentials file with --creds"
            else:
                cure = _INSTALL if isinstance(cause, ImportError) else "Check the address, and the server"
            raise LinkError(f"NATS at {self._server} failed ({text}). {cure}.") from error

    def _tls(self) -> ssl.SSLContext | None:
        settings = self._settings
        if not (settings.ca or settings.cert):
            return None
        context = ssl.create_default_context(cafile=settings.ca)
        if settings.cert:
            context.load_cert_chain(settings.cert, settings.key)
        return context

    async def _note_error(self, error: Exception) -> None:
        self._last_error = error
        self._refusals += "permissions violation" in str(error).lower()
        log.debug("NATS: %s", error)

    async def _note_closed(self) -> None:
        self._lost.set()
