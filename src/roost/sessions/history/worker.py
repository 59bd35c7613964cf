"""The process that parses transcripts for a `Source`.

It writes its greeting, and then answers each request with its parts and a None. A new request cuts the
answer short. It ends when the daemon's pipes close.
"""

import gc
import pickle
import select
import sys
from importlib.util import find_spec, module_from_spec
from pkgutil import iter_modules

from msgspec import msgpack

from roost import __version__, providers
from roost.sessions.history.parts import Part, parts_of

GREETING = f"{__version__}\n".encode()
SIZE_BYTES = 8


def serve() -> None:
    gc.set_threshold(50_000)  # records are many and short-lived, and form no cycles
    leave_out_drivers()
    requests = sys.stdin.buffer
    _write(GREETING)
    while True:
        for part in parts_of(*pickle.load(requests)):
            _send(part)
            if select.select([requests], [], [], 0)[0]:
                break
        _send(None)


def leave_out_drivers() -> None:
    """Let a provider's modules be imported without running its `__init__`.

    That brings its driver and the terminal's library, which take longer to load than all the rest.
    """
    for found in iter_modules(providers.__path__, f"{providers.__name__}."):
        if found.ispkg and (spec := find_spec(found.name)):
            sys.modules.setdefault(found.name, module_from_spec(spec))


def _send(part: Part | None) -> None:
    data = msgpack.encode(part)
    _write(len(data).to_bytes(SIZE_BYTES) + data)


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
