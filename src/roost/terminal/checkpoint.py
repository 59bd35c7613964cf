"""The screen on disk with its place in the stream, and when to put it there."""

import asyncio
import logging
import marshal
import zlib
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from roost.system.files import write_private
from roost.system.tasks import spawn
from roost.terminal.folder import RuntimeFolder
from roost.terminal.screen import SAVE_FORMAT, Screen

log = logging.getLogger(__name__)

QUIET_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 30.0


@dataclass
class Checkpoint:
    """A screen that has taken `offset` bytes of output and `resizes` resizes."""

    screen: Screen
    offset: int = 0
    resizes: int = 0

    @classmethod
    def read(cls, folder: RuntimeFolder) -> "Checkpoint | None":
        try:
            # zlib's checksum keeps damaged bytes away from both decoders.
            fields = marshal.loads(zlib.decompress((folder.path / "screen").read_bytes()))
            offset, resizes, size, outline, save_format, saved = fields
            if saved and save_format == SAVE_FORMAT:
                return cls(Screen.load(saved), offset, resizes)
            screen = Screen(*size)
            screen.feed(outline)
            return cls(screen, offset, resizes)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, EOFError, TypeError, zlib.error) as error:
            log.warning("Ignoring the saved screen in %s: %s", folder.path, error)
            return None

    async def write(self, folder: RuntimeFolder) -> bool:
        """Save the screen as it is now. After a failure the previous checkpoint still stands."""
        if (saved := self.screen.save()) is None:
            return False
        fields = (self.offset, self.resizes, self.screen.size, self.screen.outline(), SAVE_FORMAT, saved)
        try:
            await asyncio.to_thread(
                lambda: write_private(folder.path / "screen", zlib.compress(marshal.dumps(fields, 4), 1))
            )
        except OSError as error:
            log.warning("Cannot save the screen in %s: %s", folder.path, error)
            return False
        return True


class WhenQuiet:
    """Runs a job once activity has paused, or has gone on for long. Without activity there is no timer."""

    def __init__(self, job: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._job: Callable[[], Coroutine[Any, Any, None]] | None = job
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._running: asyncio.Task[None] | None = None
        self._touched = False

    def touch(self) -> None:
        if self._timer:
            self._touched = True
        elif self._job:
            self._wait(0.0)

    def _wait(self, waited: float) -> None:
        self._touched = False
        self._timer = self._loop.call_later(QUIET_SECONDS, self._check, waited + QUIET_SECONDS)

    def _check(self, waited: float) -> None:
        if (self._touched and waited < LONGEST_WAIT_SECONDS) or (self._running and not self._running.done()):
            self._wait(waited)
        elif self._job:
            self._timer = None
            self._running = spawn(self._job())

    async def close(self) -> None:
        self._job = None
        if self._timer:
            self._timer.cancel()
        if self._running:
            await asyncio.wait([self._running])
