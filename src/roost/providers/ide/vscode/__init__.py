"""VS Code's own chat, through the workbench's live chat model.

That model is internal, so it is taken by feature and not by version: where a service or a method is
missing, `open_channel` gives None and the window falls back on the DOM.
"""

from roost.cdp.runtime import Context, Handle
from roost.model import wire
from roost.model.health import Check
from roost.model.message import Message
from roost.model.provider import ProviderInfo
from roost.providers.fields import tool_call
from roost.providers.ide.channel import Channel, Workbench
from roost.providers.ide.chat import Chat

_SCRIPT = "vscode/chats"
_GROUP = "roost-services"


class LiveModel(Channel):
    """The channel to VS Code's own chat, through the model inside its workbench."""

    async def read(self, known: list[str]) -> list[Chat]:
        chats = wire.convert(await self.script.call("read", known), list[Chat])
        for tool in filter(None, (entry.item.tool for chat in chats for entry in chat.entries)):
            tool.diff = tool_call(tool.name, tool.input).diff
        return chats

    async def recall(self, native_ids: list[str]) -> None:
        await self.script.call("recall", native_ids, patient=True)

    def shows(self, text: str, message: Message) -> bool:
        # Steers that wait together become one request.
        return super().shows(text, message) or f"\n\n{message.prompt}\n\n" in f"\n\n{text}\n\n"

    async def checks(self) -> list[Check]:
        return [Check(self.info.name, "ok", f"{self.folder}: read through the live chat model")]


async def open_channel(workbench: Workbench, info: ProviderInfo, context: Context) -> Channel | None:
    try:
        for scope in await _module_scopes(context):
            if script := await context.start(_SCRIPT, scope):
                return LiveModel(workbench, info, script)
        return None
    finally:
        await context.target.call("Runtime.releaseObjectGroup", {"objectGroup": _GROUP})


async def _module_scopes(context: Context) -> list[Handle]:
    """The scopes that hold the workbench's variables.

    The workbench exports nothing, but its error handler closes over the variables of its whole bundle.
    """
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
                found = (await call("Runtime.getProperties", own))["result"]
                values = [each.get("value", {}) for each in found]
                scopes += [value["objectId"] for value in values if value.get("description") == "Module"]
    return [Handle(context.target, scope) for scope in scopes]
