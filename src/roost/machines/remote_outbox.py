"""The messages for a far session that wait on this machine, because its own does not have them yet."""

from collections.abc import Callable, Sequence

from roost.model.errors import Conflict
from roost.model.message import Message
from roost.sessions.queue.outbox import Outbox
from roost.store.log import Log


class RemoteOutbox(Outbox):
    """A far session's `held` messages. One has a `sent_at` from the moment that its machine may have it."""

    _FIRST_POSITION = 2**40  # after all that the machine itself has queued

    def __init__(self, log: Log, session_id: str, changed: Callable[[str], None]) -> None:
        super().__init__(log, session_id)
        self._waiting = {message.id: message for message in self.messages if message.held}
        self._changed = changed

    def holds(self, message_id: str) -> bool:
        return message_id in self._waiting

    def release(self, message_id: str) -> None:
        """Let go of a message that its machine now has."""
        if self._waiting.pop(message_id, None):
            self._changed(self._session_id)

    def _remember(self, message: Message) -> None:
        if not message.held:
            return self.release(message.id)
        super()._remember(message)
        return self._changed(self._session_id)

    def _changeable(self, message_id: str, statuses: Sequence[str], verb: str) -> Message:
        message = super()._changeable(message_id, statuses, verb)
        if message.status == "queued" and message.sent_at is not None:
            raise Conflict(f"Its machine may already have this message, so it cannot be {verb} for now.")
        return message

    def _move(self, message: Message, index: int, among: list[Message]) -> None:
        """Move a held message. `index` also counts those in front that its machine has, or may have."""
        queued = sum(other.status == "queued" for other in self._log.tables.messages.waiting(message.session))
        unsent = [other for other in among if other.sent_at is None]
        super()._move(message, index - queued + len(unsent), unsent)
