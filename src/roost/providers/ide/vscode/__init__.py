"""VS Code's own chat, through the workbench's live chat model.

That model is internal, so it is taken by feature and not by version: where a service or a method is
missing, `open_channel` gives None and the window falls back on the DOM.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from roost.cdp.runtime import Context, Handle
from roost.model import diffs, wire
from roost.model.health import Check
from roost.model.item import Tool
from roost.model.provider import ProviderInfo
from roost.providers.ide.channel import EMPTY, Channel
from roost.providers.ide.chat import Chat

if TYPE_CHECKING:
    from roost.providers.ide.window import Window

_SCRIPT = Path(__file__).with_name("chats.js")
_GROUP = "roost-services"


class LiveModel(Channel):
    async def read(self, known: list[str]) -> list[Chat]:
        chats = wire.convert(await self.script.call("read", known), list[Chat])
        for tool in filter(None, (entry.item.tool for chat in chats for entry in chat.entries)):
            tool.diff = _diff(tool)
        return chats

    async def recall(self, native_ids: list[str]) -> None:
        await self.script.call(
            "recall", [each for each in native_ids if not each.startswith(EMPTY)], patient=True
        )

    def shows(self, text: str, prompt: str) -> bool:
        """Steers that wait together become one request."""
        return super().shows(text, prompt) or f"\n\n{prompt}\n\n" in f"\n\n{text}\n\n"

    async def checks(self) -> list[Check]:
        return [Check(self.info.name, "ok", f"{self.window.folder}: read through the live chat model")]


async def open_channel(window: "Window", info: ProviderInfo, context: Context) -> Channel | None:
    try:
        for scope in await _module_scopes(context):
            if script := await context.start(_SCRIPT, scope):
                return LiveModel(window, info, script)
        return None
    finally:
        await context.target.call("Runtime.releaseObjectGroup", {"objectGroup": _GROUP})


async def _module_scopes(context: Context) -> list[Handle]:
    """The workbench exports nothing, but its error handler closes over the variables of its whole bundle."""
    call = context.target.call
    where = {"expression": "window", "objectGroup": _GROUP}
    window = (await call("Runtime.evaluate", where))["result"]["objectId"]
    scopes = []
    for listener in (await call("DOMDebugger.getEventListeners", {"objectId": window}))["listeners"]:
        if listener["type"] != "unhandledrejection" or "handler" not in listener:
            continue
        handler = await call("Runtime.getProperties", {"objectId": listener["handler"]["objectId"]})
        for inner in handler.get("internalProperties", []):
            if inner["name"] == "[[Scopes]]":
                own = {"objectId": inner["value"]["objectId"], "ownProperties": True}
                values = [
                    each.get("value", {}) for each in (await call("Runtime.getProperties", own))["result"]
                ]
                scopes += [value["objectId"] for value in values if value.get("description") == "Module"]
    return [Handle(context.target, scope) for scope in scopes]


def _diff(tool: Tool) -> str | None:
    match tool.input:
        case {"filePath": str(path), "oldString": str(old), "newString": str(new)}:
            return diffs.unified(path, old, new)
        case {"filePath": str(path), "content": str(content)}:
            return diffs.unified(path, "", content)
    return None
