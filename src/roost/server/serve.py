"""Runs the daemon."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from logging.handlers import RotatingFileHandler
from urllib.parse import urlsplit

import uvicorn
import uvloop

from roost.model import limits
from roost.model.errors import Conflict
from roost.server.app import create_app
from roost.server.site import Site
from roost.sessions.daemon import Daemon
from roost.system.daemon import Address, announce, last_address, lock, token
from roost.system.home import Home

DEFAULT_PORT = 7667
_LOG_BYTES = 5 * 1024 * 1024


def serve(home: Home, host: str, port: int | None, base_path: str | None, public_url: str | None) -> None:
    site = Site.checked(host, port or 0, base_path, public_url)
    lock(home)
    listener = _listen(home, host, port)
    _start_logging(home)
    uvloop.run(_run(home, replace(site, port=listener.getsockname()[1]), listener))


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again when it ends, before the daemon has closed."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self.handle_exit, number, None)
        yield


async def _run(home: Home, site: Site, listener: socket.socket) -> None:
    daemon = Daemon(home)
    app, machines = create_app(daemon, site, token(home))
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
    await daemon.start()
    try:
        machines.start()
        gc.freeze()  # what start-up made stays for good, and need not lengthen every collection
        announce(home, Address(os.getpid(), site.local_url, site.public_url))
        print(f"Roost is serving {site.public_url}/ ; `roost` prints a link that signs you in.", flush=True)
        await _Server(config).serve([listener])
    finally:
        await machines.close()
        await daemon.close()


def _listen(home: Home, host: str, port: int | None) -> socket.socket:
    """Without a chosen port, the last one comes first, so that open pages find the daemon again."""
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
