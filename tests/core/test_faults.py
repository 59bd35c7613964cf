"""A full disk and an upgrade cost no agent its work."""

import shutil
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
