"""A damaged database costs no agent its work, and no message that can still be read."""

import random
import sqlite3
from contextlib import closing, suppress

import psutil
import pytest

from roost.model.events import MessageChanged, SessionChanged, WorkspaceChanged
from roost.model.message import Message
from roost.model.session import Session
from roost.model.workspace import Preset, Settings, Workspace
from roost.store.log import Log
from roost.system.health import local_checks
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


def test_damage_that_shows_only_in_use_says_what_to_do_and_that_works(roost):
    session = roost.new("demo")
    roost.ask(session, "say before")
    roost.cli("stop", ended := roost.new("demo"))
    roost.cli("shutdown")
    overwrite_table(roost.home.database, "items_by_position")
    roost.expects_faults = True
    roost.start()
    assert "damaged" in roost.refused("log", ended)
    roost.cli("shutdown")
    roost.start()
    roost.ask(session, "say after")
    assert roost.texts(session, "assistant") == ["before", "after"]
    assert list(roost.home.path.glob("roost.db.damaged-*"))


def mark_damaged(path):
    path.with_name(f"{path.name}.is-damaged").touch()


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
        roost.cli("resume", session)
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
    with closing(Log(stored, "here")) as log:
        tables = log.tables
        assert tables.workspace() == Workspace([], [], [Preset("p", "demo", "/")], Settings(sound=True))
        assert [session.id for session in tables.sessions.active()] == ["near"]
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
