"""A full disk, a damaged database and an upgrade cost no agent its work."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import roost as package
from roost.system import daemon
from roost.system.health import local_checks
from roost.system.home import Home


def test_on_a_full_disk_sends_are_refused_and_agents_carry_on(roost):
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


def test_a_daemon_that_cannot_start_on_a_full_disk_names_the_cause(stopped_roost):
    roost = stopped_roost.start()
    roost.kill()
    roost.command = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *roost.command]
    assert "disk space" in roost.refused("ls")


def test_doctor_finds_a_full_disk(tmp_path, monkeypatch):
    tmp_path.chmod(0o700)
    assert local_checks(Home(tmp_path))[0].text.endswith("is private")
    full = shutil.disk_usage(tmp_path)._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    assert local_checks(Home(tmp_path))[0].text == f"Only 0 MB are free in {tmp_path}"


def overwritten_start(data):
    return b"not a database" * 20 + data[280:]


def overwritten_pages(data):
    return data[:4096] + b"\xff" * (len(data) - 4096)


def cut_short(data):
    return data[: len(data) // 2]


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
    with closing(sqlite3.connect(roost.home.database)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'items_by_position'")
    with roost.home.database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    roost.expects_faults = True
    roost.start()
    assert "`roost shutdown`, then `roost`" in roost.refused("log", ended)
    roost.cli("shutdown")
    roost.start()
    roost.ask(session, "say after")
    assert roost.texts(session, "assistant") == ["before", "after"]
    assert list(roost.home.path.glob("roost.db.damaged-*"))


@pytest.mark.slow
def test_agents_run_through_an_upgrade_that_deletes_the_old_package(stopped_roost):
    roost = stopped_roost
    old, new = (roost.folder / name / "roost" for name in ("old", "new"))
    for copy in (old, new):
        shutil.copytree(Path(package.__file__).parent, copy, ignore=shutil.ignore_patterns("static"))
    with (new / "store/database.py").open("a") as file:
        file.write('MIGRATIONS.append("CREATE TABLE added_later (a);")\n')
    agents_env = dict(roost.env)
    roost.env["PYTHONPATH"] = str(old.parent)
    roost.start()
    claude, demo = (roost.new(name, env=agents_env) for name in ("claude", "demo"))
    roost.client.send(claude, "@@sh touch first ;; @@sh mkdir second ;; @@say Both.")
    roost.client.send(claude, "@@say Queued.")
    pids, approval = [roost.client.session(s).pid for s in (claude, demo)], roost.approval(claude)

    roost.cli("shutdown")
    shutil.rmtree(old)
    roost.env["PYTHONPATH"] = str(new.parent)
    roost.start()

    assert roost.answer(claude, "allow").id == approval.id
    assert roost.answer(claude, "allow").text == "mkdir second"
    assert [roost.rest(claude).pid, roost.ask(demo, "say Here.").pid] == pids
    assert roost.texts(claude, "assistant") == ["Both.", "Queued."]
    assert "error" not in roost.client.screen(claude).lower()
