"""Ends each request's unit of work: what it changed is committed before its answer leaves."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from roost.store.log import Log


def committing(app: ASGIApp, log: Log) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def commit_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                log.flush()
            await send(message)

        await app(scope, receive, commit_and_send if scope["type"] == "http" else send)

    return serve
