"""Adds the codes of Roost's sentences to all that leaves the API: answers, errors and the sockets' text."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from roost.model import events
from roost.sentences.fields import can_hold_sentences, error_with_code, with_codes
from roost.server.guard import API

_EVENTS = {kind.type: kind for kind in get_args(events.Event)}
_TYPE = '"type":"'  # an event's last field


def coding(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        held: tuple[Message, Callable[[bytes], bytes]] | None = None

        async def send_coded(message: Message) -> None:
            nonlocal held
            if message["type"] == "websocket.send" and (text := message.get("text")):
                message = {**message, "text": _frame(text, scope["path"])}
            elif message["type"] == "http.response.start" and (code := _coder(scope, message)):
                held = message, code  # until the length of its body is known
                return
            elif held:
                (start, code), held = held, None
                if not message.get("more_body"):
                    message = {**message, "body": code(message.get("body", b""))}
                    MutableHeaders(scope=start)["content-length"] = str(len(message["body"]))
                await send(start)
            await send(message)

        await app(scope, receive, send_coded)

    return serve


def _coder(scope: Scope, start: Message) -> Callable[[bytes], bytes] | None:
    if Headers(raw=start.get("headers", [])).get("content-type") != "application/json":
        return None
    if start["status"] >= 400:
        return error_with_code
    kind = getattr(scope.get("route"), "response_model", None)
    return partial(with_codes, kind=kind) if can_hold_sentences(kind) else None


def _frame(text: str, path: str) -> str:
    """A socket's text frame, with the codes of its sentences.

    Streamed text and most items, which are nearly all frames, pass without being parsed.
    """
    if path != f"{API}/events":
        return error_with_code(text.encode()).decode() if text.startswith(f'{{{_TYPE}error"') else text
    kind = _EVENTS.get(text[text.rfind(_TYPE) + len(_TYPE) : -2])
    if not can_hold_sentences(kind) or (kind is events.ItemChanged and '"kind":"notice"' not in text):
        return text
    return with_codes(text.encode(), kind).decode()
