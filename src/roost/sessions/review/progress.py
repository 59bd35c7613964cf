"""What making a worktree prints, kept so that a client can follow it while its launch is under way."""

import asyncio
import codecs
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from roost.model.review import SetupProgress

_READ_BYTES = 64 * 1024
_KEPT_SECONDS = 120


class Progress:
    """The output of each worktree's set-up, under the name that its launch gave."""

    def __init__(self) -> None:
        self._files: dict[str, IO[bytes]] = {}

    @contextmanager
    def recording(self, name: str | None) -> Iterator[IO[bytes]]:
        """A file for a launch to print to. A server that the set-up leaves running would hold a pipe open."""
        file = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        if name:
            self._files[name] = file

        def forget() -> None:
            if name and self._files.get(name) is file:
                del self._files[name]
            file.close()

        try:
            yield file
        finally:
            asyncio.get_running_loop().call_later(_KEPT_SECONDS if name else 0, forget)

    def read(self, name: str, after: int) -> SetupProgress:
        """What a launch has printed since `after`, if it has begun. A reader far behind gets only the end."""
        if (file := self._files.get(name)) is None:
            return SetupProgress("", after)
        size = os.fstat(file.fileno()).st_size
        start = min(size, max(after, size - _READ_BYTES))
        data = os.pread(file.fileno(), _READ_BYTES, start)
        text, used = codecs.utf_8_decode(data, "replace", False)  # half a character waits for its rest
        return SetupProgress(text, start + used)
