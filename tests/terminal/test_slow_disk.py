"""The event loop goes on while the disk is waited for, and no promise is made before it has answered."""

import asyncio
import errno
import json
import os
import sqlite3
import threading
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from roost.machines.protocol import Cursor
from roost.machines.source import Source
from roost.model import events
from roost.model.errors import Unavailable
from roost.model.item import Item
from roost.model.message import Message
from roost.model.requests import NewMessage
from roost.model.session import Session
from roost.providers.base import Driver
from roost.server.committing import committing
from roost.sessions import commands
from roost.sessions.live import LiveSession
from roost.store import syncing
from roost.store.feed import Feed
from roost.store.log import Log
from tests.rig.waiting import PATIENCE
from tests.terminal.support import until


@pytest.fixture
def disk(monkeypatch):
    """Each sync waits until the disk is `ready`. Only one meets its `error`, as on Linux."""
    disk, sync = SimpleNamespace(ready=threading.Event(), syncs=0, error=None), syncing.sync_file

    def slow(file):
        disk.syncs += 1
        assert disk.ready.wait(PATIENCE)
        error, disk.error = disk.error, None
        if error:
            raise error
        sync(file)

    monkeypatch.setattr(syncing, "sync_file", slow)
    return disk


@pytest.fixture
async def log(tmp_path, disk):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        log.commit(events.SessionChanged(Session("s", "demo", "here", "/")))
        yield log
        disk.ready.set()


def promise(log):
    log.commit(events.MessageChanged(Message("m", "s", "text")), durable=True)


async def status_of_a_request(log, action=promise, method="POST"):
    async def app(scope, receive, send):
        action(log)
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": b"{}"})

    sent = asyncio.Queue()
    await committing(app, log)({"type": "http", "method": method}, None, sent.put)
    assert sent.qsize() == 2
    return sent.get_nowait()["status"]


async def test_nobody_outside_hears_of_a_promise_before_the_disk_has_it(log, disk):
    feed = Feed(log)
    with feed.follow(None) as follower, Source(feed).export(Cursor()) as export:
        while json.loads(await follower.next())["type"] != "caught_up":
            pass
        told = [*map(asyncio.create_task, (status_of_a_request(log), follower.next(), export.next()))]
        await until(lambda: disk.syncs)
        assert not any(task.done() for task in told)
        disk.ready.set()
        status, frame, update = await asyncio.gather(*told)
    assert (status, json.loads(frame)["type"], len(update.batch.census.messages)) == (200, "message", 1)
    assert disk.syncs == 1


async def test_a_promise_made_during_a_sync_gets_its_own(log, disk):
    first = asyncio.create_task(status_of_a_request(log))
    await until(lambda: disk.syncs)
    promise(log)
    disk.ready.set()
    await asyncio.gather(first, log.synced())
    assert disk.syncs == 2


async def test_a_sync_that_fails_is_no_acknowledgement(log, disk):
    disk.error = OSError(errno.EIO, "Input/output error")
    promise(log)
    methods = ("POST", "POST", "GET")
    answers = asyncio.gather(*(status_of_a_request(log, lambda log: None, method) for method in methods))
    await until(lambda: disk.syncs)
    disk.ready.set()
    # After a 503 the dashboard would offer the text to send again, though the message is stored.
    assert await answers == [500, 500, 200]
    assert "Input/output error" in log.failure
    assert await status_of_a_request(log, lambda log: None) == 200  # an agent can still be interrupted


async def test_a_failure_counts_even_if_its_waiter_has_left(log, disk):
    disk.error = OSError(errno.EIO, "Input/output error")
    left = asyncio.create_task(status_of_a_request(log))
    await until(lambda: disk.syncs)
    left.cancel()
    disk.ready.set()
    with pytest.raises(Unavailable):
        await log.synced()


class Taking(Driver):
    async def send(self, message):
        self.taken.append(message.text)


@pytest.mark.parametrize(
    ("meanwhile", "status"),
    [
        (lambda live: None, "sending"),
        (lambda live: live.item(Item("typed", 2e9, "user", "hello")), "sending"),
        (lambda live: live.state("blocked", "api"), "queued"),
        (lambda live: live.courier.pause("Paused after an interrupt"), "queued"),
        (lambda live: live.end("lost"), "queued"),
        (lambda live: live.outbox.cancel("m"), "cancelled"),
    ],
)
async def test_a_message_is_handed_over_after_the_sync_if_all_still_allows_it(log, disk, meanwhile, status):
    live = LiveSession(log, Session("s", "demo", "here", "/", capabilities=["send"]), ["send"])
    driver = live.driver = live.courier.driver = Taking(live)
    driver.taken = []
    live.state("idle", "api")
    commands.send(live, NewMessage("hello", "m"))
    await until(lambda: disk.syncs)
    assert (log.tables.messages.get("s", "m").status, driver.taken) == ("sending", [])
    meanwhile(live)
    disk.ready.set()
    await until(lambda: not live.lock.locked())
    assert log.tables.messages.get("s", "m").status == live.outbox.find("m").status == status
    assert driver.taken == (["hello"] if status == "sending" else [])
    live.release_driver()


@pytest.mark.parametrize("typing_pauses", [True, False])
async def test_the_journal_is_emptied_in_a_pause_of_typing_or_at_its_limit(log, monkeypatch, typing_pauses):
    def journal():
        return log.path.with_name("roost.db-wal").stat().st_size

    looks = []
    monkeypatch.setattr(syncing, "_LOOK_SECONDS", 0.001)
    log.is_someone_typing = lambda: not looks.append(None)
    before, value = log.path.stat().st_size, "x" * syncing._USUAL_BYTES
    log.commit(lambda: log.tables.records.put("large", "", value))
    await until(lambda: len(looks) > 2)
    assert log.path.stat().st_size == before and journal() > len(value)
    if typing_pauses:
        log.is_someone_typing = lambda: False
    else:
        monkeypatch.setattr(syncing, "_PATIENT_BYTES", len(value))
    await until(lambda: journal() <= len(value))
    with closing(sqlite3.connect(f"{log.path.as_uri()}?immutable=1", uri=True)) as without_journal:
        query = "SELECT length(body) FROM records WHERE kind = 'large'"
        assert without_journal.execute(query).fetchone() == (len(value) + 2,)


async def test_a_database_behind_a_link_is_synced(tmp_path):
    Log(tmp_path / "elsewhere.db", "here").close()
    (tmp_path / "roost.db").symlink_to("elsewhere.db")
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        assert await status_of_a_request(log) == 200


async def test_a_sync_needs_no_free_descriptor(log, disk, monkeypatch):
    promise(log)
    disk.ready.set()
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", Mock(side_effect=OSError(errno.EMFILE, "Too many open files")))
        await log.synced()
    assert (disk.syncs, log.failure) == (1, None)
