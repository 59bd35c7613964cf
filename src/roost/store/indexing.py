"""The store's background work on items: keeping the index's files, and converting what format 1 stored."""

import asyncio
import logging
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from pathlib import Path

from roost.model.errors import Unavailable
from roost.store import former, index
from roost.store.log import Log
from roost.system import background
from roost.system.files import has_room, private_folder

logger = logging.getLogger(__name__)

_QUIET_SECONDS = 2.0
_QUIET_BYTES = 64 * 1024
_FLOOD_BYTES = 4 * 2**20
_FILES_A_PROCESS = 8  # outdated files are removed between processes
_RETRY_SECONDS = 5.0
_LONGEST_RETRY_SECONDS = 600.0
_PAUSE_SECONDS = 0.002
_SPARE_BYTES = 64 * 2**20  # background work must not be what fills the disk


class Indexer:
    """Makes the index's folder hold the file of each sealed pack, and nothing else."""

    def __init__(self, log: Log) -> None:
        self._log, self._index = log, log.tables.index
        self._folder = index.folder_of(log.path)
        self._news = asyncio.Event()
        self._index.on_change = self._news.set

    async def run(self) -> None:
        patience = _RETRY_SECONDS
        while True:
            self._news.clear()
            try:
                if not await self._step():
                    await self._news.wait()
                patience = _RETRY_SECONDS
            except (Unavailable, OSError) as error:
                logger.warning("Search is slower until its index can be written: %s", error)
                await self._remove_files_for(patience)
                patience = min(2 * patience, _LONGEST_RETRY_SECONDS)

    async def _step(self) -> bool:
        """Watch the writing of items for a moment, then seal and index. False if there is nothing to do.

        Files wait for the end of a flood, such as an import, so that the two never need memory together.
        """
        is_behind = bool(await self._remove_outdated())
        if not is_behind and self._index.open_bytes() < index.LEAST_PACK_BYTES:
            return False
        before = self._index.written
        await asyncio.sleep(_QUIET_SECONDS)
        if self._index.written - before < (_FLOOD_BYTES if is_behind else _QUIET_BYTES):
            if self._index.open_bytes() >= index.LEAST_PACK_BYTES:
                self._log.commit(self._index.seal)
            if missing := await self._remove_outdated():
                self._log.commit()
                await self._write([self._folder / name for name in missing[:_FILES_A_PROCESS]])
        return True

    async def _remove_outdated(self) -> list[str]:
        """Remove the files that no pack names. Gives the names that have no file."""
        wanted = self._index.files()

        def remove() -> list[str]:
            present = {path.name for path in self._folder.glob("*")}
            for name in present.difference(wanted):
                (self._folder / name).unlink(missing_ok=True)
            return [name for name in wanted if name not in present]

        return await asyncio.to_thread(remove)

    async def _remove_files_for(self, seconds: float) -> None:
        """Only remove outdated files for a time: deleted words must go even when nothing can be written."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    self._news.clear()
                    with suppress(Unavailable, OSError):
                        await self._remove_outdated()
                    await asyncio.sleep(_QUIET_SECONDS)
                    await self._news.wait()

    async def _write(self, files: list[Path]) -> None:
        """Have a child process write these packs' files."""
        if not await asyncio.to_thread(has_room, private_folder(self._folder), _SPARE_BYTES):
            raise OSError("the disk is nearly full")
        process = await background.start(
            "roost.store.pack_writer", self._log.path.absolute(), *files, stdout=DEVNULL, stderr=PIPE
        )
        assert process.stderr
        try:
            said = await process.stderr.read()  # `communicate` would close its input, which ends it
            await process.wait()
        finally:
            await background.end(process)
        if process.returncode:
            raise OSError(said.decode(errors="replace").strip().rpartition("\n")[2])


async def convert(log: Log) -> None:
    """Move the items of format 1 into the database, a few at a time, and then remove their file."""
    items, file = log.tables.items, former.path_of(log.path)
    while file.exists():
        try:
            if not items.is_converting():
                log.commit(items.end_conversion, durable=True)
                items.detach_former()  # right after a commit, so that no rollback brings the view back
                await log.synced()  # a power cut must not undo the last steps
                await asyncio.to_thread(file.unlink)
            elif await asyncio.to_thread(has_room, log.path.parent, _SPARE_BYTES):
                await _convert_some(log)
            else:
                await asyncio.sleep(_RETRY_SECONDS)
        except Unavailable:
            await asyncio.sleep(_RETRY_SECONDS)


async def _convert_some(log: Log) -> None:
    """Take some steps of the conversion, which together need far less than the spare room."""
    for _ in range(100):
        log.commit(log.tables.items.convert)
        await asyncio.sleep(_PAUSE_SECONDS)
        if not log.tables.items.is_converting():
            return
