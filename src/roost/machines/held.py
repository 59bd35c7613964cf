"""Messages for a far session. One that cannot be handed over waits here, and goes once, by its id."""

import asyncio
import secrets
import time
from contextlib import suppress
from dataclasses import replace

from roost.machines import screening
from roost.machines.link import LinkError
from roost.machines.peer import Peer
from roost.machines.protocol import Request
from roost.model import limits, wire
from roost.model.errors import Conflict, Invalid, RoostError, TooLate, TooMany, Unavailable, for_status
from roost.model.message import STUCK, Message
from roost.model.outbox import checked_text
from roost.model.requests import MessageEdit, NewMessage
from roost.model.session import Session
from roost.system.tasks import spawn

_FIRST_POSITION = 2**40  # after all that the machine itself has queued


class Held:
    """A held message has a `sent_at` from the moment that the machine may have it."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._replica = peer.replica
        self._in_order = asyncio.Lock()
        peer.on_online = self._flush_soon

    def find(self, session: str, message_id: str) -> Message | None:
        return next((message for message in self._replica.held(session) if message.id == message_id), None)

    async def send(self, session: Session, request: NewMessage) -> Message:
        checked_text(request.text, has_attachments=bool(request.attachments))
        if request.id is not None and not 0 < len(request.id) <= limits.NAME_CHARS:
            raise Invalid(f"A message id has 1 to {limits.NAME_CHARS} characters. Choose another.")
        request = replace(request, id=(message_id := request.id or secrets.token_hex(6)))
        async with self._in_order:
            sent_at = None
            if self._peer.online and not self._replica.held(session.id):
                sent_at = time.time()
                with suppress(LinkError):
                    return await self._hand_over(session.id, request)
            known = self._replica.log.tables.messages.get(session.id, message_id)
            return known or self._add(session, request, message_id, sent_at)

    def edit(self, message: Message, edit: MessageEdit) -> Message:
        self._require_unsent(message, "changed")
        if edit.text is not None:
            text = checked_text(edit.text, has_attachments=bool(message.attachments))
            session = self._replica.log.tables.sessions.resolve(message.session)
            message = self._replica.hold(replace(message, text=text, is_command=_is_command(session, text)))
        if edit.index is not None:
            queue = self._replica.log.tables.messages.waiting(message.session)
            queued = [other for other in queue if other.status == "queued"]
            movable = [other for other in queued if other.held and other.sent_at is None]
            order = [other for other in movable if other.id != message.id]
            order.insert(max(0, edit.index - len(queued) + len(movable)), message)
            if moved := [
                replace(new, position=old.position) for old, new in zip(movable, order, strict=False)
            ]:
                self._replica.hold(*moved)
        return self.find(message.session, message.id) or message

    def cancel(self, message: Message) -> Message:
        self._require_unsent(message, "cancelled")
        self._flush_soon()
        return self._replica.hold(replace(message, status="cancelled"))

    def retry(self, message: Message) -> Message:
        if message.status not in STUCK:
            raise Conflict(f"The message is already {message.status}, so it cannot be retried.")
        self._flush_soon()
        return self._replica.hold(replace(message, status="queued", problem=None, sent_at=None))

    def _add(self, session: Session, request: NewMessage, message_id: str, sent_at: float | None) -> Message:
        held = self._replica.held(session.id)
        if session.archived or "send" not in session.capabilities:
            raise Conflict("This session cannot take messages now. Resume it, then send.")
        if len(held) >= limits.QUEUE_LENGTH:
            raise TooMany(f"{limits.QUEUE_LENGTH} messages are already waiting. Cancel some, or wait.")
        if self._peer.machine.state == "offline":
            self._peer.renew()
        self._flush_soon()
        return self._replica.hold(
            Message(
                id=message_id,
                session=session.id,
                text=request.text,
                position=held[-1].position + 1 if held else _FIRST_POSITION,
                is_command=_is_command(session, request.text),
                attachments=request.attachments,
                held=True,
                created_at=time.time(),
                sent_at=sent_at,
            )
        )

    def _require_unsent(self, message: Message, verb: str) -> None:
        if message.sent_at is not None and message.status not in STUCK:
            name = self._peer.machine.name
            raise Conflict(f"{name} may already have this message, so it cannot be {verb} until it is back.")

    def _flush_soon(self) -> None:
        spawn(self._flush())

    async def _flush(self) -> None:
        while self._peer.online:
            async with self._in_order:
                if (message := self._next()) is None:
                    return
                try:
                    await self._deliver(message)
                except Unavailable:  # the link, or this machine's disk
                    await asyncio.sleep(1)

    def _next(self) -> Message | None:
        """A message that was refused holds up the later ones of its session."""
        firsts = {message.session: message for message in reversed(self._replica.held())}
        return next((message for message in firsts.values() if message.status == "queued"), None)

    async def _deliver(self, message: Message) -> None:
        self._replica.hold(replace(message, sent_at=time.time()))
        try:
            request = NewMessage(message.text, message.id, attachments=message.attachments)
            outcome = await self._hand_over(message.session, request)
        except LinkError:
            raise
        except RoostError as error:
            outcome = replace(message, status="failed", problem=str(error))
        if self.find(message.session, message.id):  # else the machine's own event has taken its place
            self._replica.hold(outcome)

    async def _hand_over(self, session: str, request: NewMessage) -> Message:
        post = Request("http", "POST", f"sessions/{session}/messages", content_type="application/json")
        reply = await self._peer.call(post, wire.encode(request))
        if reply.status == TooLate.status:
            raise LinkError("It arrived too late.")
        if reply.status >= 300:
            cause = (wire.foreign_object(reply.body) or {}).get("error") or f"HTTP status {reply.status}."
            raise for_status(409 if reply.status == 401 else reply.status, str(cause)[:1000])
        message = screening.message(screening.read(reply.body, Message))
        if message is None or (message.session, message.id) != (session, request.id):
            raise Conflict("That machine answered about another message. Check its version of Roost.")
        return message


def _is_command(session: Session, text: str) -> bool:
    return text.lstrip().startswith(tuple(session.command_prefixes))
