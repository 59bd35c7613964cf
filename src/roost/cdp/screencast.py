"""A page as one viewer's remote view: pictures when asked for, and input."""

import asyncio
import base64
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from roost.cdp.connection import Connection, Json, ProtocolError, Target
from roost.cdp.runtime import value_in_page
from roost.model import view
from roost.model.errors import Unavailable
from roost.system.tasks import within

_PASTE = "pasteFocused"
_NEXT_TIMER = {"expression": "new Promise((resolve) => setTimeout(resolve))", "awaitPromise": True}
_QUALITY = 80
_FIRST_WIDTH = 1600
_FRAMES_IN_FLIGHT = 2  # with more unacknowledged, the browser drops what it paints
_SILENT_SECONDS = 1.0
_MODIFIERS = {"alt": 1, "control": 2, "meta": 4, "shift": 8}
_BUTTONS = {"none": 0, "left": 1, "right": 2, "middle": 4}
# On a Mac these belong to the menu bar, which a dispatched key does not reach.
_MAC_COMMANDS = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}


class Screencast:
    """One viewer's pictures of a page, and the input that they give it.

    It has a protocol session of its own, so all that it switches on ends with it.
    """

    def __init__(self, target: Target, *, mac: bool) -> None:
        self._target = target
        self._mac = mac
        self._bits = _MODIFIERS | {"command": _MODIFIERS["meta" if mac else "control"]}
        self._frames: list[Json] = []
        self._arrived = asyncio.Event()
        self._width = _FIRST_WIDTH
        self._started = self._painting = self._dropped = False
        self._starting = asyncio.Lock()
        self._size: tuple[float, float] | None = None
        target.listeners["Page.screencastFrame"] = self._on_frame

    @classmethod
    async def open(cls, connection: Connection, target_id: str, *, mac: bool) -> Self:
        try:
            target = await connection.attach(target_id)
            # A minimised window paints nothing, and takes no keys, unless it believes that it has the focus.
            await target.call("Emulation.setFocusEmulationEnabled", {"enabled": True})
        except ProtocolError as error:
            raise Unavailable(f"The window cannot be shown: {error}. Try again.") from error
        return cls(target, mac=mac)

    async def picture(self) -> bytes | None:
        with suppress(ProtocolError):
            if not self._started:
                await self._start()
            while not self._frames:
                if await self._silent():
                    if not self._painting:
                        return await self._photograph()
                    if self._dropped:
                        await self._start()  # which paints what the last frame may have missed
            frames, self._frames = self._frames, []
            self._dropped = len(frames) >= _FRAMES_IN_FLIGHT
            for frame in frames:
                await self._target.call("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})
            return base64.b64decode(frames[-1]["data"])
        return None

    async def act(self, given: view.Input) -> None:
        with suppress(ProtocolError):  # the end of the pictures tells the viewer
            await self._act(given)

    async def close(self) -> None:
        await self._target.detach()

    def _on_frame(self, frame: Json) -> None:
        self._frames.append(frame)
        self._painting = True
        self._arrived.set()

    async def _start(self) -> None:
        async with self._starting:
            await self._target.call("Page.stopScreencast")
            self._started, self._frames, self._painting, self._dropped = True, [], False, False
            options = {"format": "jpeg", "quality": _QUALITY, "maxWidth": self._width}
            await self._target.call("Page.startScreencast", options)

    async def _silent(self) -> bool:
        self._arrived.clear()
        with suppress(TimeoutError):
            await within(self._arrived.wait(), _SILENT_SECONDS / (4 if self._dropped else 1))
        if self._target.gone.is_set():
            raise ProtocolError("the window has gone")
        return not self._frames

    async def _photograph(self) -> bytes:
        shot = await self._target.call("Page.captureScreenshot", {"format": "jpeg", "quality": _QUALITY})
        return base64.b64decode(shot["data"])

    async def _act(self, given: view.Input) -> None:
        call = self._target.call
        match given:
            case view.Pointer():
                kind = {"down": "mousePressed", "up": "mouseReleased", "move": "mouseMoved"}[given.action]
                held = 0 if given.action == "up" else _BUTTONS[given.button]
                clicks = 0 if given.action == "move" else given.clicks
                details = {"type": kind, "button": given.button, "buttons": held, "clickCount": clicks}
                await call("Input.dispatchMouseEvent", await self._place(given) | details)
            case view.Wheel():
                details = {"type": "mouseWheel", "deltaX": given.dx, "deltaY": given.dy}
                await call("Input.dispatchMouseEvent", await self._place(given) | details)
            case view.Key():
                await self._press(given)
            case view.Compose():
                end = len(given.text.encode("utf-16-le")) // 2
                caret = {"selectionStart": end, "selectionEnd": end}
                await call("Input.imeSetComposition", {"text": given.text} | caret)
            case view.Paste() if await value_in_page(self._target, _PASTE, given.text):
                pass
            case view.Text() | view.Paste():
                await call("Input.insertText", {"text": given.text})
                # xterm.js takes a finished composition on a timer, and loses it to a key that comes first.
                await call("Runtime.evaluate", _NEXT_TIMER)
            case view.Size():
                self._width = given.width
                if self._started:
                    await self._start()

    async def _press(self, given: view.Key) -> None:
        key = {"key": given.key, "code": given.code, "windowsVirtualKeyCode": given.key_code}
        key["modifiers"] = self._modifiers(given.modifiers)
        text = "\r" if given.key == "Enter" else given.key
        types = len(text) == 1 and set(given.modifiers) <= {"shift"}
        down: Json = {"type": "keyDown", "text": text} if types else {"type": "rawKeyDown"}
        if self._mac and given.modifiers == ("command",) and given.key in _MAC_COMMANDS:
            down["commands"] = [_MAC_COMMANDS[given.key]]
        await self._target.call("Input.dispatchKeyEvent", key | down)
        await self._target.call("Input.dispatchKeyEvent", key | {"type": "keyUp"})

    async def _place(self, given: view.Pointer | view.Wheel) -> Json:
        """Where an input points, and its modifiers.

        The place is in CSS pixels, which a zoomed window has fewer of than its picture.
        """
        if self._size is None or (isinstance(given, view.Pointer) and given.action == "down"):
            viewport = (await self._target.call("Page.getLayoutMetrics"))["cssLayoutViewport"]
            self._size = viewport["clientWidth"], viewport["clientHeight"]
        width, height = self._size
        return {"x": given.x * width, "y": given.y * height, "modifiers": self._modifiers(given.modifiers)}

    def _modifiers(self, names: Sequence[view.Modifier]) -> int:
        return sum({self._bits[name] for name in names})
