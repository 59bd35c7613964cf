"""The store's background work on items: keeping the index's files, and converting what format 1 stored."""

import asyncio
import logging
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from pathlib import Path

from roost.model.errors import Unavailable
from roost.store import former, index
from roost.store.log import Log
from roost.system.files import has_room, private_folder

logger = logging.getLogger(__name__)

_QUIET_SECONDS = 2.0
_QUIET_BYTES = 64 * 1024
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
        """Write one file, or see whether the open pack can be sealed. False if there is nothing to do."""
        missing = await self._remove_outdated()
        self._log.commit()
        if missing:
            await self._write(self._folder / missing[0])
        elif (before := self._index.open_bytes()) >= index.LEAST_PACK_BYTES:
            await asyncio.sleep(_QUIET_SECONDS)
            if 0 <= self._index.open_bytes() - before < _QUIET_BYTES:
                self._log.commit(self._index.seal)
        else:
            return False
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

    async def _write(self, file: Path) -> None:
        """Have a child process write one pack's file."""
        if not await asyncio.to_thread(has_room, private_folder(self._folder), _SPARE_BYTES):
            raise OSError("the disk is nearly full")
        command = (sys.executable, "-P", "-m", "roost.store.pack_file", self._log.path.absolute(), file)
        process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=DEVNULL, stderr=PIPE)
        assert process.stderr
        try:
            said = await process.stderr.read()  # `communicate` would close its input, which ends it
            await process.wait()
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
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
