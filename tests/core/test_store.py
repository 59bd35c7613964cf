"""The log, its followers, and the database file."""

import asyncio
import json
import random
import sqlite3
from contextlib import closing

import pytest

from roost.model import events, limits
from roost.model.errors import Unavailable
from roost.model.history import Filter
from roost.model.item import Item
from roost.model.session import Session
from roost.store import database, event_table, items, pacing
from roost.store.feed import Feed
from roost.store.log import Log
from roost.store.recovery import connect_sound
from roost.store.rows import row_of
from roost.store.search import search
from roost.system.tasks import within


@pytest.fixture
async def log(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        log.commit(events.SessionChanged(Session("s", "demo", "here", "/")))
        yield log


def said(number, text="text"):
    return events.ItemChanged("s", Item(f"i{number}", number, "assistant", text))


def cursor(log, seq=None):
    return f"here:{log.tables.identity.epoch}:{log.seq if seq is None else seq}"


def kinds(frames):
    return [json.loads(frame)["type"] for frame in frames]


async def test_an_event_is_committed_before_anyone_hears_of_it(log):
    def stored(event, frame):
        with closing(sqlite3.connect(log.path)) as other:
            seen.append(other.execute("SELECT max(seq) FROM events").fetchone()[0] == event.seq)

    seen = []
    log.listeners.append(stored)
    log.commit(said(1))
    assert seen == [True]


async def test_unhurried_changes_wait_for_the_next_commit_and_keep_their_order(log, monkeypatch):
    monkeypatch.setattr(pacing, "_UNHURRIED_SECONDS", 3600)
    before = log.seq
    for number in (1, 2):
        with log.unhurried():
            log.append(said(number))
        await asyncio.sleep(0)
    assert log.seq == before
    log.append(said(3))
    await asyncio.sleep(0)
    assert [json.loads(frame)["item"]["id"] for frame in log.events.since(before, 2**20)] == [
        "i1",
        "i2",
        "i3",
    ]


async def test_an_unhurried_change_is_committed_though_nothing_follows_it(log):
    committed = asyncio.Event()
    with log.unhurried():
        log.append(said(1))
        log.after_commit(committed.set)
    await within(committed.wait(), 60)
    assert log.tables.items.get("s", "i1")


async def test_search_finds_only_the_last_text_that_was_committed(log):
    def fail():
        raise sqlite3.OperationalError("database or disk is full")

    log.commit(said(2, "apple"), said(1, "berry"))
    log.commit(said(2, "cherry"), said(2, "damson"), said(1, "elder"), said(1, "berry"))
    with pytest.raises(Unavailable):
        log.commit(said(2, "fig"), said(3, "grape"), fail)
    log.commit(said(4, "lemon"))
    words = ("apple", "berry", "cherry", "damson", "elder", "fig", "grape", "lemon")
    indexed = [word for word in words if search(log.path, word, Filter(), None, 9).hits]
    assert indexed == ["berry", "damson", "lemon"]
    assert [hit.item for hit in search(log.path, "damson", Filter(), None, 9).hits] == ["i2"]


async def test_a_cursor_gets_what_followed_it_and_any_other_gets_a_snapshot(log, monkeypatch):
    feed, known = Feed(log), cursor(log)
    log.commit(said(1), said(2))
    assert kinds(feed.opening(known)) == ["item", "item", "inbox", "caught_up"]
    monkeypatch.setattr(event_table, "KEPT_EVENTS", 1)
    for other in (known, None, "", "here:other-epoch:1", cursor(log, 99), cursor(log, "9" * 5000), "::²"):
        assert kinds(feed.opening(other)) == ["snapshot", "inbox", "caught_up"]


async def test_a_follower_that_falls_behind_gets_a_snapshot_and_the_open_tail(log):
    feed = Feed(log)
    with feed.follow(cursor(log)) as follower:
        log.commit(events.Tail("s", "t", "assistant", "str"), events.Tail("s", "t", "assistant", "eam", True))
        log.commit(*(said(number, "." * 2**20) for number in range(10)))
        snapshot, tail = json.loads(await follower.next()), json.loads(await follower.next())
    assert (snapshot["type"], snapshot["seq"]) == ("snapshot", log.seq)
    assert (tail["text"], tail["append"]) == ("stream", False)


async def test_a_follower_gets_only_the_tails_that_it_asks_for_and_misses_none_of_their_text(log):
    def write(text):
        log.commit(*(events.Tail(session, "t", "assistant", text, append=True) for session in "ab"))

    async def tails():
        follower.ping()
        heard = []
        while (event := json.loads(await follower.next()))["type"] != "caught_up":
            heard.append((event.get("session"), event.get("text"), event.get("append")))
        return heard

    with Feed(log).follow(None) as follower:
        while json.loads(await follower.next())["type"] != "caught_up":
            pass
        write("1")
        assert await tails() == [("a", "1", True), ("b", "1", True)]
        follower.stream(frozenset("a"))
        write("2")
        assert await tails() == [("a", "2", True)]
        follower.stream(frozenset("b"))
        write("3")
        assert await tails() == [("b", "12", False), ("b", "3", True)]


async def test_items_that_are_added_together_take_no_key_that_is_in_use(log, monkeypatch):
    monkeypatch.setattr(items, "_KEYS_A_SECOND", 4)
    dice, ids = random.Random(0), []
    for _ in range(60):
        added = [Item(str(len(ids) + n), dice.randrange(200), "user") for n in range(dice.choice([1, 9, 45]))]
        log.commit(lambda added=added: log.tables.items.add("s", list(map(row_of, added))))
        ids += [item.id for item in added]
    assert [item.id for item in log.tables.items.after("s", 0, 9999).items] == ids


async def test_pages_are_bounded_in_bytes_and_cover_everything_once(log):
    log.commit(*(said(number, "." * 100_000) for number in range(12)))
    seen, page = [], log.tables.items.before("s", None, 1000)
    while True:
        assert sum(len(item.text) for item in page.items) <= limits.PAGE_BYTES
        seen = [item.id for item in page.items] + seen
        if not page.more_before:
            break
        page = log.tables.items.before("s", page.items[0].position, 1000)
    assert seen == [f"i{number}" for number in range(12)]


async def test_a_deleted_session_leaves_no_text_in_the_log(log):
    log.commit(said(1, "private words"))
    log.commit(events.SessionRemoved("s"))
    assert kinds(log.events.since(0, 2**20)) == ["session_removed"]


def test_a_migration_runs_once_and_a_failed_one_changes_nothing(tmp_path, monkeypatch):
    path, released = tmp_path / "roost.db", database.MIGRATIONS
    connect_sound(path, "here").close()
    monkeypatch.setattr(database, "MIGRATIONS", [*released, "CREATE TABLE later (a); no such statement;"])
    with pytest.raises(Unavailable):
        connect_sound(path, "here")
    monkeypatch.setattr(
        database, "MIGRATIONS", [*released, "CREATE TABLE later (a); INSERT INTO later VALUES (1);"]
    )
    for _ in range(2):
        with closing(connect_sound(path, "here")) as db:
            assert db.execute("SELECT * FROM later").fetchall() == [(1,)]
    monkeypatch.setattr(database, "MIGRATIONS", released)
    before = path.read_bytes()
    with pytest.raises(Unavailable, match="newer Roost"):
        connect_sound(path, "here")
    assert path.read_bytes() == before
