import asyncio
import os
import socket
import subprocess
import sys
import threading

import pytest

from roost.herdr import AsyncReporter, Reporter, sender
from tests.rig.herdr_server import HerdrServer

STATE, RELEASE = "pane.report_agent", "pane.release_agent"


def states(herdr):
    return [params["state"] for params in herdr.requests(STATE)]


def shown(reporter, herdr):
    assert reporter.flush(60)
    assert not herdr.refused
    pane = herdr.pane()
    return pane["agent_status"], pane["message"], pane["state_labels"]


@pytest.mark.parametrize(
    "change", [{"HERDR_ENV": "0"}, {"HERDR_ENV": None}, {"HERDR_SOCKET_PATH": ""}, {"HERDR_PANE_ID": None}]
)
def test_does_nothing_without_all_three_variables(herdr, start, tmp_path, change):
    reporter = start(env={key: value for key, value in (herdr.env() | change).items() if value is not None})
    reporter.working()
    with reporter.blocked("Allow?"):
        assert not reporter.active
        assert not reporter.flush()
    reporter.close()
    assert not herdr.log
    assert not (tmp_path / "marks").exists()


def test_the_pane_follows_a_turn_and_is_released_last(herdr, start):
    with start() as reporter:
        reporter.describe(name="Some Agent", title="Fix the build")
        reporter.working()
        assert shown(reporter, herdr) == ("working", None, None)
        herdr.wait_for_pane(agent="roost", display_agent="Some Agent", title="Fix the build")
        reporter.report("blocked", "Allow bash?")
        assert shown(reporter, herdr) == ("blocked", "Allow bash?", {"blocked": "Allow bash?"})
        reporter.report("blocked")
        assert shown(reporter, herdr) == ("blocked", None, None)
        reporter.idle()
        assert shown(reporter, herdr) == ("idle", None, None)
    reporter.working()
    reporter.close()
    assert [herdr.pane()[key] for key in ("agent", "display_agent", "title")] == [None] * 3
    assert herdr.log[-1]["method"] == RELEASE
    assert len(herdr.requests(RELEASE)) == 1


def test_scopes_nest_and_end_in_the_latest_state(herdr, start):
    reporter = start()
    reporter.working()
    with pytest.raises(KeyError), reporter.blocked("outer"):
        with reporter.blocked("inner"), reporter.blocked():
            reporter.idle()
            assert shown(reporter, herdr)[:2] == ("blocked", "inner")
        assert shown(reporter, herdr)[:2] == ("blocked", "outer")
        raise KeyError
    assert shown(reporter, herdr) == ("idle", None, None)


def test_scopes_may_close_out_of_order_and_invent_no_state(herdr, start):
    reporter = start()
    first, second = reporter.blocked("first"), reporter.blocked("second")
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert shown(reporter, herdr)[:2] == ("blocked", "second")
    second.__exit__(None, None, None)
    assert shown(reporter, herdr) == ("unknown", None, None)


@pytest.mark.parametrize(
    ("label", "label_shown"),
    [("Run\n  this?", "Run this?"), ("허용 \udc80", "허용 ?"), ("x" * 2**21, "x" * 80), (" \x1b ", None)],
    ids=["lines", "surrogate", "huge", "blank"],
)
def test_no_label_costs_the_state(herdr, start, label, label_shown):
    reporter = start()
    with reporter.blocked(label):
        status, _, labels = shown(reporter, herdr)
    assert (status, labels) == ("blocked", label_shown and {"blocked": label_shown})


def test_identity_is_sent_first_although_herdr_discards_it(herdr, start):
    reporter = start()
    reporter.session(id="abc", path="chat.jsonl", start="resume")
    reporter.idle()
    assert shown(reporter, herdr)[0] == "idle"
    identity = {"agent_session_id": "abc", "agent_session_path": os.path.abspath("chat.jsonl")}
    assert herdr.log[0]["method"] == "pane.report_agent_session"
    assert herdr.log[0]["params"].items() >= (identity | {"session_start_source": "resume"}).items()
    assert herdr.requests(STATE)[0].items() >= identity.items()
    assert herdr.pane()["agent_session"] is None
    reporter.session(id="next", start="new")
    assert reporter.flush(60)
    assert herdr.requests(STATE)[-1]["agent_session_id"] == "next"
    assert "agent_session_path" not in herdr.requests(STATE)[-1]


def test_a_reserved_source_is_answered_ok_and_ignored(herdr, options):
    with Reporter("claude", **options | {"source": "herdr:claude"}) as reporter:
        reporter.session(id="abc")
        reporter.working()
        assert shown(reporter, herdr)[0] == "unknown"
        assert herdr.pane()["agent_session"]["value"] == "abc"


def test_repeats_are_dropped(herdr, start):
    reporter = start()
    for _ in range(3):
        reporter.working()
        assert reporter.flush(60)
    assert [request["method"] for request in herdr.log] == [STATE, "pane.report_metadata"]


def test_one_report_is_in_flight_and_the_newest_wins(herdr, start, hold):
    arrived, let_go = hold(STATE)
    reporter = start()
    reporter.working()
    assert arrived.wait(60)
    reporter.report("blocked", "gone before it was sent")
    reporter.idle()
    assert not reporter.flush(0.05)
    assert len(herdr.log) == 1
    let_go.set()
    assert shown(reporter, herdr) == ("idle", None, None)
    assert states(herdr) == ["working", "idle"]


