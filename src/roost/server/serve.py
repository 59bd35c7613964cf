"""Runs the daemon."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import replace
from logging.handlers import RotatingFileHandler
from urllib.parse import urlsplit

import uvicorn
import uvloop

from roost.model import limits
from roost.model.errors import Conflict, Unavailable
from roost.server.app import create_app
from roost.server.site import Site
from roost.server.ways.keeper import WayKeeper
from roost.sessions.daemon import Daemon
from roost.store import damage
from roost.system.daemon import Address, announce, last_address, lock, running, token
from roost.system.home import Home
from roost.system.tasks import spawn

DEFAULT_PORT = 7667
_LOG_BYTES = 5 * 1024 * 1024


def serve(home: Home, host: str, port: int | None, base_path: str | None, public_url: str | None) -> None:
    site = Site.checked(host, port or 0, base_path, public_url)
    lock(home)
    listener = _listen(home, host, port)
    _start_logging(home)
    site = replace(site, port=listener.getsockname()[1])
    # Each part remembers something of the database, so for a new one all are made anew. A new event loop
    # leaves no timer of the old ones, and requests wait in the listener meanwhile.
    has_failed = False
    while True:
        try:
            if not uvloop.run(_run(home, site, listener)):
                return
            has_failed = False
        except Unavailable as error:
            if has_failed or not damage.is_damage(error.__cause__):
                raise
            has_failed = True  # a part met damage while it started or stopped
        gc.unfreeze()


class _Server(uvicorn.Server):
    was_signalled = False

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Stop on a signal. uvicorn's own handler would raise it again before the daemon has closed."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self._end, number)
        yield

    def _end(self, number: int) -> None:
        self.was_signalled = True
        self.handle_exit(number, None)


async def _run(home: Home, site: Site, listener: socket.socket) -> bool:
    """Serve until told to stop, or until the database must be opened anew. Says whether it must."""
    daemon = Daemon(home)
    ways = WayKeeper(home, site, daemon.login.get)
    app, machines = create_app(daemon, site, token(home), ways)
    config = uvicorn.Config(
        app,
        ws="websockets-sansio",
        ws_max_size=limits.FRAME_BYTES,
        ws_per_message_deflate=False,
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        log_config=None,
        access_log=False,  # a sign-in link has the token in it
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)

    async def stop_to_reopen() -> None:
        await daemon.log.must_reopen.wait()
        server.should_exit = True

    spawn(stop_to_reopen())
    async with AsyncExitStack() as closing:
        closing.callback(daemon.log.close)
        closing.push_async_callback(daemon.close)
        await daemon.start()
        closing.push_async_callback(machines.close)
        machines.start()
        config.load()
        closing.push_async_callback(ways.close)
        ways.start(config)
        gc.freeze()  # what start-up made stays for good, and need not lengthen every collection
        if running(home) is None:
            announce(home, Address(os.getpid(), site.local_url, site.public_url))
            greeting = f"Roost is serving {site.public_url}/ ; `roost` prints a link that signs you in.\n"
            with suppress(OSError):  # its output may go to the full disk
                os.write(1, greeting.encode())
        await server.serve([listener.dup()])
    return not server.was_signalled


def _listen(home: Home, host: str, port: int | None) -> socket.socket:
    """The daemon's listening socket.

    Without a chosen port, the last one comes first, so that open pages find the daemon again.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        last = last_address(home)
        for usual in filter(None, (last and urlsplit(last.url).port, DEFAULT_PORT)):
            with suppress(OSError):
                return socket.create_server((host, usual), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0].rstrip(".")
        raise Conflict(
            f"Cannot listen on {host} port {port}: {cause}. Choose another --port or --host."
        ) from error


def _start_logging(home: Home) -> None:
    home.log.touch(mode=0o600)
    handlers: list[logging.Handler] = [RotatingFileHandler(home.log, "a", _LOG_BYTES, 2, "utf-8")]
    if sys.stderr.isatty():
        handlers.append(logging.StreamHandler())
    logging.basicConfig(
        level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=handlers
    )
    logging.raiseExceptions = False  # on a full disk the log fails too
    logging.getLogger("roost").setLevel(logging.INFO)
