"""The present state, and how each logged event changes it."""

import secrets
import sqlite3
from dataclasses import dataclass, replace

from roost.model import events
from roost.model.machine import Machine
from roost.model.workspace import Marks, Workspace
from roost.store.attachments import AttachmentTable
from roost.store.conversations import ConversationTable
from roost.store.erasing import Eraser
from roost.store.index import Index
from roost.store.items import ItemTable
from roost.store.records import Records
from roost.store.sessions import MessageTable, SessionTable
from roost.store.usage import UsageTable


@dataclass
class Identity:
    machine: str
    epoch: str
    """New with each database, so that a cursor into an earlier one is never taken for valid."""


class Tables:
    def __init__(self, db: sqlite3.Connection, machine: str) -> None:
        self.records = Records(db)
        self.sessions = SessionTable(db)
        self.messages = MessageTable(db)
        self.conversations = ConversationTable(db)
        self.attachments = AttachmentTable(db)
        self.usage = UsageTable(db)
        self.erase = Eraser(db)
        self.index = Index(db)
        self.items = ItemTable(db, self.index)
        identity = self.records.get("identity", "", Identity)
        if identity is None:
            identity = Identity(machine, secrets.token_hex(4))
            self.records.put("identity", "", identity)
        self.identity = identity

    def workspace(self) -> Workspace:
        return self.records.get("workspace", "", Workspace) or Workspace()

    def marks(self, session: str) -> Marks:
        return self.records.get("marks", session, Marks) or Marks(session)

    def snapshot(self, seq: int) -> events.Snapshot:
        sessions = self.sessions.active()
        return events.Snapshot(
            seq=seq,
            machine=self.identity.machine,
            epoch=self.identity.epoch,
            machines=list(self.records.all("machine", Machine).values()),
            sessions=sessions,
            messages=[message for session in sessions for message in self.messages.waiting(session.id)],
            workspace=self.workspace(),
            marks=[self.marks(session.id) for session in sessions],
        )

    def conversation_of(self, event: events.LoggedEvent) -> str | None:
        """The conversation whose words an event shows, and with which it is deleted."""
        shows_words = isinstance(event, events.SessionChanged | events.ItemChanged)
        session = events.session_of(event) if shows_words else None
        return session and self.conversations.for_writing(session)

    def apply(self, event: events.LoggedEvent) -> events.LoggedEvent:
        """Change the tables as the event says. Gives the event as followers are to see it."""
        match event:
            case events.SessionChanged():
                self.sessions.put(event.session)
            case events.SessionRemoved():
                self.sessions.remove(event.session)
                self.messages.remove_all(event.session)
                self.records.remove_key(event.session)
                if conversation := self.conversations.of(event.session):
                    self.erase.conversation(conversation, event.session)
                    self._discard(conversation)
            case events.ItemChanged():
                return replace(event, item=self.items.put(event.session, event.item, event.replaces))
            case events.TranscriptChanged(moved_to=str(to)):
                self.attachments.add(event.session, self.attachments.of(to))
                if displaced := self.conversations.of(to):
                    self._discard(displaced)
                self.conversations.hand_over(event.session, to)
            case events.MessageChanged():
                self.messages.put(event.message)
            case events.WorkspaceChanged():
                self.records.put("workspace", "", event.workspace)
            case events.MarksChanged():
                self.records.put("marks", event.marks.session, event.marks)
            case events.MachineChanged():
                self.records.put("machine", event.machine.id, event.machine)
            case events.MachineRemoved():
                self.records.remove("machine", event.machine)
                self.records.remove("usage", event.machine)
                self.usage.forget(event.machine)
        return event

    def _discard(self, conversation: str) -> None:
        self.items.discard(conversation)
        self.attachments.release(conversation)
        self.usage.release(conversation)
        self.conversations.remove(conversation)