async def test_closing_drops_what_waits_and_releases_after_the_report_in_flight(herdr, options, hold):
    arrived, let_go = hold(STATE)
    reporter = AsyncReporter("roost", **options)
    reporter.working()
    assert arrived.wait(60)
    reporter.idle()
    closing = asyncio.create_task(reporter.close())
    await asyncio.sleep(0)  # the loop runs on while it waits
    assert not closing.done()
    assert not reporter.active
    let_go.set()
    await closing
    assert [request["method"] for request in herdr.log] == [STATE, RELEASE]
    assert herdr.pane()["agent"] is None


async def test_a_cancelled_task_releases_the_pane(herdr, options):
    asked = asyncio.Event()

    async def agent():
        async with AsyncReporter("roost", **options) as reporter:
            with reporter.blocked("Allow?"):
                assert await reporter.flush(60)
                asked.set()
                await asyncio.Event().wait()

    task = asyncio.create_task(agent())
    await asked.wait()
    assert herdr.pane()["agent_status"] == "blocked"
    task.cancel()
    await asyncio.wait([task])
    assert herdr.pane()["agent"] is None


def test_a_first_report_that_is_applied_after_the_release_does_not_take_the_pane(herdr, start):
    swallowed = []

    def intercept(request):
        if request["params"].get("state") == "working":
            swallowed.append(request["params"])
            return b""
        return None

    herdr.intercept = intercept
    reporter = start()
    reporter.working()
    herdr.wait_for(lambda: herdr.log)
    reporter.close()
    herdr.panes["w1:p1"].report(swallowed[0])
    assert herdr.pane()["agent"] is None


@pytest.mark.parametrize(
    "reply",
    [
        b"",
        b"\xff\n",
        b"[]\n",
        b"[" * 60000 + b"\n",
        b"x" * 200000,
        b'{"error":{"code":"server_unavailable"}}\n',
    ],
    ids=["closed", "binary", "array", "deep", "endless", "unavailable"],
)
def test_a_garbled_reply_is_followed_by_another_try(herdr, start, reply):
    herdr.intercept = lambda request: reply if len(herdr.log) == 1 else None
    reporter = start()
    reporter.working()
    assert shown(reporter, herdr)[0] == "working"


def test_a_refusal_is_not_retried(herdr, start):
    reporter = start(env=herdr.env("w9:p9"))
    reporter.working()
    assert reporter.flush(60)
    assert states(herdr) == ["working"]


def test_a_missing_server_is_given_up_on_until_the_next_call(herdr, start, monkeypatch):
    monkeypatch.setattr(sender, "RETRY_DELAYS", (0, 0))
    path = herdr.socket_path.with_name("later.sock")
    reporter = start(env=herdr.env() | {"HERDR_SOCKET_PATH": str(path)})
    reporter.working()
    assert not reporter.flush(600)
    with HerdrServer(path) as later:
        reporter.working()
        assert shown(reporter, later)[0] == "working"


@pytest.mark.parametrize("name", ["mute.sock", "x" * 200], ids=["mute", "path too long"])
def test_a_socket_that_never_answers_holds_nothing_up(herdr, start, name):
    with socket.socket(socket.AF_UNIX) as mute:
        mute.bind(str(herdr.socket_path.with_name("mute.sock")))
        mute.listen(0)
        path = str(herdr.socket_path.with_name(name))
        before = set(threading.enumerate())
        with start(env=herdr.env() | {"HERDR_SOCKET_PATH": path}, timeout=0.02) as reporter:
            (thread,) = set(threading.enumerate()) - before
            reporter.working()
            assert not reporter.flush(0.1)
        thread.join(60)
        assert not thread.is_alive()


def test_mistakes_in_the_arguments_show_outside_herdr_too():
    with pytest.raises(ValueError, match="blank"):
        Reporter(" ", env={})
    with pytest.raises(ValueError, match="1 to 80"):
        Reporter("x", source="no spaces", env={})
    with pytest.raises(ValueError, match="not one of"):
        Reporter("x", env={}).report("done")


def test_importing_and_reporting_load_nothing_heavy(herdr, tmp_path):
    program = """if True:
        import sys
        before = set(sys.modules)
        from roost.herdr import AsyncReporter, Reporter
        print(*set(sys.modules) - before)
        with Reporter("My Agent") as reporter:
            reporter.working()
            assert reporter.flush(60)
        import roost.herdr.receiver
        assert "asyncio" not in sys.modules
        import roost.herdr.client
        print(*set(sys.modules) - before)
    """
    env = herdr.env() | {"HOME": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", program], env=env, text=True)
    at_import, in_the_end = (set(line.split()) for line in output.splitlines())
    assert not at_import & {"asyncio", "dataclasses", "hashlib", "logging", "ssl", "subprocess"}
    foreign = {name for name in in_the_end if name.split(".")[0] not in sys.stdlib_module_names}
    assert {name for name in foreign if not name.startswith("roost.herdr")} == {"roost"}
    assert herdr.requests(STATE)[0]["source"] == "custom:My-Agent"
    assert len(list((tmp_path / ".local/state/herdr-reporter").iterdir())) == 1
