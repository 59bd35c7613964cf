"""When a turn is continued, a timed message goes, and the machine stays awake: all without a daemon."""

import asyncio
import time
from datetime import datetime

import pytest

from roost.cli.times import coming
from roost.model import continuing, transitions
from roost.model.attention import attention
from roost.model.errors import Invalid
from roost.model.message import Message
from roost.model.outbox import checked_time, needs_pause, next_step
from roost.model.session import BackgroundTask, Continuation, Failure, Hold, Session
from roost.model.workspace import Marks, Settings
from roost.sessions.awake import awake_from
from roost.system import tasks

NOW = 1_800_000_000.0


def session(**fields):
    usual = {"state": "idle", "native_id": "n", "capabilities": ["send", "resume"]}
    return Session("s", "demo", "here", "/", **usual | fields)


def failed(kind, resets_at=None, **fields):
    transitions.finish_turn(now := session(**fields), Failure("No", kind, resets_at=resets_at), NOW)
    return now


def ended(reason, code=None, **fields):
    transitions.end(now := session(**fields), reason, code, NOW)
    return now


@pytest.mark.parametrize(
    ("reason", "code", "is_unfinished"),
    [("lost", None, True), ("exited", -9, True), ("exited", 0, False), ("stopped", -15, False)],
)
def test_a_turn_is_unfinished_unless_the_user_ended_it(reason, code, is_unfinished):
    assert ended(reason, code, state="working", turn_started_at=1).unfinished == is_unfinished
    assert ended(reason, code, unfinished=True).unfinished == is_unfinished
    assert not ended(reason, code).unfinished
    assert not ended(reason, code, turn_started_at=1, native_id=None).unfinished, "a shell would run the text"


def test_a_try_waits_for_the_reset_or_backs_off_and_tries_run_out():
    def wait(now):
        return (at := continuing.next_try(now, NOW)) and at - NOW

    assert wait(failed("usage_limit", NOW + 7200)) == 7205
    assert wait(failed("usage_limit", NOW - 1, tries=1)) == 40
    assert wait(failed("usage_limit")) == 1800
    assert [wait(failed("server", tries=tries)) for tries in (0, 1, 2, 11, 12)] == [20, 40, 80, 1800, None]
    assert wait(ended("lost", turn_started_at=1)) == wait(ended("lost", queue_length=1)) == 10
    assert wait(ended("lost")) is wait(ended("lost", queue_length=1, paused="Paused")) is None
    assert wait(failed("other")) is wait(failed("login")) is None
    transitions.end(signed_out := failed("login"), "lost", None, NOW)
    assert wait(signed_out) is None


def test_an_agent_that_goes_on_by_itself_is_not_asked_to_and_its_queue_follows():
    now = failed("usage_limit", NOW, paused="Paused after an error", continuation=Continuation(NOW))
    transitions.enter(now, "working", "api", None, NOW)
    assert (now.unfinished, now.continuation, now.paused) == (False, None, None)


@pytest.mark.parametrize("read_at", [0, NOW + 1])
def test_one_cause_is_one_entry_which_stays_while_the_queue_waits(read_at):
    def reasons(now):
        return [entry.reason for entry in attention(now, Marks("s", read_at=read_at), Settings(), NOW)]

    stalled = {"paused": "Paused after an error", "hold": Hold("Paused after an error", True)}
    assert reasons(failed("other", **stalled)) == reasons(failed("login", state="blocked")) == ["error"]
    assert reasons(ended("lost", failure=Failure("No", at=NOW), **stalled)) == ["interrupted"]
    assert reasons(failed("server", continuation=Continuation(NOW + 20))) == []


def test_a_timed_message_holds_up_no_other_and_only_an_error_holds_it():
    timed, plain = Message("t", "s", "later", at=NOW + 1), Message("p", "s", "now", position=1)
    assert next_step(session(), [timed], turn_expected=False, now=NOW) is None
    assert next_step(session(), [timed, plain], turn_expected=False, now=NOW) == plain
    assert next_step(session(), [timed, plain], turn_expected=False, now=NOW + 1) == timed
    sooner = Message("e", "s", "written later", position=2, at=NOW)
    assert next_step(session(), [timed, sooner], turn_expected=False, now=NOW + 1) == sooner
    assert not needs_pause(session(), [timed], NOW) and needs_pause(failed("other"), [timed], NOW)
    for far in (NOW * 1000, float("nan")):
        with pytest.raises(Invalid, match="a year"):
            checked_time(far, NOW)


@pytest.fixture
def berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("15s", "2027-03-27T22:00:15+01:00"),
        (" 90m", "2027-03-27T23:30+01:00"),
        ("1h 30M", "2027-03-27T23:30+01:00"),
        ("23:15", "2027-03-27T23:15+01:00"),
        ("22:00", "2027-03-28T22:00+02:00"),  # the clocks go forward in this night
        ("3:00", "2027-03-28T03:00+02:00"),
        ("2027-04-01 03:00", "2027-04-01T03:00+02:00"),
        ("2027-04-01T03:00:00Z", "2027-04-01T03:00Z"),
    ],
)
def test_a_time_is_read_by_the_local_clock(berlin, text, wanted):
    now = datetime.fromisoformat("2027-03-27T22:00+01:00").timestamp()
    assert coming(text, now) == datetime.fromisoformat(wanted).timestamp()


@pytest.mark.parametrize("text", ["", "90", "24:00", "3:60", "soon", "-5m", "2027-02-30 03:00", "2027-04-01"])
def test_a_time_that_cannot_be_read_is_refused(text):
    with pytest.raises(Invalid, match="is not a time"):
        coming(text, NOW)


def test_a_date_that_has_passed_is_refused():
    with pytest.raises(Invalid, match="has passed"):
        coming("2020-01-01 03:00", NOW)


async def test_an_alarm_rings_when_the_machine_wakes_after_its_time(monkeypatch):
    monkeypatch.setattr(tasks, "_ALARM_SECONDS", 0.01)
    tasks.Alarm((rung := asyncio.Event()).set).set(at := time.time() + 3600)
    await asyncio.sleep(0.05)
    assert not rung.is_set()
    monkeypatch.setattr(time, "time", lambda: at + 1)
    await rung.wait()


def test_the_machine_is_needed_for_work_and_for_a_day_before_something_is_due():
    assert awake_from(session(state="working")) == 0
    assert awake_from(session(background=[BackgroundTask("1", "Explore", kind="subagent")])) == 0
    assert awake_from(session(background=[BackgroundTask("1", "npm run dev")])) is None
    assert (
        awake_from(session(due_at=NOW)) == awake_from(session(continuation=Continuation(NOW))) == NOW - 86400
    )
    assert awake_from(session(state="blocked")) is awake_from(session(due_at=NOW, paused="Paused")) is None
