"""Files that people attach to messages."""

import asyncio
import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import AsyncIterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from roost.model import events, limits
from roost.model.errors import Invalid, NotFound, TooMany, Unavailable
from roost.model.message import Attachment
from roost.sessions.queue import images
from roost.store.log import Log
from roost.system.files import private_folder

_NAME_CHARS = 60


class Attachments:
    """Stores uploaded files, and removes those that nothing uses any more.

    A file stays where it was saved, `SESSION/RANDOM/NAME`, because transcripts name that path.

    It is the tab's until it is sent. Then it is kept for as long as a conversation that has the message is.
    """

    def __init__(self, log: Log, folder: Path) -> None:
        self._log, self._table, self._folder = log, log.tables.attachments, folder
        log.listeners.append(self._follow)
        log.after_commit(self._remove_released)

    async def save(self, session_id: str, name: str, content: AsyncIterable[bytes]) -> Attachment:
        folder = self._folder / session_id / secrets.token_hex(4)
        path = folder / _plain_name(name)
        try:
            private_folder(folder)
            with path.open("wb") as file:
                async for chunk in content:
                    file.write(chunk)
            if images.media_type(path):
                path = await asyncio.to_thread(images.made_readable, path)
            return _described(path)
        except BaseException as error:
            shutil.rmtree(folder, ignore_errors=True)
            if isinstance(error, OSError):
                raise Unavailable(f"The file cannot be saved ({error.strerror}). Free some space.") from error
            raise

    def checked(self, attachments: list[Attachment]) -> list[Attachment]:
        """These attachments as they are stored, whatever the request says of them."""
        if len(attachments) > limits.ATTACHMENTS:
            raise TooMany(f"A message takes at most {limits.ATTACHMENTS} files. Send the others in the next.")
        for attachment in attachments:
            if not self._is_stored(Path(attachment.path)):
                raise Invalid(f"The attachment {attachment.name!r} is not stored here. Attach it again.")
        return [_described(Path(attachment.path)) for attachment in attachments]

    async def picture(self, path: Path, side: int) -> tuple[bytes, str]:
        """An attached image to show, and its media type."""
        if not (self._is_stored(path) and images.media_type(path)):
            raise NotFound("No such image is attached here.")
        return await asyncio.to_thread(images.scaled, path, side)

    def _is_stored(self, path: Path) -> bool:
        return path.is_relative_to(self._folder) and ".." not in path.parts and os.path.isfile(path)

    def _follow(self, event: events.Event, frame: bytes) -> None:
        if not (isinstance(event, events.SessionRemoved) and event.session.isalnum()):
            return
        if uploads := [str(path) for path in self._folder.glob(f"{event.session}/*/*")]:
            if successor := self._log.tables.sessions.successor_of(event.session):
                self._log.append(partial(self._table.add, successor.id, uploads))
            else:
                self._remove_unused(uploads)
        self._log.after_commit(self._remove_released)

    def _remove_released(self) -> None:
        if released := self._table.released():
            self._remove_unused(released)
            self._log.append(partial(self._table.forget_released, released))

    def _remove_unused(self, paths: list[str]) -> None:
        for path in map(Path, paths):  # another machine's messages name files too
            is_ours = path.parent.parent.parent == self._folder and ".." not in path.parts
            if is_ours and not self._table.is_in_use(str(path)):
                shutil.rmtree(path.parent, ignore_errors=True)
                with suppress(OSError):
                    path.parent.parent.rmdir()


def _described(path: Path) -> Attachment:
    return Attachment(path.name, str(path), path.stat().st_size, images.media_type(path))


def _plain_name(name: str) -> str:
    """A safe file name: letters of any script, and nothing that a shell or a prompt would read into."""
    kept = (
        char if char in ".-" or unicodedata.category(char)[0] in "LMN" else "_"
        for char in unicodedata.normalize("NFC", name)
    )
    return re.sub("_+", "_", "".join(kept)).strip("._")[-_NAME_CHARS:] or "file"
