"""The process that parses transcripts for a `Source`.

It writes its greeting. A request lists transcripts, and the answer is each one's parts and a None. A new
request cuts the answer short, to the Nones. It ends when the daemon's pipes close.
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
_BURST_BYTES = 2**21  # the daemon stores much at once in less time than a little at each wake-up


def serve() -> None:
    gc.set_threshold(50_000)  # records are many and short-lived, and form no cycles
    leave_out_drivers()
    with open(sys.stdout.fileno(), "wb", _BURST_BYTES) as answers:
        answers.write(GREETING)
        while True:
            answers.flush()
            for transcript in pickle.load(sys.stdin.buffer):
                parts = parts_of(*transcript)
                while not select.select([sys.stdin], [], [], 0)[0] and (part := next(parts, None)):
                    answers.writelines(_framed(part))
                answers.writelines(_framed(None))


def leave_out_drivers() -> None:
    """Let a provider's modules be imported without running its `__init__`.

    That brings its driver and the terminal's library, which take longer to load than all the rest.
    """
    for found in iter_modules(providers.__path__, f"{providers.__name__}."):
        if found.ispkg and (spec := find_spec(found.name)):
            sys.modules.setdefault(found.name, module_from_spec(spec))


def _framed(part: Part | None) -> tuple[bytes, bytes]:
    data = msgpack.encode(part)
    return len(data).to_bytes(SIZE_BYTES), data


if __name__ == "__main__":
    serve()
