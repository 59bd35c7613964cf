"""Resuming a queue: an unfinished turn is continued first, by a message that the chat shows."""

import time

from roost.model import continuing
from roost.model.item import Item, own_words
from roost.model.message import Message
from roost.model.requests import NewMessage
from roost.sessions.live import LiveSession

_PAGE_ITEMS = 200


def resume_queue(live: LiveSession, *, skip: bool = False, is_asked: bool = True) -> None:
    """Lift the queue's pause, and first continue an unfinished turn unless `skip` is set.

    `is_asked` says that the user gave the word.
    """
    session, pending = live.session, live.outbox.pending
    is_seen_to = any(message.continues or message.instead_of for message in pending)
    takes_messages = "send" in session.capabilities or pending  # those go once its channel is back
    if session.unfinished and takes_messages and not (skip or is_seen_to):
        # Should a crash leave the session unfinished, the message in the queue says that this was done.
        live.outbox.add(_continuation(live), continues=True)
    session.unfinished, session.continuation = False, None
    session.tries = 0 if is_asked else session.tries + 1
    live.courier.pause(None)


def go_on_sending(live: LiveSession, message: Message) -> None:
    """Resume the queue for a new message. Alone in it, that is the user's word on what comes next."""
    if live.session.continuation is None or message.instead_of:  # that undoes the unfinished turn
        due = (other for other in live.outbox.pending if other.is_due(time.time()))
        resume_queue(live, skip=all(other.id == message.id for other in due))
    live.changed()


def _continuation(live: LiveSession) -> NewMessage:
    """The message that continues a failed turn. An agent that has dropped its prompt gets that again."""
    prompt = _last_prompt(live)
    if prompt and prompt.undone:
        return NewMessage(own_words(prompt) or continuing.PROMPT, attachments=prompt.attachments)
    return NewMessage(continuing.PROMPT)


def _last_prompt(live: LiveSession) -> Item | None:
    position = None
    while page := live.log.tables.items.before(live.session.id, position, _PAGE_ITEMS).items:
        if prompts := [item for item in page if item.kind == "user" and item.parent is None]:
            return prompts[-1]
        position = page[0].position
    return None
