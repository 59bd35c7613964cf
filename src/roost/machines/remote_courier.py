"""Hands messages to the machine of their session: in order, and once, because each has an id."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace

from roost.machines import requests, screening
from roost.machines.errors import LinkError
from roost.machines.peer import Peer
from roost.machines.protocol import Request
from roost.machines.remote_outbox import RemoteOutbox
from roost.model import wire
from roost.model.errors import Conflict, RoostError, TooLate, Unavailable, for_status
from roost.model.message import Message
from roost.model.requests import NewMessage
from roost.model.session import Session
from roost.sessions.queue.outbox import new_message_id
from roost.system.tasks import keep_running


class RemoteCourier:
    """Sends messages to one other machine, and those that waited for it once it is back."""

    def __init__(self, peer: Peer) -> None:
        self.sessions = peer.replica.sessions
        self._peer = peer
        self._in_order = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None
        peer.on_online = self.wake

    async def send(self, session: Session, request: NewMessage) -> Message:
        """Hand a message to its machine or, failing that, leave it in the session's `RemoteOutbox`."""
        request = replace(request, id=(message_id := new_message_id(request)))
        async with self._in_order:
            outbox, sent_at = self.sessions.outbox(session.id), None
            if (known := outbox.find(message_id)) and known.status == "cancelled":
                return known  # perhaps while it waited here, and then its machine has never heard of it
            if self._peer.online and not (outbox.holds(message_id) or outbox.pending):
                sent_at = time.time()
                with suppress(LinkError):
                    return await self._hand_over(session.id, request)
                outbox = self.sessions.outbox(session.id)  # an empty one may have been let go meanwhile
            if known := outbox.find(message_id):
                return known
            if session.archived or "send" not in session.capabilities or not self.sessions.owns(session.id):
                raise Conflict("This session cannot take messages now. Resume it, then send.")
            if self._peer.machine.state == "offline":
                self._peer.renew()
            self.wake()
            request, is_command = replace(request, now=False), reads_as_command(session, request.text)
            return outbox.add(request, is_command=is_command, held=True, sent_at=sent_at)

    def wake(self) -> None:
        if self._task is None or self._task.done():
            self._task = keep_running(f"the messages to {self._peer.machine.name}", self._drain)

    async def _drain(self) -> None:
        while self._peer.online:
            async with self._in_order:
                for box in list(self.sessions.outboxes.values()):
                    box.end_lapsed_edits()
                outboxes = self.sessions.outboxes.values()
                waiting = [box for box in outboxes if box.pending and not box.having(("unconfirmed",))]
                if not waiting:
                    return
                if outbox := next((box for box in waiting if not box.pending[0].editing_until), None):
                    try:
                        await self._deliver(outbox, outbox.pending[0])
                    except Unavailable:  # the link, or a disk at either end
                        await asyncio.sleep(1)
                    continue
            await asyncio.sleep(0.5)  # for an edit to end; other messages may be sent meanwhile

    async def _deliver(self, outbox: RemoteOutbox, message: Message) -> None:
        message = outbox.commit(replace(message, sent_at=time.time()))
        await outbox.synced()
        try:
            request = NewMessage(
                message.text, message.id, False, message.attachments, message.instead_of, message.at
            )
            outcome = await self._hand_over(message.session, request)
        except Unavailable:
            raise
        except RoostError as error:
            refused = error.status < 500
            outcome = replace(message, status="failed" if refused else "unconfirmed", problem=str(error))
        if outbox.holds(message.id):  # else the machine's own event has taken its place
            outbox.commit(outcome)

    async def _hand_over(self, session: str, request: NewMessage) -> Message:
        post = Request("http", "POST", f"sessions/{session}/messages", content_type="application/json")
        reply = await requests.call(self._peer, post, wire.encode(request))
        if reply.status == TooLate.status:
            raise LinkError("It arrived too late.")
        if reply.status >= 300:
            cause = (wire.foreign_object(reply.body) or {}).get("error") or f"HTTP status {reply.status}."
            raise for_status(409 if reply.status == 401 else reply.status, str(cause)[:1000])
        message = screening.message(screening.read(reply.body, Message))
        if message is None or (message.session, message.id) != (session, request.id):
            raise RoostError("That machine answered about another message. Check its version of Roost.")
        return message


def reads_as_command(session: Session, text: str) -> bool:
    return text.lstrip().startswith(tuple(session.command_prefixes))
