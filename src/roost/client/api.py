"""The API's routes as methods. `session` is an id, a unique prefix of one, or a name."""

import os
from collections.abc import Iterator
from typing import Self

from roost.client.transport import Transport, route
from roost.model.approval import Answer
from roost.model.attention import Attention
from roost.model.errors import Invalid, NotFound
from roost.model.item import Item, ItemPage
from roost.model.message import Attachment, Message
from roost.model.provider import ProviderInfo
from roost.model.requests import Launch, MessageEdit, NewMessage, NewSession, ScreenText, SessionEdit
from roost.model.session import Command, Session
from roost.system import daemon
from roost.system.home import Home


class Client(Transport):
    """A client of one daemon, with a method for each of the common routes."""

    @classmethod
    def local(cls, home: Home | None = None) -> Self:
        """A client of this machine's daemon, which is started if need be."""
        from roost.client.launcher import ensure_running

        home = home or Home.from_environment()
        return cls(ensure_running(home).url, daemon.token(home))

    def sessions(self, *, history: bool = False) -> list[Session]:
        return self.call(list[Session], "GET", "sessions", all=history)

    def session(self, session: str) -> Session:
        return self.call(Session, "GET", route("sessions", session))

    def id_of(self, name: str) -> str:
        """The id of the session with this name. The other methods cannot take a name that has a slash."""
        for history in (False, True):
            if found := [session.id for session in self.sessions(history=history) if session.name == name]:
                if len(found) > 1:
                    raise Invalid(f"Several sessions are named {name!r}. Use an id from `roost ls`.")
                return found[0]
        raise NotFound(f"There is no session {name!r}. `roost ls` lists them.")

    def start(self, request: NewSession) -> Session:
        return self.call(Session, "POST", "sessions", request)

    def edit(self, session: str, edit: SessionEdit) -> Session:
        return self.call(Session, "PATCH", route("sessions", session), edit)

    def delete(self, session: str) -> None:
        self.request("DELETE", route("sessions", session))

    def interrupt(self, session: str) -> Session:
        return self.call(Session, "POST", route("sessions", session, "interrupt"))

    def stop(self, session: str) -> Session:
        return self.call(Session, "POST", route("sessions", session, "stop"))

    def resume(self, session: str, launch: Launch | None = None) -> Session:
        return self.call(Session, "POST", route("sessions", session, "resume"), launch)

    def fork(self, session: str, launch: Launch | None = None) -> Session:
        return self.call(Session, "POST", route("sessions", session, "fork"), launch)

    def answer(self, session: str, approval: str, answer: Answer) -> Session:
        return self.call(Session, "POST", route("sessions", session, "approvals", approval), answer)

    def screen(self, session: str) -> str:
        return self.call(ScreenText, "GET", route("sessions", session, "screen")).text

    def items(self, session: str, *, after: int = 0) -> Iterator[Item]:
        """The whole transcript past a position, oldest first."""
        while True:
            path = route("sessions", session, "items")
            page = self.call(ItemPage, "GET", path, after=after, limit=1000, whole=True)
            yield from page.items
            if not page.more_after:
                return
            after = page.items[-1].position

    def item(self, session: str, item: str) -> Item:
        return self.call(Item, "GET", route("sessions", session, "items", item))

    def send(self, session: str, message: NewMessage | str) -> Message:
        request = NewMessage(message, id=os.urandom(6).hex()) if isinstance(message, str) else message
        return self.call(Message, "POST", route("sessions", session, "messages"), request)

    def attach(self, session: str, name: str, content: bytes) -> Attachment:
        return self.call(Attachment, "POST", route("sessions", session, "attachments"), content, name=name)

    def commands(self, session: str) -> list[Command]:
        return self.call(list[Command], "GET", route("sessions", session, "commands"))

    def queue(self, session: str) -> list[Message]:
        return self.call(list[Message], "GET", route("sessions", session, "messages"))

    def edit_message(self, session: str, message: str, edit: MessageEdit) -> Message:
        return self.call(Message, "PATCH", route("sessions", session, "messages", message), edit)

    def cancel(self, session: str, message: str) -> Message:
        return self.call(Message, "DELETE", route("sessions", session, "messages", message))

    def send_now(self, session: str, message: str) -> Message:
        return self.call(Message, "POST", route("sessions", session, "messages", message, "now"))

    def retry(self, session: str, message: str) -> Message:
        return self.call(Message, "POST", route("sessions", session, "messages", message, "retry"))

    def resume_queue(self, session: str, *, skip: bool = False) -> Session:
        return self.call(Session, "POST", route("sessions", session, "queue", "resume"), skip=skip or None)

    def continue_at_reset(self, session: str) -> Session:
        return self.call(Session, "PUT", route("sessions", session, "continuation"))

    def cancel_continuation(self, session: str) -> Session:
        return self.call(Session, "DELETE", route("sessions", session, "continuation"))

    def inbox(self) -> list[Attention]:
        return self.call(list[Attention], "GET", "inbox")

    def providers(self) -> list[ProviderInfo]:
        return self.call(list[ProviderInfo], "GET", "providers")
