"""The far end of an SSH link: standard input and output, joined to this machine's daemon."""

import json
import os
import sys
import threading
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.sync.client import ClientConnection

from roost import __version__
from roost.client import Client
from roost.model.errors import NotFound, Unavailable
from roost.model.machine import GREETING, PROTOCOL, SHUT_DOWN_STATUS
from roost.system import daemon
from roost.system.home import Home

_READ_BYTES = 256 * 1024


def relay(*, start: bool) -> int:
    if sys.stdin.isatty():
        raise Unavailable("This is run through ssh by `roost machine add`. Use that on the other machine.")
    if not start and not daemon.running(Home.from_environment()):
        return SHUT_DOWN_STATUS
    try:
        socket = Client.local().socket("link")
    except NotFound as error:
        raise Unavailable("The daemon is older than its command. Run `roost shutdown`.") from error
    print(f"\n{GREETING}{json.dumps({'protocol': PROTOCOL, 'version': __version__})}", flush=True)
    threading.Thread(target=_pass_input, args=(socket,), daemon=True).start()
    with socket, suppress(ConnectionClosed):
        while True:
            sys.stdout.buffer.write(socket.recv(decode=False))
            sys.stdout.buffer.flush()
    if socket.close_code == CloseCode.SERVICE_RESTART:
        return SHUT_DOWN_STATUS
    raise Unavailable("The daemon closed the link. Its daemon.log may say why.")


def _pass_input(socket: ClientConnection) -> None:
    with suppress(ConnectionClosed, OSError):
        while data := os.read(sys.stdin.fileno(), _READ_BYTES):
            socket.send(data)
    socket.close()
