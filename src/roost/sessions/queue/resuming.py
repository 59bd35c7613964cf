"""Resuming a queue: an unfinished turn is continued first, by a message that the chat shows."""

import time

from roost.model import continuing
from roost.model.item import Item, own_words
from roost.model.requests import NewMessage
from roost.sessions.live import LiveSession

_PAGE_ITEMS = 200


def resume_queue(live: LiveSession, *, skip: bool = False, is_asked: bool = True) -> None:
    """With `skip` an unfinished turn is left as it is. `is_asked`: the user gave the word."""
    session = live.session
    is_queued = any(message.continues for message in live.outbox.pending)
    if session.unfinished and not (skip or is_queued) and "send" in session.capabilities:
        # Should a crash leave the session unfinished, the message in the queue says that this was done.
        live.outbox.add(_continuation(live), continues=True)
    session.unfinished, session.continuation = False, None
    session.tries = 0 if is_asked else session.tries + 1
    live.courier.pause(None)


def go_on_sending(live: LiveSession, message_id: str) -> None:
    """A new message resumes the queue. Alone in it, it is the user's word on what comes next."""
    if live.session.continuation is None:
        due = (message for message in live.outbox.pending if message.is_due(time.time()))
        resume_queue(live, skip=all(message.id == message_id for message in due))
    live.changed()


def _continuation(live: LiveSession) -> NewMessage:
    """An agent that has dropped the prompt of its failed turn is given that again."""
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
