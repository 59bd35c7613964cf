"""One debug port: the connection to it, and its workbench windows."""

import asyncio
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from roost.cdp.connection import Connection, Json, ProtocolError, connect
from roost.model.errors import Unavailable
from roost.providers.ide.channel import Watched
from roost.providers.ide.discovery import Port
from roost.system.tasks import keep_running, spawn

if TYPE_CHECKING:
    from roost.providers.ide.window import Window

# No other page is touched: a browser that shows code-server may have the user's other tabs too.
_WORKBENCH = re.compile(
    r"vscode-file://[^?#]*/workbench[\w-]*(?<!-agent)\.html|https?://[^?#]*\?(.*&)?(folder|workspace|ew)="
)


class Endpoint:
    """The connection to one debugging port, with a `Window` for each of the IDE's windows."""

    def __init__(self, watched: Watched, port: Port) -> None:
        self.port = port
        self.connected = False
        self.problem: str | None = None
        self._watched = watched
        self._windows: dict[str, tuple[Window, asyncio.Task[None]]] = {}
        self._task: asyncio.Task[None] | None = None
        self._tried = asyncio.Event()

    @property
    def windows(self) -> list["Window"]:
        return [window for window, _ in self._windows.values()]

    @property
    def is_resting(self) -> bool:
        return self._task is None or self._task.done()

    def ensure(self) -> None:
        if self.is_resting:
            self._tried.clear()
            self._task = spawn(self._run())

    async def attempt(self) -> bool:
        self.ensure()
        await self._tried.wait()
        return self.connected

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        self._tried.set()

    async def _run(self) -> None:
        try:
            async with connect(self.port.address, self.port.path) as connection:
                await self._serve(connection)
            self.problem = f"The IDE at {self.port.address} has closed."
        except Unavailable as error:
            self.problem = str(error)
        finally:
            self.connected = False
            self._tried.set()

    async def _serve(self, connection: Connection) -> None:
        from roost.providers.ide.window import Window

        def on_target(event: Json) -> None:
            target = event["targetInfo"]
            target_id = target["targetId"]
            if not _WORKBENCH.match(target["url"]):
                if target_id in self._windows:
                    self._windows[target_id][1].cancel()
            elif target_id not in self._windows:
                window = Window(self._watched, connection, target_id)
                self._windows[target_id] = window, (task := keep_running("an IDE's window", window.run))
                task.add_done_callback(lambda _: self._windows.pop(target_id))

        browser = connection.browser
        browser.listeners |= {"Target.targetCreated": on_target, "Target.targetInfoChanged": on_target}
        try:
            with suppress(ProtocolError):
                pages = {"discover": True, "filter": [{"type": "page"}]}
                await browser.call("Target.setDiscoverTargets", pages)
                self.connected, self.problem = True, None
                self._tried.set()
                await browser.gone.wait()
        finally:
            browser.listeners.clear()
            tasks = [task for _, task in self._windows.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
