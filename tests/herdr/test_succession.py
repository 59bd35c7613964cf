"""Several reporters in one pane: `seq`, taking over and release."""

import fcntl
import random
import subprocess
import sys
import time

import pytest

from roost.herdr import claim

STATE, RELEASE = "pane.report_agent", "pane.release_agent"


@pytest.fixture
def in_process(herdr, tmp_path):
    def run(body, clock=None):
        program = [
            "import os, sys, time",
            f"time.time_ns = lambda: {clock}" if clock else "",
            "from roost.herdr import Reporter",
            "r = Reporter('roost', source='roost', state_dir=sys.argv[1], timeout=60)",
            body,
        ]
        command = [sys.executable, "-c", "\n".join(program), tmp_path / "marks"]
        subprocess.run(command, env=herdr.env(), check=True)

    return run


def assert_rising(herdr):
    seqs = [request["params"]["seq"] for request in herdr.log]
    assert len(seqs) > 1
    assert seqs == sorted(set(seqs))


def test_a_successor_silences_the_old_reporter_and_wipes_its_texts(herdr, start):
    old = start()
    old.describe(name="Old", title="Old task")
    old.report("blocked", "Old question")
    assert old.flush(60)
    new = start()
    new.working()
    assert new.flush(60)
    sent = len(herdr.log)
    old.idle()
    assert not old.flush(60)
    assert not old.active
    old.close()
    assert len(herdr.log) == sent
    herdr.wait_for_pane(agent_status="working", display_agent=None, title=None, state_labels=None)


def test_a_predecessors_late_report_does_not_take_a_released_pane(herdr, start, hold):
    arrived, let_go = hold(STATE)
    old = start()
    old.working()
    assert arrived.wait(60)
    with start() as new:
        new.idle()
    let_go.set()
    old.close()
    assert herdr.pane()["agent"] is None


def test_other_panes_and_sources_are_no_successors(herdr, start):
    reporter = start()
    start(env=herdr.env("w1:p2"))
    start(source="other")
    reporter.working()
    assert reporter.flush(60)


def test_a_successor_in_another_process_keeps_its_pane(herdr, start, in_process):
    old = start()
    old.idle()
    assert old.flush(60)
    in_process("r.working(); r.flush(60); os._exit(0)", clock=1000)
    old.close()
    assert herdr.pane()["agent_status"] == "working"
    assert not herdr.requests(RELEASE)
    assert_rising(herdr)


def test_seq_rises_after_a_crash_with_the_clock_set_back_and_exit_releases(herdr, in_process):
    in_process("r.working(); r.flush(60); os._exit(0)", clock=time.time_ns() * 2)
    in_process("r.idle(); r.flush(60)")
    assert [params["state"] for params in herdr.requests(STATE)] == ["working", "idle"]
    assert herdr.pane()["agent"] is None
    assert_rising(herdr)


def test_a_forked_child_does_not_release_its_parents_pane(herdr, in_process):
    in_process("r.working(); r.flush(60)\nif not os.fork(): r.idle(); sys.exit()\nos.wait(); os._exit(0)")
    assert herdr.pane()["agent_status"] == "working"


def test_the_mark_is_private(start, tmp_path):
    start()
    (mark,) = (tmp_path / "marks").iterdir()
    assert (mark.stat().st_mode & 0o777, mark.parent.stat().st_mode & 0o777) == (0o600, 0o700)


@pytest.mark.parametrize("damage", [b"", b"\xff" * 99, b"1 2 3", b"9" * 20 + b" " + b"9" * 20])
def test_a_damaged_mark_is_written_anew(herdr, start, tmp_path, damage):
    reporter = start()
    (mark,) = (tmp_path / "marks").iterdir()
    mark.write_bytes(damage)
    reporter.working()
    assert reporter.flush(60)
    assert herdr.pane()["agent_status"] == "working"
    assert int(mark.read_bytes().split()[0]) == herdr.log[-1]["params"]["seq"]


def test_an_unusable_folder_still_orders_one_process(herdr, start, tmp_path, monkeypatch):
    (tmp_path / "marks").write_text("a file")
    old = start()
    old.idle()
    assert old.flush(60)
    monkeypatch.setattr(time, "time_ns", lambda: 1000)
    new = start()
    new.working()
    assert new.flush(60)
    old.close()
    assert herdr.pane()["agent_status"] == "working"


def test_a_lock_that_a_suspended_process_holds_stops_nothing(herdr, start, tmp_path, monkeypatch):
    monkeypatch.setattr(claim, "LOCK_WAIT", 0.01)
    start()
    with next((tmp_path / "marks").iterdir()).open() as mark:
        fcntl.flock(mark, fcntl.LOCK_EX)
        reporter = start()
        reporter.working()
        assert reporter.flush(60)
    assert herdr.pane()["agent_status"] == "working"


@pytest.mark.parametrize("seed", range(25))
def test_any_history_leaves_the_newest_reporters_state(herdr, start, monkeypatch, seed):
    rng = random.Random(seed)
    clock = [time.time_ns()]
    monkeypatch.setattr(time, "time_ns", lambda: clock[0])
    reporters = []

    def succeed():
        reporters.append(start())
        reporters[-1].idle()
        return "idle"

    expected = succeed()
    for step in range(40):
        action = rng.choice(["report"] * 5 + ["session", "clock", "check", "succeed", "close"])
        reporter = rng.choice([reporters[-1], rng.choice(reporters)])
        if action == "report":
            state = rng.choice(["idle", "working", "blocked"])
            reporter.report(state, f"question {step}")
            expected = state if reporter is reporters[-1] and expected else expected
        elif action == "session":
            reporter.session(id=str(step))
        elif action == "clock":
            clock[0] += rng.randint(-(10**15), 10**14)
        elif action == "succeed":
            expected = succeed()
        elif action == "close" and reporter is not reporters[-1]:
            reporter.close()
        elif action == "close" and expected:
            reporter.close()
            expected = None
            assert herdr.pane()["agent"] is None
        elif action == "check" and expected:
            assert reporters[-1].flush(60)
            assert herdr.pane()["agent_status"] == expected

    succeed()
    assert reporters[-1].flush(60)
    for reporter in rng.sample(reporters, len(reporters)):
        reporter.close()
    assert herdr.pane()["agent"] is None
    assert not herdr.refused
    by_seq = sorted(herdr.log, key=lambda request: request["params"]["seq"])
    assert len({request["params"]["seq"] for request in by_seq}) == len(by_seq)
    assert by_seq[-1]["method"] == RELEASE
    # However late any of it is delivered again, the pane stays released.
    pane = herdr.panes["w1:p1"]
    for params in herdr.requests(STATE):
        pane.report(params)
    assert pane.holder is None
