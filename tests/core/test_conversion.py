"""The items of format 1 are whole at every moment of their conversion, and after a kill at any."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from roost.model import events, wire
from roost.model.errors import Unavailable
from roost.model.history import Filter
from roost.model.item import Item, Tool, preview
from roost.model.session import Session
from roost.store import former, indexing, items
from roost.store.database import MIGRATIONS
from roost.store.log import Log
from roost.store.recovery import mark_damaged
from roost.store.search import search
from roost.store.words import searchable
from tests.sessions.support import files_holding


def chat(name):
    output = " ".join(f"{name}{number}" for number in range(1500))
    said = [
        Item("asked", 1, "user", f"find the {name}"),
        Item("ran", 2, "tool", f"{output} at the very end", Tool("Bash", {"command": "ls"}, "completed")),
        Item("runs", 3, "tool", tool=Tool("Bash", {"command": f"feed {name}"})),
        Item("said", 4, "assistant", f"the {name} is here"),
    ]
    return [replace(item, position=position) for position, item in enumerate(said, 1)]


CHATS = {name: chat(name) for name in ("walrus", "otter")}


@pytest.fixture
def path(tmp_path, monkeypatch):
    """A database as the release wrote it, whose conversion takes a step for each item."""
    monkeypatch.setattr(items, "_STEP_BYTES", 1)
    (path := tmp_path / "home/roost.db").parent.mkdir()
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA journal_mode = WAL; {MIGRATIONS[0]} PRAGMA user_version = 1;")
        db.execute("INSERT INTO events VALUES (7, NULL, '{}')")
        db.execute("UPDATE sqlite_sequence SET seq = 9")
        for number, (name, said) in enumerate(CHATS.items(), 1):
            session = wire.encode(Session(name, "demo", "here", "/"))
            db.execute(
                "INSERT INTO sessions VALUES (?, 'here', 'demo', NULL, '', '/', 0, 1, ?)", (name, session)
            )
            for item in said:
                key, short = items.first_key(item.at) + number, preview(item)
                bodies = wire.encode(short), wire.encode(item) if short.truncated else None
                row = (key, name, item.id, item.position, *bodies)
                db.execute("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", row)
                db.execute("INSERT INTO trigrams (rowid, text) VALUES (?, ?)", (key, searchable(short)))
        db.commit()
    return path


def assert_holds(log, chats):
    table = log.tables.items
    for name, said in chats.items():
        assert table.after(name, 0, 99, whole=True).items == said
        assert table.before(name, None, 99).items == list(map(preview, said))
        assert list(table.prompts(name)) == [item for item in reversed(said) if item.kind == "user"]
        assert table.open_calls(name) == [i.id for i in said if i.tool and i.tool.status == "running"]
    for text in ("very end", "alru", "otter"):
        hits = search(log.path, text, Filter(), None, 99).hits
        expected = [(name, i.id) for name, said in chats.items() for i in said if text in searchable(i)]
        assert sorted((hit.session, hit.item) for hit in hits) == sorted(expected)


async def test_a_kill_at_any_point_loses_nothing(path, tmp_path, monkeypatch):
    left = []

    def then_killed(step):
        def run(*args, **options):
            result = step(*args, **options)
            left.append(shutil.copytree(path.parent, tmp_path / str(len(left))) / path.name)
            return result

        return run

    with monkeypatch.context() as patch:
        for owner, name in ((Path, "touch"), (Path, "unlink"), (Path, "replace"), (Log, "commit")):
            patch.setattr(owner, name, then_killed(getattr(owner, name)))
        with closing(Log(path, "here")) as log:
            await indexing.convert(log)
    assert len(left) > 15 and any(not each.exists() for each in left)
    for each in left:
        with closing(Log(each, "here")) as log:
            assert_holds(log, CHATS)
            await indexing.convert(log)
            assert_holds(log, CHATS)
            assert log.seq == 9 and not log.storage.recovery
        assert {file.name for file in each.parent.glob("roost.db*")} == {"roost.db"}


@pytest.mark.parametrize("steps", [0, 3, 6])
async def test_chats_can_be_changed_and_deleted_meanwhile(path, steps):
    asked, ran, runs, said = CHATS["otter"]
    ended = replace(runs, text="fed", tool=replace(runs.tool, status="completed"))
    again = Item("again", 4, "user", "another otter", position=4, undoes="runs")
    with closing(Log(path, "here")) as log:
        for _ in range(steps):
            log.commit(log.tables.items.convert)
        log.commit(events.ItemChanged("otter", ended), events.SessionRemoved("walrus"))
        log.commit(lambda: log.tables.items.mirror("otter", 3, [], to_end=True))
        log.commit(events.ItemChanged("otter", replace(again, position=0)))
        assert log.tables.erase.free_pages()
        chats = {"otter": [asked, ran, replace(ended, undone=True), again], "walrus": []}
        assert_holds(log, chats)
    with closing(Log(path, "here")) as log:
        await indexing.convert(log)
        while log.tables.items.discarded():
            log.commit(log.tables.items.sweep)
        assert_holds(log, chats)
    assert not files_holding(path.parent, "walrus is here") and not files_holding(path.parent, said.text)


async def test_a_rescue_meanwhile_takes_the_items_of_both_files(path):
    with closing(Log(path, "here")) as log:
        log.commit(*[log.tables.items.convert] * 3)
    mark_damaged(path)
    with closing(Log(path, "here")) as log:
        assert_holds(log, CHATS)
    assert not former.path_of(path).exists() and len(list(path.parent.glob("*.damaged-*-former"))) == 1


async def test_a_garbled_item_costs_no_other(path):
    path.write_bytes(path.read_bytes().replace(b"the otter is here", b"the ott\xffr is here"))
    with closing(Log(path, "here")) as log:
        await indexing.convert(log)
        assert_holds(log, CHATS | {"otter": CHATS["otter"][:3]})


@pytest.mark.parametrize("is_given_up", [False, True])
async def test_a_former_file_that_was_left_behind_is_asked_for(path, tmp_path, is_given_up):
    Log(path, "here").close()
    away = former.path_of(path).rename(tmp_path / "away")
    with pytest.raises(Unavailable, match="db-former is missing"):
        Log(path, "here")
    former.path_of(path).write_bytes(b"" if is_given_up else away.read_bytes())
    with closing(Log(path, "here")) as log:
        await indexing.convert(log)
        assert_holds(log, {name: [] for name in CHATS} if is_given_up else CHATS)
        assert log.tables.sessions.get("otter") and not log.storage.recovery
    assert not former.path_of(path).exists()


async def test_each_rename_is_on_disk_before_the_next(path, monkeypatch):
    steps, rename = [], Path.replace
    monkeypatch.setattr(former, "_sync", lambda file: steps.append(f"sync {file.name}"))
    monkeypatch.setattr(Path, "replace", lambda file, to: steps.append(to.name) or rename(file, to))
    former.upgrade(path, *MIGRATIONS[:2])
    assert steps == [
        "sync roost.db.upgraded",
        *("sync home", "roost.db-former"),
        *("sync home", "roost.db"),
        "sync home",
    ]


@pytest.mark.parametrize("successor", ["nothing", "an empty database", "a restored backup"])
async def test_a_former_file_that_has_lost_its_successor_is_kept(path, successor):
    copy = path.read_bytes()
    former.upgrade(path, *MIGRATIONS[:2])
    path.unlink()
    if successor == "an empty database":  # which the release makes when it finds none
        with closing(sqlite3.connect(path)) as db:
            db.executescript(f"{MIGRATIONS[0]} PRAGMA user_version = 1;")
    elif successor == "a restored backup":
        path.write_bytes(copy)
    with closing(Log(path, "here")) as log:
        await indexing.convert(log)
        assert_holds(log, CHATS if successor == "a restored backup" else {})
    assert [file.read_bytes() == copy for file in path.parent.glob("*.damaged-*")] == [True]


async def test_what_a_killed_release_left_in_its_write_ahead_log_is_kept(path, tmp_path):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("DELETE FROM items WHERE session = 'otter' AND position = 4")
        left = shutil.copytree(path.parent, tmp_path / "left") / path.name
    assert Path(f"{left}-wal").stat().st_size
    with closing(Log(left, "here")) as log:
        assert_holds(log, CHATS | {"otter": CHATS["otter"][:3]})


async def test_a_database_behind_a_link_is_converted_where_it_is(path, tmp_path):
    (link := tmp_path / path.name).symlink_to(path)
    with closing(Log(link, "here")) as log:
        await indexing.convert(log)
        assert_holds(log, CHATS)
    assert link.is_symlink() and list(path.parent.iterdir()) == [path]
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)


async def test_no_read_of_one_chat_goes_through_all_the_former_items(path):
    with closing(Log(path, "here")) as log:
        db, statements = log.tables.items._db, []
        db.set_trace_callback(statements.append)
        assert_holds(log, CHATS)
        log.commit(events.ItemChanged("otter", Item("new", 4, "user")), log.tables.items.convert)
        log.commit(events.SessionRemoved("walrus"), lambda: log.tables.items.known("otter", ["new"]))
        db.set_trace_callback(None)
        for statement in (each for each in statements if "FROM items" in each):
            plan = [row[3] for row in db.execute(f"EXPLAIN QUERY PLAN {statement}")]
            slow = [
                step for step in plan if step.startswith(("SCAN old", "SCAN main", "USE TEMP", "MATERIAL"))
            ]
            assert not slow, (statement, plan)
