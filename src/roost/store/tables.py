"""The present state, and how each logged event changes it."""

import secrets
import sqlite3
from dataclasses import dataclass, replace

from roost.model import events
from roost.model.machine import Machine
from roost.model.workspace import Marks, Workspace
from roost.store.index import Index
from roost.store.items import ItemTable
from roost.store.records import Records
from roost.store.sessions import MessageTable, SessionTable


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

    def apply(self, event: events.LoggedEvent) -> events.LoggedEvent:
        """Gives the event as followers are to see it."""
        match event:
            case events.SessionChanged():
                self.items.finish_discarding(event.session.id)
                self.sessions.put(event.session)
            case events.SessionRemoved():
                self.sessions.remove(event.session)
                self.messages.remove_all(event.session)
                self.items.discard(event.session)
                self.records.remove_key(event.session)
            case events.ItemChanged():
                return replace(event, item=self.items.put(event.session, event.item, event.replaces))
            case events.TranscriptChanged(moved_to=str(to)):
                self.items.move_all(event.session, to)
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
        return event
