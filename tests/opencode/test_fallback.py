"""An OpenCode that breaks a channel leaves its terminal, a reason, and no wrong state."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def start(shared_roost):
    (folder := shared_roost.folder / "bin").mkdir()
    script = Path(__file__).with_name("newer_opencode.js").read_text()
    (folder / "opencode").write_text(f"#!/usr/bin/env node\n{script}")
    (folder / "opencode").chmod(0o755)
    env = shared_roost.env | {"PATH": f"{folder}:{shared_roost.env['PATH']}"}
    return lambda change, **fields: shared_roost.new("opencode", change, env=env, **fields)


def assert_terminal_only(roost, session, reason):
    now = roost.wait(session, lambda now: now.limitation and now.state != "starting")
    assert reason in now.limitation and now.state == "unknown"
    assert "terminal" in now.capabilities and not {"send", "approve", "interrupt"} & {*now.capabilities}


@pytest.mark.parametrize(("change", "reason"), [("--pure", "--pure"), ("drops-slots", "does not understand")])
def test_a_plugin_that_cannot_start(shared_roost, start, change, reason):
    assert_terminal_only(shared_roost, start(change, ready=None), reason)


@pytest.mark.parametrize(("change", "reason"), [("new-status", "pondering"), ("renames-events", "disagree")])
def test_a_turn_that_the_events_do_not_tell(shared_roost, start, change, reason):
    shared_roost.type(session := start(change), "\r")
    assert_terminal_only(shared_roost, session, reason)


def test_nothing_is_sent_where_the_selected_agent_is_unknown(shared_roost, start):
    now = shared_roost.client.session(session := start("hides-selection"))
    assert "plan mode" in now.limitation
    assert "approve" in now.capabilities and not {"send", "modes"} & {*now.capabilities}
    shared_roost.type(session, "\r")
    shared_roost.wait(session, "working")
