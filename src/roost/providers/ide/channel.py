"""A script in a page, and the sessions of the chats that it tells of."""

import asyncio
import itertools
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from roost.cdp.connection import ProtocolError
from roost.cdp.runtime import Handle
from roost.model.errors import Conflict, Invalid, Unavailable
from roost.model.health import Check
from roost.model.outbox import normalised
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.model.transitions import Source
from roost.providers.ide.chat import Chat
from roost.providers.ide.driver import ChatDriver
from roost.system.tasks import spawn

if TYPE_CHECKING:
    from roost.providers.ide.window import Window

EMPTY = "empty:"
"""Starts the native id of a chat in which nothing is said yet, since an IDE forgets such a chat's own."""
_GATHER_SECONDS = 0.04


class Channel(ABC):
    """Its script has `wait` (for the next change), `read`, `leave` and a method for each command."""

    source: Source = "api"

    def __init__(self, window: "Window", info: ProviderInfo, script: Handle) -> None:
        self.window = window
        self.info = info
        self.script = script
        self.drivers: dict[str, ChatDriver] = {}
        self._directory = window.watcher.directories[info.name]
        self._elsewhere: dict[str, str] = {}
        """By key, the native id of each chat that another window showed first."""
        self._reading = asyncio.Lock()
        self._closed = False

    @abstractmethod
    async def read(self, known: list[str]) -> list[Chat]:
        """Every chat; one that is not `known` comes with all its entries."""

    @abstractmethod
    async def checks(self) -> list[Check]: ...

    async def recall(self, native_ids: list[str]) -> None:  # noqa: B027
        """Open again, where the IDE can, the chats that were open when it was lost."""

    def shows(self, text: str, prompt: str) -> bool:
        """Whether a user's entry with this text is the receipt of that prompt."""
        return normalised(text) == normalised(prompt)

    async def command(self, verb: str, key: str | None, **details: object) -> Any:
        """`Conflict` means that nothing was done, and `Invalid` that it never will be."""
        reply = await self.script.call(verb, key, details)
        if isinstance(reply, dict) and "refused" in reply:
            raise Conflict(str(reply["refused"]))
        if isinstance(reply, dict) and "invalid" in reply:
            raise Invalid(str(reply["invalid"]))
        return reply

    async def run(self) -> None:
        self.window.channels.append(self)
        try:
            await self.recall([s.native_id for s in self._missed() if s.native_id])
            await self.refresh()
            for session in self._missed():
                self._directory.end(session.provider, session.native_id or "")
            while await self.script.call("wait", patient=True):
                await asyncio.sleep(_GATHER_SECONDS)
                await self.refresh()
        finally:
            self._closed = True
            self.window.channels.remove(self)
            for driver in list(self.drivers.values()):
                self._directory.detach(driver, reason=self.absence)
            spawn(self._leave())

    @property
    def absence(self) -> str:
        what = "panel" if self.info.kind == "extension" else "window"
        return f"Its {what} is closed or reloading. The chat comes back when that does."

    async def refresh(self) -> None:
        async with self._reading:
            self._elsewhere = {key: taken for key, taken in self._elsewhere.items() if self._is_taken(taken)}
            try:
                chats = await self.read([*self.drivers, *self._elsewhere])
            except ProtocolError:
                if asyncio.current_task() in self.window.tasks:
                    raise
                return  # the channel's own task meets it too
            if not self._closed:
                self._show(chats)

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
        for other in self.window.watcher.channels(self.info.name):
            if driver.chat.id in other._elsewhere.values():
                spawn(other.refresh())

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
                self.drivers[chat.key] = self._directory.attach(
                    self.info, native_id, self.window.folder, make
                )
                self.drivers[chat.key].show(chat)

    def _continues(self, before: Chat, now: Chat) -> bool:
        """An empty chat keeps its session with its first message, but not when an old chat is opened."""
        if before.id is None and now.id is not None:
            return not self._directory.knows(self.info, now.id)
        return before.id == now.id

    def _is_taken(self, native_id: str) -> bool:
        channels = self.window.watcher.channels(self.info.name)
        return any(d.report.session.native_id == native_id for c in channels for d in c.drivers.values())

    def _empty_id(self) -> str:
        names = (f"{EMPTY}{number}:{self.window.folder}" for number in itertools.count(1))
        return next(name for name in names if not self._is_taken(name))

    def _missed(self) -> list[Session]:
        return [s for s in self._directory.disconnected(self.info) if s.cwd == self.window.folder]

    async def _leave(self) -> None:
        with suppress(ProtocolError):
            await self.script.call("leave")
