import json
import shutil
import signal
import sqlite3
from contextlib import closing, suppress

import psutil
import pytest

from roost.model.continuing import PROMPT
from tests.rig.waiting import has_ended, until


def runtimes(roost, *options):
    return {runtime["session"]: runtime for runtime in json.loads(roost.cli("runtimes", "--json", *options))}


def lose_row(roost, session):
    with closing(sqlite3.connect(roost.home.database)) as db, db:
        db.execute("DELETE FROM sessions WHERE id = ?", [session])


def remove_database(roost):
    for file in roost.home.path.glob("roost.db*"):
        file.unlink()


def lose_database(roost, session):
    remove_database(roost)
    shutil.rmtree(roost.home.path / "roost.backup")


def damage_database(roost, session):
    remove_database(roost)
    roost.home.database.write_bytes(b"not a database" * 100)


def test_a_runtime_is_listed_with_its_processes_until_it_is_stopped(roost):
    session = roost.new("shell", "sleep", "600", ready="unknown", name="잠자기")
    listed = runtimes(roost, "--prune")[session]
    assert (listed["state"], listed["name"], listed["provider"]) == ("attached", "잠자기", "shell")
    assert psutil.Process(listed["pid"]).ppid() == listed["holder_pid"]
    assert listed["memory"] > listed["holder_memory"] > 1e6
    assert f"{session}  attached  shell" in roost.cli("runtimes")
    assert runtimes(roost, "--recover", "잠자기")[session]["pid"] == listed["pid"]
    assert "No runtime matches '..'" in roost.refused("runtimes", "--stop", "..")

    assert runtimes(roost, "--stop", session[:6]) == {}
    assert roost.client.session(session).end_reason == "stopped"
    until(lambda: has_ended(listed["pid"]) and has_ended(listed["holder_pid"]))


def test_a_live_runtime_comes_back_as_the_same_chat_whatever_the_database_lost(roost):
    session = roost.new("demo", name="Fix the login")
    said = []
    for lose in (lose_row, lose_database, damage_database):
        said.append(f"say before {lose.__name__}")
        before, items = roost.ask(session, said[-1]), roost.items(session)
        roost.kill()
        lose(roost, session)
        roost.start()
        after = roost.wait(session, "idle")
        assert [s.id for s in roost.client.sessions(history=True)] == [session]
        assert (after.name, after.pid, after.native_id) == (before.name, before.pid, before.native_id)
        assert [(i.id, i.text) for i in roost.items(session)] == [(i.id, i.text) for i in items]
    roost.ask(session, "say after")
    assert roost.texts(session, "user") == [*said, "say after"]


def test_an_agent_at_work_is_not_shown_as_idle_after_the_database_is_lost(roost, tmp_path):
    session = roost.new("demo", name="busy")
    roost.ask(session, "say first")
    roost.client.send(session, f"hold {tmp_path}/gate")
    roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
    roost.wait_for_screen(session, "working")
    roost.kill()
    lose_database(roost, session)
    roost.start()
    assert roost.client.session(session).state == "working"
    (tmp_path / "gate").touch()
    roost.wait(session, "idle")


def test_an_open_approval_can_be_answered_after_the_database_is_lost(roost):
    session = roost.new("demo")
    roost.client.send(session, "approve make deploy")
    asked = roost.approval(session)
    roost.kill()
    lose_database(roost, session)
    roost.start()
    assert roost.answer(session, "allow").id == asked.id
    roost.wait(session, "idle")
    assert [item.tool.status for item in roost.items(session, "tool")] == ["completed"]


def test_runtimes_that_were_lost_track_of_are_recovered_stopped_or_pruned(roost, tmp_path):
    kept, stuck, dead = (roost.new("demo", name=name) for name in ("kept", "stuck", "dead"))
    roost.ask(kept, "say remember me")
    before = runtimes(roost)
    roost.kill()
    lose_database(roost, None)
    for session in before:  # the daemon starts without them
        (roost.home.runtimes / session).rename(tmp_path / session)
    roost.start()
    for session in before:
        (tmp_path / session).rename(roost.home.runtimes / session)
    psutil.Process(before[stuck]["holder_pid"]).suspend()
    psutil.Process(before[dead]["holder_pid"]).kill()
    until(lambda: has_ended(before[dead]["holder_pid"]))
    assert {key: r["state"] for key, r in runtimes(roost).items()} == {
        kept: "detached",
        stuck: "detached",
        dead: "dead",
    }
    assert "has ended" in roost.refused("runtimes", "--recover", dead)

    assert runtimes(roost, "--prune").keys() == {kept, stuck}
    assert runtimes(roost, "--stop", stuck).keys() == {kept}
    until(lambda: has_ended(before[stuck]["pid"]))
    assert runtimes(roost, "--recover", kept[:6])[kept]["state"] == "attached"
    assert roost.ask(kept, "say again").pid == before[kept]["pid"]
    assert roost.texts(kept, "assistant") == ["remember me", "again"]
    assert [path.name for path in roost.home.runtimes.iterdir()] == [kept]


@pytest.mark.parametrize("orderly", [False, True], ids=["power cut", "shutdown that ends the holder first"])
def test_after_a_reboot_a_session_is_interrupted_and_resumes_with_its_queue(roost, tmp_path, orderly):
    session = roost.new("demo")
    roost.client.send(session, f"hold {tmp_path}/never")
    before = roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
    queued = [roost.client.send(session, f"say {word}").id for word in ("one", "two")]
    runtime = runtimes(roost)[session]
    holder, agent = psutil.Process(runtime["holder_pid"]), psutil.Process(runtime["pid"])
    if orderly:
        holder.send_signal(signal.SIGTERM)
        roost.wait(session, "ended")
    roost.kill()
    for process in (holder, agent):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    until(lambda: has_ended(holder.pid) and has_ended(agent.pid))

    roost.start()
    assert [(entry.session, entry.reason) for entry in roost.client.inbox()] == [(session, "interrupted")]
    assert [(m.id, m.status) for m in roost.client.queue(session)] == [(id, "queued") for id in queued]
    assert runtimes(roost) == {}
    roost.cli("resume", session)
    after = roost.wait(session, lambda now: now.state == "idle" and not now.queue_length and not now.sending)
    assert after.native_id == before.native_id
    assert roost.texts(session, "user") == [f"hold {tmp_path}/never", PROMPT, "say one", "say two"]
    assert "interrupted" not in [entry.reason for entry in roost.client.inbox()]


def test_a_detached_runtime_names_its_agent_though_its_session_comes_from_the_backup(roost):
    pid = roost.ask(session := roost.new("demo"), "say hello").pid
    roost.kill()
    psutil.Process(roost.holder_pid(session)).suspend()
    remove_database(roost)
    listed = runtimes(roost.start())[session]
    assert (listed["state"], listed["pid"]) == ("detached", pid)
