"""One session's queue of messages: the user's changes to it, and the agent's receipts."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from roost.model import limits
from roost.model import outbox as rules
from roost.model.errors import Conflict, Invalid, NotFound, TooMany
from roost.model.events import MessageChanged
from roost.model.item import Item
from roost.model.message import FINISHED, IN_FLIGHT, STUCK, Message
from roost.model.requests import MessageEdit, NewMessage
from roost.store.log import Log

EDITING_SECONDS = 120.0
_AWAITING_RECEIPT = (*IN_FLIGHT, "unconfirmed")


def new_message_id(request: NewMessage) -> str:
    if request.id is not None and not 0 < len(request.id) <= limits.NAME_CHARS:
        raise Invalid(f"A message id has 1 to {limits.NAME_CHARS} characters. Choose another.")
    return request.id or secrets.token_hex(6)


class Outbox:
    """A session's undelivered messages. Each is replaced, never changed: the log holds the earlier value."""

    _FIRST_POSITION = 1

    def __init__(self, log: Log, session_id: str) -> None:
        self._log = log
        self._session_id = session_id
        self._waiting = {message.id: message for message in log.tables.messages.waiting(session_id)}
        self._announced: Message | None = None

    @property
    def messages(self) -> list[Message]:
        return sorted(self._waiting.values(), key=lambda message: message.position)

    @property
    def pending(self) -> list[Message]:
        """The messages that may yet reach the agent. A refused one only waits for the user."""
        return [message for message in self.messages if message.status != "failed"]

    def having(self, statuses: Sequence[str]) -> list[Message]:
        return [message for message in self.messages if message.status in statuses]

    def find(self, message_id: str) -> Message | None:
        return self._waiting.get(message_id) or self._log.tables.messages.get(self._session_id, message_id)

    def add(self, request: NewMessage, **fields: Any) -> Message:
        text = rules.checked_text(request.text, has_attachments=bool(request.attachments))
        if len(self._waiting) >= limits.QUEUE_LENGTH and not fields.get("continues"):
            raise TooMany(f"{limits.QUEUE_LENGTH} messages are already waiting. Cancel some, or wait.")
        message = Message(
            id=new_message_id(request),
            session=self._session_id,
            text=text,
            position=self._front() if fields.get("continues") else self._end(),
            now=request.now,
            at=rules.checked_time(request.at, time.time()),
            attachments=request.attachments,
            instead_of=request.instead_of,
            created_at=time.time(),
            **fields,
        )
        return self.commit(message)

    def take_over(self, message: Message) -> None:
        """Put a message that waited in another session at the end of this queue."""
        self._append(replace(message, session=self._session_id, position=self._end()))

    def edit(self, message_id: str, edit: MessageEdit, *, is_command: bool) -> Message:
        message = self._changeable(message_id, ("queued", *STUCK), "changed")
        if (at := rules.checked_time(edit.at, time.time())) and message.instead_of:
            raise Invalid("A message that replaces another cannot be timed. Leave out its time.")
        if edit.text is not None:
            text = rules.checked_text(edit.text, has_attachments=bool(message.attachments))
            message = self.commit(replace(message, text=text, is_command=is_command, editing_until=None))
        if edit.at is not None:
            message = self.commit(replace(message, at=at, now=False))
        if edit.editing is not None:
            until = time.time() + EDITING_SECONDS if edit.editing else None
            if until != message.editing_until:
                self.commit(replace(message, editing_until=until))
        if edit.index is not None:
            self._move(
                self._changeable(message_id, ("queued",), "moved"), edit.index, self.having(("queued",))
            )
        return self._waiting[message_id]

    def end_lapsed_edits(self) -> None:
        """Let go of each message whose editor has gone quiet, or whose hold the clock has left behind."""
        for message in self.messages:
            if message.editing_until and not 0 < message.editing_until - time.time() <= EDITING_SECONDS:
                self.update(message.id, editing_until=None)

    def withdraw(self, message_id: str) -> Message:
        """Cancel a message that no agent has. An unknown id is used up, in case its request arrives yet."""
        if self.find(message_id) is None:
            checked = new_message_id(NewMessage("", message_id))
            return self.commit(Message(checked, self._session_id, "", "cancelled", created_at=time.time()))
        self._changeable(message_id, ("queued", "failed", "cancelled"), "taken back")
        return self.cancel(message_id)

    def cancel(self, message_id: str) -> Message:
        message = self._changeable(message_id, ("queued", *STUCK, "cancelled"), "cancelled")
        return self.commit(replace(message, status="cancelled"))

    def drop_continuation(self) -> None:
        """Cancel Roost's own request to finish a turn, unless the agent may have it."""
        for message in self.having(("queued",)):
            if message.continues:
                self.update(message.id, status="cancelled")

    def hurry(self, message_id: str) -> Message:
        message = self._changeable(message_id, ("queued",), "sent now")
        if message.instead_of:
            raise Conflict("The agent can go back only between turns. Wait for this one to end, or stop it.")
        return self.commit(replace(message, now=True, at=None, editing_until=None))

    def retry(self, message_id: str) -> Message:
        message = self._changeable(message_id, STUCK, "retried")
        return self.commit(replace(message, status="queued", problem=None, sent_at=None))

    def accept(self, text: str | None, message_id: str | None) -> None:
        message = self._receipt_for(text, message_id, time.time(), ("sending", "unconfirmed"))
        if message:
            self.update(message.id, status="accepted", problem=None)

    def sent_as(self, item: Item, message_id: str | None) -> Message | None:
        """The message of which a new user item is the receipt.

        An agent that names its messages forgets their names when it ends. So an item that it calls nobody's
        still settles an unconfirmed message with its text.
        """
        if message_id == "":
            return self._receipt_for(item.text, None, item.at, ("unconfirmed",))
        return self._receipt_for(item.text, message_id, item.at, _AWAITING_RECEIPT)

    def take_back(self, message_id: str) -> None:
        if (message := self._waiting.get(message_id)) and message.status in _AWAITING_RECEIPT:
            self.update(message_id, status="queued", now=False, problem=None)

    def refuse(self, message_id: str, reason: str) -> None:
        if (message := self._waiting.get(message_id)) and message.status in _AWAITING_RECEIPT:
            self.update(message_id, status="failed", problem=reason)

    def update(self, message_id: str, **changes: Any) -> None:
        self._append(replace(self._waiting[message_id], **changes))

    def commit(self, *messages: Message) -> Message:
        """Store changed messages. They are on disk for certain after `synced`; a failure changes nothing."""
        self._log.commit(*map(MessageChanged, messages), durable=True)
        for message in messages:
            self._remember(message)
        return messages[0]

    def announce(self, message: Message) -> None:
        """Commit a change that counts only once it is confirmed. Any other change of the message voids it."""
        self._log.commit(MessageChanged(message), durable=True)
        self._announced = message

    def confirm_announced(self) -> Message | None:
        if message := self._announced:
            self._remember(message)
        return message

    def retract_announced(self) -> None:
        if self._announced:
            self.update(self._announced.id)

    async def synced(self) -> None:
        await self._log.synced()

    def _append(self, message: Message) -> None:
        self._log.append(MessageChanged(message))
        self._remember(message)

    def _front(self) -> int:
        return min((message.position - 1 for message in self._waiting.values()), default=self._FIRST_POSITION)

    def _end(self) -> int:
        return max((message.position + 1 for message in self._waiting.values()), default=self._FIRST_POSITION)

    def _remember(self, message: Message) -> None:
        if self._announced and self._announced.id == message.id:
            self._announced = None
        self._waiting[message.id] = message
        if message.status in FINISHED:
            del self._waiting[message.id]

    def _receipt_for(
        self, text: str | None, message_id: str | None, at: float, statuses: Sequence[str]
    ) -> Message | None:
        if message_id is None:
            return rules.match_receipt(self.messages, text or "", at, statuses)
        return next((message for message in self.having(statuses) if message.id == message_id), None)

    def _changeable(self, message_id: str, statuses: Sequence[str], verb: str) -> Message:
        message = self.find(message_id)
        if message is None:
            raise NotFound(f"This session has no message {message_id!r}. `roost queue` lists those waiting.")
        if message.status not in statuses:
            raise Conflict(f"The message is already {message.status}, so it cannot be {verb}.")
        return message

    def _move(self, message: Message, index: int, among: list[Message]) -> None:
        order = [other for other in among if other.id != message.id]
        order.insert(min(max(index, 0), len(order)), message)
        pairs = zip(among, order, strict=True)
        if moved := [replace(new, position=old.position) for old, new in pairs if old != new]:
            self.commit(*moved)
