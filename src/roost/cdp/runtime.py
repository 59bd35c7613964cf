"""Running JavaScript in a page. Values go in as arguments, never as source text.

A script is named by its path in `web/injected/`, without `.ts`. It is built along with the dashboard.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from roost.cdp.connection import Json, ProtocolError, ScriptError, Target

_BUILT = Path(__file__).parent.parent / "static" / "injected"


@dataclass(frozen=True)
class Handle:
    """An object in the page that only Roost can reach."""

    target: Target
    id: str

    async def call(self, method: str, *arguments: object, patient: bool = False) -> Any:
        function = "function (method, ...rest) { return this[method](...rest); }"
        where = {"objectId": self.id, "returnByValue": True}
        return (await _call(self.target, where, function, (method, *arguments), patient)).get("value")


@dataclass(frozen=True)
class Context:
    """The document in a frame. It is reached through the DOM, because enabling the protocol's runtime
    domain would send Roost all that a page logs, and an extension may log its API keys."""

    target: Target
    frame: str
    is_root: bool
    """Whether the frame is its target's top one."""

    async def value(self, script: str, *arguments: object) -> Any:
        """What the script's `main` returns."""
        where = {"objectId": await self._document(), "returnByValue": True}
        return (await _call(self.target, where, _function_of(script), arguments)).get("value")

    async def start(self, script: str, *arguments: object) -> Handle | None:
        """The object that the script's `main` returns, if any."""
        result = await _call(
            self.target, {"objectId": await self._document()}, _function_of(script), arguments
        )
        return Handle(self.target, result["objectId"]) if "objectId" in result else None

    async def _document(self) -> str:
        call = self.target.call
        if self.is_root:
            return str((await call("Runtime.evaluate", {"expression": "document"}))["result"]["objectId"])
        owner = await call("DOM.getFrameOwner", {"frameId": self.frame})
        node = (await call("DOM.describeNode", {"backendNodeId": owner["backendNodeId"]}))["node"]
        if "contentDocument" not in node:
            raise ProtocolError("the frame has gone")
        found = await call("DOM.resolveNode", {"backendNodeId": node["contentDocument"]["backendNodeId"]})
        return str(found["object"]["objectId"])


async def value_in_page(target: Target, script: str, *arguments: object) -> Any:
    """What the script's `main` returns, in whichever document the page shows now."""
    page = (await target.call("Runtime.evaluate", {"expression": "globalThis"}))["result"]["objectId"]
    where = {"objectId": page, "returnByValue": True}
    return (await _call(target, where, _function_of(script), arguments)).get("value")


@cache
def _function_of(script: str) -> str:
    """The source of a function that calls the script's `main`, and leaves no name behind in the page."""
    bundle = (_BUILT / f"{script}.js").read_text(encoding="utf-8")
    return f"function (...given) {{\n{bundle}\nreturn script.main(...given);\n}}"


async def _call(
    target: Target, where: Json, function: str, arguments: tuple[object, ...], patient: bool = False
) -> Json:
    given = [{"objectId": each.id} if isinstance(each, Handle) else {"value": each} for each in arguments]
    params = where | {"functionDeclaration": function, "arguments": given, "awaitPromise": True}
    reply = await target.call("Runtime.callFunctionOn", params, patient=patient)
    result: Json = reply["result"]
    if "exceptionDetails" in reply:
        raise ScriptError(str(result.get("description", "the script failed")).partition("\n")[0])
    return result
