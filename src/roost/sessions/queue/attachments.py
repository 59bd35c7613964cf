"""Files that people attach to messages. The agent is given their paths."""

import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import AsyncIterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from roost.model import events
from roost.model.errors import Invalid, Unavailable
from roost.model.message import Attachment
from roost.store.log import Log
from roost.system.files import private_folder

_NAME_CHARS = 60


class Attachments:
    """A file stays where it was saved, `SESSION/RANDOM/NAME`, because transcripts name that path.

    It is the tab's until it is sent. Then it is kept for as long as a conversation that has the message is.
    """

    def __init__(self, log: Log, folder: Path) -> None:
        self._log, self._table, self._folder = log, log.tables.attachments, folder
        log.listeners.append(self._follow)
        log.after_commit(self._remove_released)

    async def save(self, session_id: str, name: str, content: AsyncIterable[bytes]) -> Attachment:
        plain = _plain_name(name)
        folder = self._folder / session_id / secrets.token_hex(4)
        try:
            with (private_folder(folder) / plain).open("wb") as file:
                async for chunk in content:
                    file.write(chunk)
                return Attachment(plain, file.name, file.tell())
        except BaseException as error:
            shutil.rmtree(folder, ignore_errors=True)
            if isinstance(error, OSError):
                raise Unavailable(f"The file cannot be saved ({error.strerror}). Free some space.") from error
            raise

    def check(self, attachments: list[Attachment]) -> None:
        for attachment in attachments:
            path = Path(attachment.path)
            if not (path.is_relative_to(self._folder) and ".." not in path.parts and os.path.isfile(path)):
                raise Invalid(f"The attachment {attachment.name!r} is not stored here. Attach it again.")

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


def _plain_name(name: str) -> str:
    """Letters of any script, with their marks, and nothing that a shell or a prompt would read into."""
    kept = (
        char if char in ".-" or unicodedata.category(char)[0] in "LMN" else "_"
        for char in unicodedata.normalize("NFC", name)
    )
    return re.sub("_+", "_", "".join(kept)).strip("._")[-_NAME_CHARS:] or "file"
