"""On a full disk what is shown stays true, no promise is made, and all passes once there is space."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing

import psutil
import pytest

from roost.model import events
from roost.model.errors import Unavailable
from roost.model.item import Item
from roost.model.message import Message
from roost.model.session import Session
from roost.store import log as logs
from roost.store import saving, transaction
from roost.store.feed import Feed
from roost.store.log import Log
from roost.system import daemon
from roost.system.health import local_checks
from roost.system.home import Home
from roost.system.tasks import within
from tests.machines.simulated import Simulated
from tests.rig.disk import Disk
from tests.rig.waiting import PATIENCE


@pytest.fixture
def disk(stopped_roost):
    with closing(Disk(stopped_roost)) as disk:
        yield disk
        stopped_roost.__exit__()  # while its runtimes can still be found


def database_check(roost):
    checks = json.loads(roost.run("doctor", "--json", env={"PATH": "/nowhere"}).stdout)
    return next(check for check in checks if check["subject"] == "database")


@pytest.mark.parametrize("restart", [None, "kill", "shutdown"])
def test_on_a_full_disk_state_chat_and_approvals_stay_true_and_queues_wait(disk, restart):
    roost = disk.roost.start()
    session, gate = roost.new("demo"), roost.folder / "gate"
    roost.client.send(session, f"hold {gate}")
    roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
    roost.client.send(session, "say acknowledged")
    if restart == "shutdown":
        roost.cli("shutdown")
    disk.fill()
    if restart == "shutdown":
        roost.cli("ls")
    gate.touch()
    roost.wait(session, lambda now: now.state == "idle" and now.hold and "disk space" in now.hold.text)
    roost.type(session, "approve make deploy\r")
    asked = roost.approval(session)
    if restart == "kill":  # the holder still has all that is not on disk
        roost.kill()
        disk.fill()
        roost.cli("ls")
    assert "blocked" in roost.cli("ls")
    assert "disk space" in roost.refused("send", session, "say refused")
    assert "disk space" in roost.refused("new", "demo")
    assert database_check(roost)["status"] == "problem"
    assert roost.answer(session, "allow").text == asked.text
    roost.wait(session, lambda now: now.state == "idle")
    assert [item.tool.status for item in roost.items(session, "tool")] == ["completed"]
    assert [message.status for message in roost.client.queue(session)] == ["queued"]
    assert session in roost.cli("search", "hold", "--json")

    disk.free()
    roost.rest(session)
    assert database_check(roost)["status"] == "ok"
    items = roost.items(session)
    assert roost.texts(session, "user")[1:] == ["approve make deploy", "say acknowledged"]
    roost.kill()
    roost.start()
    assert roost.items(session) == items


def test_agents_carry_on_though_their_holders_cannot_write_either(roost):
    session, gate = roost.new("demo"), roost.folder / "gate"
    roost.client.send(session, f"hold {gate}")
    roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
    roost.client.send(session, "say acknowledged")
    writers = [psutil.Process(pid) for pid in (daemon.running(roost.home).pid, roost.holder_pid(session))]
    for process in writers:
        process.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
    assert "disk space" in roost.refused("send", session, "say refused")
    assert "disk space" in roost.refused("new", "demo")
    gate.touch()
    roost.wait_for_screen(session, "Released.")
    roost.type(session, "say typed\r")
    roost.until(session, lambda: roost.client.screen(session).count("typed") == 2)
    for process in writers:
        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    roost.rest(session)
    assert roost.texts(session, "user")[1:] == ["say typed", "say acknowledged"]
    assert roost.texts(session, "assistant")[1:] == ["typed", "acknowledged"]


def test_a_first_start_on_a_full_disk_names_the_cause_and_leaves_no_damage(disk):
    roost = disk.roost
    disk.fill()
    assert "disk space" in roost.refused("ls")
    disk.free()
    assert database_check(roost)["status"] == "ok"


def test_doctor_finds_a_full_disk(tmp_path, monkeypatch):
    tmp_path.chmod(0o700)
    assert local_checks(Home(tmp_path))[0].text.endswith("is private")
    full = shutil.disk_usage(tmp_path)._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    assert local_checks(Home(tmp_path))[0].text == f"Only 0 MB are free in {tmp_path}"


@pytest.fixture
def full(monkeypatch):
    """The set of databases whose commits fail, as SQLite's do: with the transaction undone."""
    paths, commit = set(), transaction.Transaction.commit

    def failing(self):
        if self._db.in_transaction and self._db.execute("PRAGMA database_list").fetchone()[2] in paths:
            self._db.rollback()
            raise sqlite3.OperationalError("database or disk is full")
        commit(self)

    monkeypatch.setattr(transaction.Transaction, "commit", failing)
    monkeypatch.setattr(saving, "has_room", lambda folder, size: not paths)
    monkeypatch.setattr(logs, "_RETRY_SECONDS", 0.01)
    return paths


