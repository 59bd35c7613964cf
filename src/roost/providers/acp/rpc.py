"""JSON-RPC over the pipes that the holder owns, with no state that a restart could lose."""

from typing import Any, Literal, TypeVar

from acp import WIRE_VALIDATION_CONTEXT, RequestError
from pydantic import BaseModel

from roost.model import wire
from roost.model.session import Failure
from roost.providers.fields import object_in
from roost.terminal.runtime import Runtime

Id = int | str | None
Model = TypeVar("Model", bound=BaseModel)

_STDIO = 0
_FAILURES: dict[object, Literal["login", "usage_limit"]] = {-32000: "login", 429: "usage_limit"}


class Peer:
    """Writes JSON-RPC messages to the agent."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def request(self, method: str, params: BaseModel | dict[str, Any], about: str = "") -> str:
        """Send a request, and give its id.

        That is `METHOD ABOUT`, so that any later daemon knows what the response is for.
        """
        request_id = f"{method} {about}"
        self._write(id=request_id, method=method, params=params)
        return request_id

    def notify(self, method: str, params: BaseModel) -> None:
        self._write(method=method, params=params)

    def respond(self, request_id: Id, result: BaseModel | dict[str, Any]) -> None:
        self._write(id=request_id, result=result)

    def refuse(self, request_id: Id, error: RequestError) -> None:
        self._write(id=request_id, error=error.to_error_obj())

    def _write(self, **fields: object) -> None:
        self._runtime.reply(_STDIO, wire.encode({"jsonrpc": "2.0", **fields}, enc_hook=_plain) + b"\n")


def parsed(model: type[Model], value: object) -> Model:
    """What the agent has sent. In this context the SDK drops an odd side field, and keeps the message."""
    return model.model_validate(value, context=WIRE_VALIDATION_CONTEXT)


def error_text(error: object) -> str:
    if not isinstance(error, dict):
        return str(error or "The agent failed")
    data = error.get("data")
    details = data.get("details") or data.get("message") if isinstance(data, dict) else data
    return ": ".join(str(part) for part in (error.get("message") or "The agent failed", details) if part)


def failure(error: object) -> Failure:
    code = object_in(error).get("code")
    return Failure(error_text(error), _FAILURES.get(code, "other") if isinstance(code, int) else "other")


def _plain(value: BaseModel) -> dict[str, Any]:
    return value.model_dump(mode="json", by_alias=True, exclude_none=True)
