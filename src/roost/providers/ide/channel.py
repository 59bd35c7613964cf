"""A script in a page, and the sessions of the chats that it tells of."""

import asyncio
import itertools
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from roost.cdp.connection import ProtocolError
from roost.cdp.runtime import Handle
from roost.model.errors import Conflict, Invalid, Unavailable
from roost.model.health import Check
from roost.model.message import Message
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.model.transitions import Source
from roost.providers.base import Directory, RemoteView
from roost.providers.driving.receipts import same_text
from roost.providers.ide.chat import Chat
from roost.providers.ide.driver import ChatDriver
from roost.system.tasks import spawn

_EMPTY = "empty:"
"""Starts the native id of a chat in which nothing is said yet, since an IDE forgets such a chat's own."""
_GATHER_SECONDS = 0.04
_EFFECT_SECONDS = 15.0


def written_at(path: Path | str) -> object:
    """A value that changes whenever the file is written, made or removed."""
    with suppress(OSError):
        stat = Path(path).stat()
        return stat.st_size, stat.st_mtime_ns
    return None


@dataclass
class Watched:
    """What the windows of all IDEs share."""

    directories: dict[str, Directory] = field(default_factory=dict)
    """By provider."""
    channels: list["Channel"] = field(default_factory=list)
    settings: dict[Path, object] = field(default_factory=dict)
    """The user's files that channels were made from, and when each was written. A change renews them all."""

    def channels_of(self, provider: str) -> list["Channel"]:
        return [channel for channel in self.channels if channel.info.name == provider]


@dataclass
class Workbench:
    """The window that a channel is in."""

    watched: Watched
    folder: str
    open_view: Callable[[], Coroutine[Any, Any, RemoteView]]


class Channel(ABC):
    """The link to one provider's chats in a window, through a script in its page.

    Its script has `wait` (for the next change), `read`, `leave` and a method for each command.
    """

    source: Source = "api"

    def __init__(self, workbench: Workbench, info: ProviderInfo, script: Handle) -> None:
        self.info, self.script = info, script
        self.folder, self.open_view = workbench.folder, workbench.open_view
        self.drivers: dict[str, ChatDriver] = {}
        self._watched = workbench.watched
        self._directory = self._watched.directories[info.name]
        self._elsewhere: dict[str, str] = {}
        """By key, the native id of each chat that another window showed first."""
        self._reading = asyncio.Lock()
        self._is_showing = False

    @abstractmethod
    async def read(self, known: list[str]) -> list[Chat]:
        """Every chat; one that is not `known` comes with all its entries."""

    @abstractmethod
    async def checks(self) -> list[Check]: ...

    async def recall(self, native_ids: list[str]) -> None:  # noqa: B027
        """Open again, where the IDE can, the chats that were open when it was lost."""

    def shows(self, text: str, message: Message) -> bool:
        """Whether a user's entry with this text is the receipt of that message."""
        return same_text(text, message)

    async def command(self, verb: str, key: str | None, **details: object) -> Any:
        """Have the script carry out a command, and give its reply.

        `Conflict` means that it cannot be done just now, and `Invalid` that the IDE refuses it.
        """
        match await self.script.call(verb, key, details):
            case {"refused": obstacle}:
                raise Conflict(str(obstacle))
            case {"invalid": reason}:
                raise Invalid(str(reason))
            case reply:
                return reply

    async def run(self) -> None:
        self._watched.channels.append(self)
        try:
            missed = (session.native_id or _EMPTY for session in self._missed())
            await self.recall([each for each in missed if not each.startswith(_EMPTY)])
            self._is_showing = True
            await self._refresh()
            for session in self._missed():
                self._directory.end(session.provider, session.native_id or "")
            while await self.script.call("wait", patient=True):
                await asyncio.sleep(_GATHER_SECONDS)
                await self._refresh()
        finally:
            self._is_showing = False
            self._watched.channels.remove(self)
            what = "panel" if self.info.kind == "extension" else "window"
            absence = f"Its {what} is closed or reloading. The chat comes back when that does."
            for driver in list(self.drivers.values()):
                self._directory.detach(driver, reason=absence)
            spawn(self._leave())

    async def refresh(self) -> None:
        with suppress(ProtocolError):  # `run` meets it too
            await self._refresh()

    async def until(self, is_seen: Callable[[], object]) -> bool:
        """Read the page until it shows this. False if it does not in good time."""
        deadline = time.monotonic() + _EFFECT_SECONDS
        await self.refresh()
        while not is_seen() and time.monotonic() < deadline:
            await asyncio.sleep(3 * _GATHER_SECONDS)
            await self.refresh()
        return bool(is_seen())

    async def open(self, native_id: str | None) -> Session:
        try:
            key = await self.command("open", None, id=native_id)
        except ProtocolError as error:
            raise Unavailable(f"The IDE did not open the chat: {error}. Try again.") from error
        await self.refresh()
        if key not in self.drivers:
            raise Conflict("That chat is open in another window. Use its tab.")
        return self.drivers[key].report.session

    def released(self, driver: ChatDriver) -> None:
        self.drivers = {key: other for key, other in self.drivers.items() if other is not driver}
        for other in self._watched.channels_of(self.info.name):
            if driver.chat.id in other._elsewhere.values():
                spawn(other.refresh())

    async def _refresh(self) -> None:
        async with self._reading:
            self._elsewhere = {key: taken for key, taken in self._elsewhere.items() if self._is_taken(taken)}
            chats = await self.read([*self.drivers, *self._elsewhere])
            if self._is_showing:
                self._show(chats)

    def _show(self, chats: list[Chat]) -> None:
        by_key = {chat.key: chat for chat in chats}
        for key, driver in list(self.drivers.items()):
            if key not in by_key or not self._continues(driver.chat, by_key[key]):
                self._directory.detach(driver, reason=None)
        for chat in chats:
            if chat.key in self.drivers:
                self.drivers[chat.key].show(chat)
            elif chat.id and (self._elsewhere.get(chat.key) == chat.id or self._is_taken(chat.id)):
                self._elsewhere[chat.key] = chat.id
            else:
                native_id, make = chat.id or self._empty_id(), partial(ChatDriver, self, chat)
                self.drivers[chat.key] = self._directory.attach(self.info, native_id, self.folder, make)
                self.drivers[chat.key].show(chat)

    def _continues(self, before: Chat, now: Chat) -> bool:
        """Whether a chat is still the same session.

        An empty chat keeps its session with its first message, but not when an old chat is opened.
        """
        if before.id is None and now.id is not None:
            return not self._directory.knows(self.info, now.id)
        return before.id == now.id

    def _is_taken(self, native_id: str) -> bool:
        channels = self._watched.channels_of(self.info.name)
        return any(d.report.session.native_id == native_id for c in channels for d in c.drivers.values())

    def _empty_id(self) -> str:
        names = (f"{_EMPTY}{number}:{self.folder}" for number in itertools.count(1))
        return next(name for name in names if not self._is_taken(name))

    def _missed(self) -> list[Session]:
        return [s for s in self._directory.disconnected(self.info) if s.cwd == self.folder]

    async def _leave(self) -> None:
        with suppress(ProtocolError):
            await self.script.call("leave")
