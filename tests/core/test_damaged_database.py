"""A damaged database costs no agent its work, and no message that can still be read."""

import asyncio
import gzip
import os
import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from roost.client.following import follow
from roost.model import wire
from roost.model.approval import Answer
from roost.model.errors import Unavailable
from roost.model.events import (
    ItemChanged,
    MachineChanged,
    MachineRemoved,
    MessageChanged,
    SessionChanged,
    SessionRemoved,
    TranscriptChanged,
    WorkspaceChanged,
)
from roost.model.item import Item
from roost.model.machine import Machine, NewMachine
from roost.model.message import Attachment, Message
from roost.model.session import Session
from roost.model.workspace import Preset, Settings, Workspace
from roost.server.app import bare_app
from roost.store import backup
from roost.store.log import Log
from roost.store.recovery import connect_sound, mark_damaged
from roost.system import daemon
from roost.system.health import local_checks
from tests.core.test_formats import FORMATS
from tests.core.test_security import cookie_of, fetch
from tests.rig.waiting import has_ended, until


def overwritten_start(data):
    return b"not a database" * 20 + data[280:]


def overwritten_pages(data):
    return data[:4096] + b"\xff" * (len(data) - 4096)


def cut_short(data):
    return data[: len(data) // 2]


def overwrite_table(path, name):
    with closing(sqlite3.connect(path)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,))
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize("damage", [overwritten_start, overwritten_pages, cut_short])
def test_a_damaged_database_is_kept_aside_and_the_agent_comes_back(roost, damage):
    session = roost.new("demo")
    pid = roost.ask(session, "say before").pid
    roost.cli("shutdown")
    damaged = damage(roost.home.database.read_bytes())
    roost.home.database.write_bytes(damaged)
    roost.start()
    [aside] = [path for path in roost.home.path.glob("roost.db.damaged-*") if path.name[-1].isdigit()]
    assert aside.read_bytes() == damaged and aside.name in local_checks(roost.home)[-1].text
    assert roost.ask(session, "say after").pid == pid
    assert roost.texts(session, "assistant") == ["before", "after"]


def is_rebuilt(roost):
    return list(roost.home.path.glob("roost.db.damaged-*[0-9]"))


def answers(roost):
    with suppress(Unavailable):
        return roost.client.queue(roost.client.sessions()[0].id) is not None


@pytest.mark.parametrize("table", ["items", "events"])
def test_damage_that_shows_in_use_is_mended_and_the_session_carries_on(roost, table):
    session = roost.new("demo")
    roost.ask(session, "say before")
    roost.client.send(session, "approve make deploy")
    asked, queued = roost.approval(session), roost.client.send(session, "say queued")
    process = daemon.running(roost.home)
    overwrite_table_in_use(roost.home.database, table)
    roost.expects_faults = True
    with suppress(Unavailable):
        roost.client.answer(session, asked.id, Answer("allow"))
    until(lambda: is_rebuilt(roost) and answers(roost))
    roost.rest(session)
    assert roost.texts(session, "user") == ["say before", "approve make deploy", queued.text]
    assert [item.tool.status for item in roost.items(session, "tool")] == ["completed"]
    assert daemon.running(roost.home) == process and len(is_rebuilt(roost)) == 1


