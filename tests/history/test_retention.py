"""What retention must leave alone, on a store with no daemon."""

import asyncio
from contextlib import closing

from roost.model import events
from roost.model.history import Filter
from roost.model.item import Item
from roost.model.message import Message
from roost.model.session import Session
from roost.model.workspace import Settings, Workspace
from roost.sessions.conversations import Conversations
from roost.sessions.history.retention import Retention
from roost.sessions.roster import Roster
from roost.store.log import Log
from roost.store.search import search


async def test_a_tab_a_waiting_message_and_another_machines_session_are_kept(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        sessions = [("tab", "here"), ("waiting", "here"), ("far", "there"), ("expired", "here")]
        for at, (name, machine) in enumerate(sessions, 1):
            session = Session(
                name, "claude", machine, "/", state="ended", archived=name != "tab", active_at=at
            )
            log.append(
                events.SessionChanged(session), events.ItemChanged(name, Item("1", at, "user", "walrus"))
            )
        log.commit(
            events.MessageChanged(Message(id="m", session="waiting", text="Not sent yet")),
            events.WorkspaceChanged(Workspace(settings=Settings(retention_days=1))),
        )
        removed = asyncio.Event()
        log.listeners.append(lambda event, _: isinstance(event, events.SessionRemoved) and removed.set())
        running = asyncio.create_task(Retention(Conversations(Roster(log, {}))).run())
        await removed.wait()  # the oldest go first, so the others have been passed over
        running.cancel()

        assert [s.id for s in log.tables.sessions.history(Filter(), None, 9).sessions] == ["far", "waiting"]
        assert [hit.session for hit in search(log.path, "walrus", Filter(), None, 9).hits] == [
            "far",
            "waiting",
            "tab",
        ]
        assert [hit.session for hit in search(log.path, "walrus", Filter(machine="there"), None, 9).hits] == [
            "far"
        ]
