"""What format 1 stored wrongly is put right when it is opened."""

import json
import sqlite3
import time
from contextlib import closing

from roost.model import events, wire
from roost.model.item import Item, Tool
from roost.model.message import Attachment, Message
from roost.model.requests import Launch
from roost.model.session import Session
from roost.model.workspace import Marks, Preset, Workspace
from roost.store.database import MIGRATIONS
from roost.store.words import searchable
from tests.rig.waiting import until
from tests.sessions.support import files_holding

HERE, TAB, KEPT, DELETED = "0" * 12, "a" * 12, "b" * 12, "c" * 12


class Format1:
    """Writes rows as the release did."""

    def __init__(self, roost):
        self.home, self.work = roost.home, str(roost.work)
        self.home.path.mkdir(mode=0o700)
        (self.home.path / "machine").write_text(HERE)
        self.db = sqlite3.connect(self.home.database, isolation_level=None)
        self.db.executescript(f"{MIGRATIONS[0]} PRAGMA user_version = 1; PRAGMA secure_delete = OFF;")
        self.record("identity", "", {"machine": HERE, "epoch": "e"})

    def close(self):
        self.db.close()

    def log(self, event):
        self.db.execute(
            "INSERT INTO events VALUES (NULL, ?, ?)", (events.session_of(event), wire.encode(event))
        )

    def record(self, kind, key, value):
        self.db.execute("INSERT INTO records VALUES (?, ?, ?)", (kind, key, wire.encode(value)))

    def session(self, id, provider="shell", machine=HERE, **fields):
        fields = {"state": "ended", "archived": True, "capabilities": ["resume"]} | fields
        s = Session(id, provider, machine, self.work, name=fields.get("title", ""), **fields)
        row = (id, machine, provider, s.native_id, s.name, s.cwd, s.archived, time.time(), wire.encode(s))
        self.db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        self.log(events.SessionChanged(s))
        return s

    def item(self, session, item):
        row = (session, item.id, item.position, wire.encode(item))
        key = self.db.execute("INSERT INTO items VALUES (NULL, ?, ?, ?, ?, NULL)", row).lastrowid
        self.db.execute("INSERT INTO trigrams (rowid, text) VALUES (?, ?)", (key, searchable(item)))

    def say(self, word):
        """A message to the tab with an attachment, whose item the caller stores where it ended up."""
        file = self.home.path / "attachments" / TAB / word[::-1] / "notes.txt"
        file.parent.mkdir(parents=True)
        file.touch()
        message = Message(
            word[::-1], TAB, word, "delivered", attachments=[Attachment("notes.txt", str(file), 0)]
        )
        item = Item(f"item-{message.id}", 1, "user", message.prompt, position=1)
        message.item = item.id
        self.db.execute(
            "INSERT INTO messages VALUES (?, ?, 1, 1, ?)", (TAB, message.id, wire.encode(message))
        )
        self.session(TAB, title=word)
        for event in (events.MessageChanged(message), events.ItemChanged(TAB, item)):
            self.log(event)
        for draft in (word, ""):
            self.log(events.MarksChanged(Marks(TAB, draft=draft)))
        return item, file


def stored_text(roost):
    with closing(sqlite3.connect(roost.home.database)) as db:
        tables = ("events", "messages", "records", "sessions")
        return str([db.execute(f"SELECT body FROM {table}").fetchall() for table in tables])


def test_messages_events_and_files_are_given_to_the_conversations_that_clear_left(stopped_roost):
    roost = stopped_roost
    with closing(Format1(roost)) as old:
        _, deleted_file = old.say("walrus")
        old.log(events.TranscriptChanged(TAB, moved_to=DELETED))
        kept, kept_file = old.say("otter")
        old.session(KEPT, title="otter")
        old.item(KEPT, kept)
        old.log(events.TranscriptChanged(TAB, moved_to=KEPT))
        own, own_file = old.say("badger")
        old.item(TAB, own)
    roost.start()
    until(lambda: not deleted_file.exists())
    assert "walrus" not in stored_text(roost) and kept_file.exists()
    assert (roost.items(KEPT), roost.items(TAB)) == ([kept], [own])

    roost.client.delete(KEPT)
    assert "otter" not in stored_text(roost) and "badger" in stored_text(roost)
    assert (kept_file.exists(), own_file.exists()) == (False, True)


def test_stored_keys_are_masked_in_every_page_and_still_given_on_a_resume(stopped_roost):
    roost, args = stopped_roost, ["sh", "-c", 'echo "$2" > seen', "sh", "--api-key", "DUMMY123"]
    with closing(Format1(roost)) as old:
        old.session(TAB, args=args, title=" ".join(args))
        old.record("reported", KEPT, old.session(KEPT, machine="f" * 12, args=["--token=DUMMY-FAR"]))
        old.log(
            events.WorkspaceChanged(Workspace(presets=[Preset("Gone", "pi", "/", ["--key", "DUMMY-GONE"])]))
        )
        old.record(
            "workspace", "", Workspace(presets=[Preset("Pi", "pi", "/", ["--api-key", "DUMMY-PRESET"])])
        )
        old.record("freed", "", "DUMMY123 " * 5000)
        old.db.execute("DELETE FROM records WHERE kind = 'freed'")
    roost.start()
    assert files_holding(roost.home.path, "DUMMY") == ["secret-arguments"]
    kept = json.loads((roost.home.path / "secret-arguments").read_text())
    assert sorted(kept.values()) == ["DUMMY-PRESET", "DUMMY123"]
    roost.client.resume(TAB, Launch(roost.env))
    until(lambda: (roost.work / "seen").exists() and (roost.work / "seen").read_text() == "DUMMY123\n")


def test_a_call_that_was_left_running_is_cut_off(stopped_roost):
    with closing(Format1(stopped_roost)) as old:
        old.session(TAB)
        old.item(TAB, Item("call", 1, "tool", tool=Tool("Bash"), position=1))
    stopped_roost.start()
    until(lambda: stopped_roost.items(TAB)[0].tool.status == "interrupted")
