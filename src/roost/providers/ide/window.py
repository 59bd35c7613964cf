"""One IDE window: a channel for its own chat and one for each agent's webview, again after every reload."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from roost.cdp.connection import Connection, Json, ProtocolError, ScriptError, Target
from roost.cdp.runtime import Context
from roost.cdp.screencast import Screencast
from roost.model import wire
from roost.model.errors import Invalid
from roost.model.provider import ProviderInfo
from roost.providers.ide import catalog, extensions, selectors, vscode
from roost.providers.ide.channel import Channel, Watched, Workbench
from roost.system.tasks import keep_running, spawn

log = logging.getLogger(__name__)

_IDENTIFY = "identify"
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0
_LIVE_MODEL_PAUSES = (0, 0.5, 1, 2, 4)  # a workbench that is still starting has none yet


@dataclass
class Identity:
    product: str
    folder: str
    mac: bool


class Window:
    """One window of an IDE, which keeps a channel for each kind of chat in it."""

    def __init__(self, watched: Watched, connection: Connection, target_id: str) -> None:
        self.app: catalog.App | None = None
        """None until the workbench is up."""
        self.workbench = Workbench(watched, "", self._open_view)
        self.identified = asyncio.Event()
        self._connection, self._target_id = connection, target_id
        self._tasks: dict[asyncio.Task[None], Context] = {}
        """One for each document that is being looked at."""
        self._mac = False

    async def run(self) -> None:
        with suppress(ProtocolError):
            page = await self._connection.attach(self._target_id)
            try:
                await self._follow(page, self._target_id)
                await page.gone.wait()
            finally:
                self._end(lambda context: True)
                spawn(page.detach())

    async def _open_view(self) -> Screencast:
        return await Screencast.open(self._connection, self._target_id, mac=self._mac)

    async def _follow(self, target: Target, root: str) -> None:
        """Follow the documents of a target's frames.

        A webview is a frame of the page in a browser, and a target of its own on the desktop.
        """
        loads: dict[str, str] = {}

        def on_frame(frame: Json) -> None:
            if loads.get(frame["id"]) != frame["loaderId"]:
                loads[frame["id"]] = frame["loaderId"]
                self._on_document(Context(target, frame["id"], frame["id"] == root), frame["url"])

        def on_detached(event: Json) -> None:
            loads.pop(event["frameId"], None)
            self._end(lambda context: (context.target, context.frame) == (target, event["frameId"]))

        target.listeners |= {
            "Page.frameNavigated": lambda event: on_frame(event["frame"]),
            "Page.frameDetached": on_detached,
            "Target.attachedToTarget": lambda event: spawn(
                self._follow(self._connection.target(event["sessionId"]), event["targetInfo"]["targetId"])
            ),
            "Target.detachedFromTarget": lambda _: self._end(lambda context: context.target.gone.is_set()),
            "Inspector.targetCrashed": lambda _: self._end(lambda context: context.target is target),
        }
        frames = {"autoAttach": True, "waitForDebuggerOnStart": False, "flatten": True}
        with suppress(ProtocolError):
            await target.call("Page.enable", patient=True)
            trees = [(await target.call("Page.getFrameTree", patient=True))["frameTree"]]
            for tree in trees:
                trees += tree.get("childFrames", [])
                if tree["frame"]["id"] not in loads:
                    on_frame(tree["frame"])
            await target.call("Target.setAutoAttach", frames | {"filter": [{"type": "iframe"}]})

    def _on_document(self, context: Context, address: str) -> None:
        self._end(lambda other: other == context or (context.is_root and other.target is context.target))
        owner = parse_qs(urlsplit(address).query).get("extensionId", [""])[0]
        if context.frame == self._target_id:
            self.identified.clear()
            opening = partial(self._open_own_chat, context)
        elif info := catalog.EXTENSIONS.get(owner.lower()):
            opening = partial(self._open_webview, info, context)
        else:
            return
        task = keep_running("a chat in an IDE", partial(self._keep, opening))
        self._tasks[task] = context
        task.add_done_callback(self._tasks.pop)

    def _end(self, is_gone: Callable[[Context], bool]) -> None:
        for task, context in self._tasks.items():
            if is_gone(context):
                task.cancel()

    async def _open_own_chat(self, context: Context) -> Channel | None:
        if (found := await context.value(_IDENTIFY)) is None:
            return None
        identity, workbench = wire.convert(found, Identity), self.workbench
        self.app, self._mac = catalog.app_of(identity.product), identity.mac
        workbench.folder, info = identity.folder or str(Path.home()), self.app.info
        self.identified.set()
        if self.app.extension:
            await asyncio.Event().wait()  # its chat is in a webview
        if info is catalog.VSCODE and selectors.profile_for(workbench, info)[0].live_model:
            for pause in _LIVE_MODEL_PAUSES:
                await asyncio.sleep(pause)
                if channel := await vscode.open_channel(workbench, info, context):
                    return channel
        return await selectors.open_channel(workbench, info, context, in_webview=False)

    async def _open_webview(self, info: ProviderInfo, context: Context) -> Channel | None:
        """The channel to the chat in a webview, if it has one. `context` is the webview's host page."""
        await self.identified.wait()
        if info.name in extensions.PROVIDERS:
            return await extensions.open_channel(self.workbench, info, context)
        return await selectors.open_channel(self.workbench, info, context, in_webview=True)

    async def _keep(self, open_channel: Callable[[], Awaitable[Channel | None]]) -> None:
        """Keep a channel open for as long as its document lives. A window that hangs is taken up again."""
        pause = _FIRST_PAUSE
        while True:
            try:
                if channel := await open_channel():
                    pause = max(pause, 1.0)
                    await channel.run()
            except (ScriptError, Invalid, wire.DecodeError) as error:
                if pause < _LONGEST_PAUSE:
                    log.warning("A chat in %s cannot be read: %s", self.workbench.folder, error)
                pause *= 2
            except ProtocolError:
                pass
            await asyncio.sleep(pause := min(pause * 1.1, _LONGEST_PAUSE))