@contextmanager
def read_anew_afterwards(path):
    """In the block no page is in SQLite's log. A write from outside then empties the daemon's cache."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:

        def is_locked_with_an_empty_log():
            db.rollback()
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            db.execute("BEGIN IMMEDIATE")
            return not os.path.getsize(f"{path}-wal")

        until(is_locked_with_an_empty_log)
        db.execute("INSERT INTO records VALUES ('test', '', '0')")
        yield
        db.commit()


def overwrite_table_in_use(path, name):
    with read_anew_afterwards(path):
        overwrite_table(path, name)


def overwrite_in_use(path, at):
    with read_anew_afterwards(path), path.open("r+b") as file:
        file.seek(at, os.SEEK_SET if at > 0 else os.SEEK_END)
        file.write(b"\xff" * 8192)


def test_damage_that_only_a_read_meets_is_mended_too(roost):
    roost.ask(ended := roost.new("demo"), "say only here")
    roost.cli("stop", ended)
    roost.new("demo")
    overwrite_table_in_use(roost.home.database, "items_by_position")
    roost.expects_faults = True

    def replies():  # the first read may find the database still locked by this test
        with suppress(Unavailable):
            return roost.texts(ended, "assistant")

    assert until(replies) == ["only here"] and is_rebuilt(roost)


def doctor_says(roost):
    return roost.run("doctor", env={"PATH": "/nowhere"}).stdout


@pytest.mark.parametrize("loss", ["empty", "missing"])
def test_a_lost_database_is_restored_from_the_backup_less_what_was_deleted(roost, loss):
    session, deleted = roost.new("demo", name="Fix the login"), roost.new("demo", name="private name")
    roost.client.send(session, "approve make deploy")
    asked = roost.approval(session)
    waiting, cancelled = (roost.client.send(session, text).id for text in ("say waiting", "private message"))
    call = partial(roost.client.call, object)
    for each, draft in ((session, "private draft"), (session, "my draft"), (deleted, "private too")):
        call("PATCH", f"sessions/{each}/marks", {"draft": draft})
    workspace = call("PATCH", "workspace", {"order": [session], "settings": {"sound": True}})
    kept, revoked = ({"Cookie": cookie_of(roost).partition(";")[0]} for _ in range(2))
    roost.cli("devices", "--revoke", revoked["Cookie"].split("=")[1].split(".")[0])
    roost.client.cancel(session, cancelled)
    roost.client.stop(deleted)
    roost.client.delete(deleted)
    roost.kill()
    files = list(backup.folder_of(roost.home.database).iterdir())
    assert not any(path.stat().st_mode & 0o077 for path in (files[0].parent, *files))
    assert b"private" not in b"".join(path.read_bytes() for path in files)
    roost.home.database.unlink()
    if loss == "empty":
        roost.home.database.touch()

    roost.start()
    assert [(s.id, s.name) for s in roost.client.sessions(history=True)] == [(session, "Fix the login")]
    assert [fetch(roost, "GET", "/api/v1/sessions", each).status for each in (kept, revoked)] == [200, 401]
    with closing(follow(roost.client)) as stream:
        snapshot = next(stream)
    assert (wire.to_builtins(snapshot.workspace), snapshot.marks[0].draft) == (workspace, "my draft")
    assert [(message.id, message.status) for message in snapshot.messages] == [(waiting, "unconfirmed")]
    assert roost.answer(session, "allow").id == asked.id
    assert f"The database was {loss}" in doctor_says(roost)
    roost.client.request("DELETE", "doctor/recovery")
    assert "The database was" not in doctor_says(roost)


@pytest.mark.parametrize(
    "lose", [Path.unlink, partial(Path.write_bytes, data=b"")], ids=["deleted", "emptied"]
)
async def test_a_file_that_is_lost_in_use_takes_no_message_and_is_replaced(stored, lose):
    with closing(Log(stored, "here")) as log:
        lose(stored)
        with pytest.raises(Unavailable, match="damaged"):
            log.commit(MessageChanged(Message("new", "near", "e")), durable=True)
    with closing(Log(stored, "here")) as log:
        assert [message.status for message in log.tables.messages.waiting("near")] == ["accepted", "queued"]


async def test_machines_and_the_messages_held_for_them_come_back(stored):
    held, machine = Message("held", "far", "e", held=True, sent_at=7), Machine("there", "box", link="ssh")
    with closing(Log(stored, "here")) as log:
        login = partial(log.tables.records.put, "ssh", "ssh:there", NewMachine("me@box"))
        log.commit(MachineChanged(machine), login, MessageChanged(held), MachineChanged(Machine("gone", "")))
        log.commit(MachineRemoved("gone"))
    stored.write_bytes(b"")
    with closing(Log(stored, "here")) as log:
        snapshot = log.tables.snapshot(0)
        assert snapshot.machines == [machine] and log.tables.messages.waiting("far") == [held]
        assert log.tables.records.get("ssh", "ssh:there", NewMachine).target == "me@box"
        assert {session.id for session in snapshot.sessions} == {"near", "quiet", "far"}


@pytest.mark.parametrize("fault", ["sessions", "records", "power cut"])
def test_waiting_messages_are_rescued_and_go_once_when_the_user_says_so(roost, fault):
    session, gate = roost.new("demo"), roost.folder / "gate"
    roost.ask(session, "say again")
    roost.client.send(session, f"hold {gate}")
    agent = roost.wait(session, lambda now: now.state == "working" and not now.queue_length).pid
    queued = [roost.client.send(session, text).id for text in ("say again", "say last")]
    processes = [psutil.Process(pid) for pid in (roost.holder_pid(session), agent)]
    roost.cli("shutdown")
    overwrite_table(roost.home.database, "records" if fault == "power cut" else fault)
    if fault == "power cut":
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        until(lambda: all(has_ended(process.pid) for process in processes))
    gate.touch()

    roost.start()
    if fault == "power cut":
        roost.cli("resume", session, "--skip")
    assert roost.wait(session, "idle").hold.stalled
    waiting = roost.client.queue(session)
    assert [(message.id, message.status) for message in waiting] == [(id, "unconfirmed") for id in queued]
    assert "damaged database" in waiting[0].problem
    for message in reversed(queued):
        roost.client.retry(session, message)
    roost.rest(session)
    assert roost.texts(session, "user") == ["say again", f"hold {gate}", "say again", "say last"]


@pytest.fixture
async def stored(tmp_path):
    path = tmp_path / "odd ?#% name.db"
    with closing(Log(path, "here")) as log:
        log.commit(
            WorkspaceChanged(Workspace(["gone"], [], [Preset("p", "demo", "/")], Settings(sound=True))),
            SessionChanged(Session("near", "demo", "here", "/")),
            SessionChanged(Session("quiet", "demo", "here", "/")),
            SessionChanged(Session("far", "demo", "there", "/")),
            MessageChanged(Message("done", "near", "a", "delivered")),
            MessageChanged(Message("sent", "near", "b", "accepted", 1, sent_at=5)),
            MessageChanged(Message("next", "near", "c", "queued", 2, now=True)),
            MessageChanged(Message("theirs", "far", "d")),
        )
    return path


async def test_only_this_machines_own_is_rescued_and_the_file_stays_as_it_was(stored):
    before = stored.read_bytes()
    mark_damaged(stored)
    shutil.rmtree(backup.folder_of(stored))
    with closing(Log(stored, "here")) as log:
        tables = log.tables
        assert tables.workspace() == Workspace(["gone"], [], [Preset("p", "demo", "/")], Settings(sound=True))
        assert {session.id for session in tables.sessions.active()} == {"near", "quiet"}
        sent, following = tables.messages.waiting("near")
        assert (sent.sent_at, following.text, following.now) == (5, "c", False)
        assert not tables.messages.waiting("far")
    [aside] = stored.parent.glob("*.damaged-*[0-9]")
    assert aside.read_bytes() == before


@pytest.mark.parametrize(
    ("sound", "changed"),
    [
        (b"TABLE messages", b"T\xffBLE messages"),
        (b'"text":"c"', b'"text":"\xff"'),
        (b'"provider"', b'"provXder"'),
        (b'"epoch":', b'"epoch";'),
    ],
)
async def test_one_changed_byte_is_found_at_the_start(stored, sound, changed):
    stored.write_bytes(stored.read_bytes().replace(sound, changed))
    with closing(Log(stored, "here")) as log:
        assert log.tables.snapshot(0).machine == "here"
    assert len(list(stored.parent.glob("*.damaged-*[0-9]"))) == 1


async def test_no_damage_stops_the_rescue_or_lets_a_message_go_by_itself(stored):
    sound, chance, rescued = stored.read_bytes(), random.Random(1), set()
    filled = [at for at, byte in enumerate(sound) if byte]
    for attempt in range(150):
        data, path = bytearray(sound), stored.with_name(f"{attempt}.db")
        for at in chance.sample(filled, chance.choice([1, 5, 50])):
            data[at] = chance.randrange(256)
        path.write_bytes(data)
        mark_damaged(path)
        with closing(Log(path, "here")) as log:
            rescued |= {message.status for message in log.tables.messages.waiting("near")}
    assert rescued == {"unconfirmed"}


async def test_whichever_page_is_overwritten_in_use_the_queue_and_the_chats_start_come_through(stored):
    said = [ItemChanged("near", Item(f"i{n}", n, "assistant", f"{n} " * 900)) for n in range(12)]
    with closing(Log(stored, "here")) as log:
        log.commit(SessionChanged(Session("near", "demo", "here", "/", transcript_path="/chat")), *said)
    sound, rebuilt = stored.read_bytes(), 0
    for at in range(4096, len(sound), 8192):
        (path := stored.with_name(f"{at}.db")).write_bytes(sound)
        with closing(Log(path, "here")) as log:
            log.commit()
            overwrite_in_use(path, at)
            with suppress(Unavailable):
                log.commit(*said, MessageChanged(Message("next", "near", "c", "queued", 2)))
            was_met = log.is_lossy
        with closing(Log(path, "here")) as log:
            if was_met:
                rebuilt += 1
                assert [m.status for m in log.tables.messages.waiting("near")] == ["accepted", "queued"]
                ids = [item.id for item in log.tables.items.after("near", 0, 99).items]
                assert ids == [f"i{n}" for n in range(len(ids))]
    assert rebuilt > 5


def test_a_damaged_database_of_the_first_format_gives_up_its_sessions_and_queues(tmp_path):
    path = tmp_path / "roost.db"
    path.write_bytes(gzip.decompress((FORMATS / "1.db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as db:
        [(machine,)] = db.execute(
            "SELECT json_extract(CAST(body AS TEXT), '$.machine') FROM records WHERE kind = 'identity'"
        )
        sessions = db.execute("SELECT count(*) FROM sessions WHERE machine = ?", (machine,)).fetchone()
        waiting = db.execute("SELECT count(*) FROM messages WHERE NOT finished").fetchone()
    mark_damaged(path)
    with closing(connect_sound(path, machine)) as db:
        assert db.execute("SELECT count(*) FROM sessions").fetchone() == sessions > (0,)
        assert db.execute("SELECT count(*) FROM messages WHERE NOT finished").fetchone() == waiting > (0,)


@pytest.mark.parametrize(
    ("sound", "changed", "route"),
    [
        (b"an otter", b"an ott\xffr", "search?text=otter"),
        (b'"kind":"notice"', b'"kind":"nXtice"', "search?text=otter"),
        (b'"kind":"notice"', b'"kind":"nXtice"', "sessions/near/items"),
        (b"Sea life", b"Sea lif\xff", "search/sessions?text=sea"),
    ],
)
async def test_a_garbled_row_is_damage_whichever_read_meets_it(stored, sound, changed, route):
    with closing(Log(stored, "here")) as log:
        named = Session("near", "demo", "here", "/", name="Sea life")
        log.commit(SessionChanged(named), ItemChanged("near", Item("i", 1, "notice", "an otter")))
        with read_anew_afterwards(stored), stored.open("r+b") as file:
            file.write(stored.read_bytes().replace(sound, changed))
        app = bare_app()
        app.state.daemon = SimpleNamespace(log=log, tables=log.tables, session=lambda _: named)
        path, _, query = f"/api/v1/{route}".partition("?")
        scope = {"type": "http", "method": "GET", "path": path, "query_string": query.encode(), "headers": []}
        answer = asyncio.Queue()
        await app(scope, asyncio.Queue().get, answer.put)
        assert answer.get_nowait()["status"] == 503 and "damaged" in log.failure
    with closing(Log(stored, "here")) as log:
        assert log.storage.recovery and log.tables.messages.waiting("near")


async def test_a_chat_that_is_left_behind_keeps_its_files_and_can_still_be_deleted_whole(stored, monkeypatch):
    sent = Message("m", "near", "the walrus", "delivered", attachments=[Attachment("a", "/a", 1)])
    past = Session("past", "demo", "here", "/", archived=True, state="ended")
    with closing(Log(stored, "here")) as log:
        log.commit(MessageChanged(sent), SessionChanged(past), TranscriptChanged("near", moved_to="past"))
    mark_damaged(stored)
    monkeypatch.setattr("roost.store.recovery._CHAT_BYTES", 0)
    with closing(Log(stored, "here")) as log:
        assert log.tables.attachments.of("past") == ["/a"]
        log.commit(SessionRemoved("past"))
        assert log.tables.messages.get("near", "m").text == ""


def test_a_send_that_waits_through_a_loss_of_the_database_sends_nothing_again(roost):
    session, gate = roost.new("demo"), roost.folder / "gate"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(roost.run, "send", session, f"hold {gate}", "--wait")
        roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
        roost.kill()
        roost.home.database.write_bytes(b"")
        roost.start()
        roost.wait(session, "working")
        gate.touch()
        waiting.result()
    roost.rest(session)
    assert roost.texts(session, "user") == [f"hold {gate}"]
