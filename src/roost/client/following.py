"""Following the daemon's log, and waiting for things to happen in it."""

import time
from collections.abc import Callable, Collection, Generator
from contextlib import closing

from websockets.exceptions import ConnectionClosed

from roost.client.api import Client
from roost.model import events, wire
from roost.model.errors import Conflict, Invalid, NotFound, Unavailable
from roost.model.item import one_line
from roost.model.message import STUCK, Message
from roost.model.requests import NewMessage
from roost.model.session import Session

_RECONNECT_SECONDS = 30.0


def follow(client: Client, timeout: float | None = None) -> Generator[events.Event, None, None]:
    """A snapshot, then every event, across a restart of the daemon. Raises TimeoutError after `timeout`."""
    deadline = None if timeout is None else time.monotonic() + timeout
    store, seq, connected_at = None, 0, time.monotonic()
    while True:
        try:
            with client.socket("events", cursor=store and f"{store}:{seq}") as socket:
                while True:
                    left = None if deadline is None or store is None else max(0, deadline - time.monotonic())
                    event = events.parse(wire.foreign_object(socket.recv(left)) or {})
                    if isinstance(event, events.Snapshot):
                        store = f"{event.machine}:{event.epoch}"
                    if isinstance(event, events.Logged):
                        seq = event.seq
                    if event:
                        yield event
        except ConnectionClosed:
            connected_at = time.monotonic()
        except Unavailable:
            if time.monotonic() - connected_at > _RECONNECT_SECONDS:
                raise
            time.sleep(0.2)
        if deadline is not None and time.monotonic() > deadline:
            raise TimeoutError


def wait_for_state(
    client: Client, session: str, states: Collection[str], timeout: float | None = None
) -> Session:
    """Wait until a session is in one of these states. `idle` counts once no message is about to go."""

    def is_reached(current: Session) -> bool:
        if current.state == "ended" and "ended" not in states:
            raise Conflict(f"The session ended ({current.end_reason}) first. `roost resume` continues it.")
        return current.state in states and not (current.state == "idle" and current.sending)

    return wait_until(client, client.session(session).id, is_reached, timeout)


def wait_until(
    client: Client, session_id: str, condition: Callable[[Session], bool], timeout: float | None = None
) -> Session:
    with closing(follow(client, timeout)) as stream:
        while True:
            current = _session_in(client, next(stream), session_id)
            if current and condition(current):
                return current


def send_and_wait(client: Client, session: str, request: NewMessage, timeout: float | None = None) -> str:
    """Send a message, and give what the agent says in the turn that takes it."""
    session_id = client.session(session).id
    with closing(follow(client, timeout)) as stream:
        next(stream)  # follow from before the send, so that nothing is missed
        message = client.send(session_id, request)
        key = (session_id, message.id)
        while True:
            event = next(stream)
            if isinstance(event, events.Snapshot):
                message = as_it_is_now(client, message)
            elif (
                isinstance(event, events.MessageChanged) and (event.message.session, event.message.id) == key
            ):
                message = event.message
            if message.status in (*STUCK, "cancelled"):
                raise _not_taken(message)
            current = _session_in(client, event, session_id)
            if current and message.status == "delivered" and _turn_is_over(current, message.sent_at or 0):
                if current.failure:
                    raise Conflict(f"The turn failed: {current.failure.text}")
                return _reply(client, session_id, message.item)
            if current and current.state == "ended":
                raise Conflict("The session ended before it took the message. `roost resume` continues it.")


def as_it_is_now(client: Client, message: Message) -> Message:
    """A sent message with its present status.

    It is asked for by id and with no text, so that a daemon that has lost its database cannot send it again.
    """
    if message.status == "delivered":
        return message
    try:
        return client.send(message.session, NewMessage("", message.id))
    except Invalid:
        raise Conflict("Roost has lost track of the message. Look in the chat before you retry.") from None


def _not_taken(message: Message) -> Conflict:
    if message.status == "cancelled":
        return Conflict("The message was cancelled.")
    fate = "was refused" if message.status == "failed" else "is unconfirmed"
    cure = f"Run `roost queue {message.session} --retry {message.id}`, or `--cancel` it"
    return Conflict(f"The message {fate}: {one_line(message.problem or '', 1000).rstrip('.')}. {cure}.")


def _turn_is_over(session: Session, sent_at: float) -> bool:
    rested_since = session.state_since > sent_at or not session.sending
    return session.state == "ended" or (session.state == "idle" and rested_since)


def _reply(client: Client, session_id: str, prompt_id: str | None) -> str:
    try:
        prompt = client.item(session_id, prompt_id or "")
    except NotFound:  # it was a command that began a new conversation
        return ""
    if prompt.undone:
        raise Conflict(
            "The agent dropped the message before it answered. Send it again if you still want it."
        )
    said: list[str] = []
    for item in client.items(session_id, after=prompt.position):
        if item.undone or item.parent:
            continue
        if item.kind == "user" and said:
            break
        if item.kind == "assistant":
            said.append(item.text.rstrip())
    return "\n\n".join(said)


def _session_in(client: Client, event: events.Event, session_id: str) -> Session | None:
    if isinstance(event, events.SessionChanged) and event.session.id == session_id:
        return event.session
    if isinstance(event, events.Snapshot):
        return next((s for s in event.sessions if s.id == session_id), None) or client.session(session_id)
    if isinstance(event, events.SessionRemoved) and event.session == session_id:
        raise NotFound("The session was deleted while this waited for it.")
    return None
