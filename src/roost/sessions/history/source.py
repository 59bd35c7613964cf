"""Where a `Reading` gets its parts: from a thread or, when there is much to read, from a worker process.

Parsing in a thread holds the interpreter's lock, and so delays every key and request. The worker has a lock
of its own and a low priority, and takes its memory with it. It only reads: whatever ends it, the thread goes
on from the last bookmark, and meets the error itself if the file is at fault.
"""

import asyncio
import logging
import pickle
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, takewhile
from subprocess import DEVNULL, PIPE
from typing import Any, Self, TypeVar

from msgspec import DecodeError, msgpack

from roost import providers
from roost.providers.history import History
from roost.sessions.history import worker
from roost.sessions.history.parts import Part, parts_of
from roost.system import background

T = TypeVar("T")
Unread = tuple[History, str, dict[str, Any] | None]
"""A transcript from a bookmark on, as `parts_of` takes it."""

log = logging.getLogger(__name__)

_THREAD_BYTES = 1024 * 1024
"""So much is read in the thread first: starting the worker costs more than most readings do."""
_TRANSCRIPTS_AHEAD = 100
_parts = msgpack.Decoder(Part | None)
_thread = ThreadPoolExecutor(1, "history")  # one, so that a reader may keep a database open between batches


async def in_thread(call: Callable[..., T], *args: object) -> T:
    """Make a blocking call of a `History`, off the event loop."""
    return await asyncio.get_running_loop().run_in_executor(_thread, call, *args)


class Source:
    """Parses transcripts into parts, one after another. Leaving its `async with` ends its worker."""

    def __init__(self, upcoming: Callable[[], Iterable[Unread]] = tuple) -> None:
        """`upcoming` gives what is likely to be asked for next, which the worker then reads ahead."""
        self._upcoming = upcoming
        self._worker: _Worker | None = None
        self._read_in_thread = 0
        self._thread_limit = _THREAD_BYTES

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._end_worker()

    async def parts(
        self, history: History, location: str, bookmark: dict[str, Any] | None
    ) -> AsyncGenerator[Part, None]:
        """The parts that follow the bookmark."""
        while True:
            if self._is_for_worker(history):
                try:
                    if self._worker is None:
                        self._worker = await _Worker.start()
                        await self._worker.greeted()
                    ahead = takewhile(lambda unread: self._is_for_worker(unread[0]), self._upcoming())
                    await self._worker.begin((history, location, bookmark), ahead)
                    while part := await self._worker.next():
                        bookmark = part.bookmark
                        yield part
                    return
                except (OSError, EOFError, DecodeError) as error:
                    log.info("The process that read %s has ended: %r", location, error)
                    self._read_in_thread, self._thread_limit = 0, 2 * self._thread_limit
                    await self._end_worker()
            parts = parts_of(history, location, bookmark)
            while part := await in_thread(next, parts, None):
                bookmark = part.bookmark
                self._read_in_thread += part.size
                yield part
                if part.done < part.total and self._is_for_worker(history):
                    break
            else:
                return

    def _is_for_worker(self, history: History) -> bool:
        # A plug-in's history may rely on state that a copy in another process would lack.
        is_built_in = type(history).__module__.startswith(f"{providers.__name__}.")
        return is_built_in and self._read_in_thread > self._thread_limit

    async def _end_worker(self) -> None:
        if ending := self._worker:
            self._worker = None
            await ending.end()


class _Worker:
    """The worker process as the daemon sees it: the other end of `worker.serve`."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._requests, self._answers = process, process.stdin, process.stdout
        self._asked: deque[Unread] = deque()
        """Those whose parts have not all been taken."""
        self._is_reading = False

    @classmethod
    async def start(cls) -> Self:
        return cls(await background.start(worker.__name__, stdout=PIPE, stderr=DEVNULL))

    async def greeted(self) -> None:
        """Raises if the package was upgraded under the daemon, or if Python's start printed something."""
        if (said := await self._answers.readline()) != worker.GREETING:
            raise ChildProcessError(said)

    async def begin(self, wanted: Unread, ahead: Iterable[Unread]) -> None:
        """Make `next` give the parts of this transcript."""
        if self._is_reading or not self._asked or self._asked[0] != wanted:
            if self._requests.is_closing():
                raise BrokenPipeError
            request = [wanted, *islice(ahead, _TRANSCRIPTS_AHEAD)]
            self._requests.write(pickle.dumps(request))
            while self._asked:  # the rest of a reading that was given up, or was foreseen wrongly
                await self.next()
            self._asked += request
        self._is_reading = True

    async def next(self) -> Part | None:
        size = int.from_bytes(await self._answers.readexactly(worker.SIZE_BYTES))
        part: Part | None = _parts.decode(await self._answers.readexactly(size))
        if part is None:
            self._asked.popleft()
            self._is_reading = False
        return part

    async def end(self) -> None:
        await background.end(self._process)