@pytest.fixture
async def log(tmp_path, full):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        log.commit(events.SessionChanged(Session("s", "demo", "here", "/")))
        full.add(str(log.path))
        yield log


async def say(log, *texts):
    for text in texts:
        log.append(events.ItemChanged("s", Item(text[:9], 1, "assistant", text)))
        await asyncio.sleep(0)


def texts(log):
    return [item.text for item in log.tables.items.after("s", 0, 100).items]


def cursor(log):
    return f"here:{log.tables.identity.epoch}:{log.seq}"


async def test_what_waits_for_the_disk_goes_ahead_only_once_all_is_on_it(log, full):
    saved = asyncio.Event()
    log.after_commit(saved.set)
    await say(log, "one")
    with pytest.raises(Unavailable, match="disk space"):
        log.commit(events.MessageChanged(Message("m", "s", "refused")), durable=True)
    await say(log, "two")
    assert (texts(log), log.tables.messages.waiting("s"), saved.is_set()) == (["one", "two"], [], False)
    full.clear()
    await within(saved.wait(), PATIENCE)
    with closing(sqlite3.connect(log.path)) as other:
        assert other.execute("SELECT count(*) FROM items").fetchone() == (2,)


@pytest.mark.parametrize("space_returns", [True, False])
async def test_a_cursor_into_unsaved_events_holds_only_if_they_were_saved(log, full, space_returns):
    feed, epochs = Feed(log), {log.tables.identity.epoch}
    with feed.follow(cursor(log)) as follower:
        await say(log, "unsaved")
        snapshot = json.loads(await follower.next())
    assert snapshot["type"] == "snapshot" and snapshot["epoch"] not in epochs
    assert "disk space" in json.loads(feed.opening(None)[-2])["failure"]
    known = cursor(log)
    if space_returns:
        full.clear()
    log.close()
    full.clear()
    with closing(Log(log.path, "here")) as later:
        await say(later, "next")
        assert json.loads(Feed(later).opening(known)[0])["type"] == ("item" if space_returns else "snapshot")
        assert later.tables.identity.epoch not in epochs  # a replica takes a former one for old news


async def test_past_the_limit_of_memory_only_the_state_is_kept_and_nothing_is_saved(log, full, monkeypatch):
    monkeypatch.setattr(saving, "_UNSAVED_BYTES", 100_000)
    saved = asyncio.Event()
    log.after_commit(saved.set)
    await say(log, *(f"{number:09}" + "." * 10_000 for number in range(50)))
    log.append(events.SessionChanged(Session("s", "demo", "here", "/", state="blocked")))
    assert len(texts(log)) < 15 and log.tables.sessions.get("s").state == "blocked" and log.storage.is_lossy
    assert not log.must_reopen.is_set()
    full.clear()
    await within(log.must_reopen.wait(), PATIENCE)
    log.close()
    with closing(Log(log.path, "here")) as later:
        assert (texts(later), saved.is_set()) == ([], False)  # so the holders tell it all again


@pytest.mark.parametrize("remembered", [1000, 1])
async def test_a_commit_that_fails_though_there_seemed_to_be_room_saves_no_part(log, monkeypatch, remembered):
    monkeypatch.setattr(transaction, "_REDONE_CHANGES", remembered)
    await say(log, "one", "two", "three")
    monkeypatch.setattr(saving, "has_room", lambda folder, size: True)
    with pytest.raises(Unavailable):
        log.commit()
    assert (texts(log), log.is_lossy) == (([], True) if remembered == 1 else (["one", "two", "three"], False))


async def test_a_replica_stays_equal_whichever_machine_has_the_full_disk(tmp_path, full):
    near, far = (Simulated(tmp_path / f"{name}.db", name) for name in ("near", "far"))
    session = far.session()
    near.watch(far)
    for step, machines in enumerate(([], [near], [], [far], [near, far], [])):
        full.clear()
        full.update(str(machine.log.path) for machine in machines)
        far.log.append(events.ItemChanged(session, Item(str(step), 1, "assistant", "text")))
        await near.equals(far)
    assert len(near.texts(session)) == 6
    await near.close()
    await far.close()
