"""Files that people attach to messages. The agent is given their paths."""

import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import AsyncIterable
from pathlib import Path

from roost.model import events
from roost.model.errors import Invalid, Unavailable
from roost.model.message import Attachment
from roost.store.log import Log
from roost.system.files import private_folder

_NAME_CHARS = 60


class Attachments:
    def __init__(self, log: Log, folder: Path) -> None:
        self._folder = folder
        log.listeners.append(self._remove_with_session)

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

    def _remove_with_session(self, event: events.Event, frame: bytes) -> None:
        if isinstance(event, events.SessionRemoved) and event.session.isalnum():
            shutil.rmtree(self._folder / event.session, ignore_errors=True)


def _plain_name(name: str) -> str:
    """Letters of any script, with their marks, and nothing that a shell or a prompt would read into."""
    kept = (
        char if char in ".-" or unicodedata.category(char)[0] in "LMN" else "_"
        for char in unicodedata.normalize("NFC", name)
    )
    return re.sub("_+", "_", "".join(kept)).strip("._")[-_NAME_CHARS:] or "file"
