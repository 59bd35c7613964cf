"""Ends each request's unit of work: what it changed is committed before its answer leaves."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from roost.model.errors import RoostError, Unavailable
from roost.server.guard import problem
from roost.store.log import Log

_IN_DOUBT = "The disk did not confirm this change. It may have been made, so look before you repeat it."


def committing(app: ASGIApp, log: Log) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        may_promise = scope.get("method") not in ("GET", "HEAD") and not log.is_lossy
        is_refused = False

        async def commit_and_send(message: Message) -> None:
            nonlocal is_refused
            if message["type"] == "http.response.start":
                log.note_answer()
                log.flush()
                try:
                    await log.synced()
                except Unavailable:
                    if is_refused := may_promise:
                        # Not 503, which says that nothing was stored, so that a message may be sent anew.
                        await problem(RoostError(_IN_DOUBT))(scope, receive, send)
            if not is_refused:
                await send(message)

        await app(scope, receive, commit_and_send if scope["type"] == "http" else send)

    return serve
