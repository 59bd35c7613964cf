"""A Gemini CLI that has changed a channel, played by a few lines of shell."""

import pytest

from tests.gemini.home import change_settings

TITLE = r"title() { printf '\033]0;%s\007' " + '"$1"; }'
BOX = r"box() { printf '\033[2J\033[H >   Type your message\n footer\n'; }"


@pytest.fixture
def start(shared_roost, tmp_path):
    def start(script):
        (tmp_path / "gemini").write_text(f"#!/bin/sh\n{TITLE}\n{BOX}\n{script}\n")
        (tmp_path / "gemini").chmod(0o700)
        return shared_roost.new(
            "gemini", ready=None, env=shared_roost.env | {"PATH": f"{tmp_path}:/usr/bin:/bin"}
        )

    return start


def assert_terminal_only(roost, session, reason):
    now = roost.wait(session, lambda now: reason in (now.limitation or ""))
    assert sorted(now.capabilities) == ["fork", "fork_at", "resume", "screen", "stop", "terminal"]
    assert not now.completed_at
    return now


def test_a_new_title_makes_the_state_unknown_until_a_known_one_returns(shared_roost, start):
    session = start("title '✦  Working…'; box; read a; title '★  Done'; read a; title '✦  Working…'; read a")
    shared_roost.wait(session, "working")
    shared_roost.type(session, "\r")
    assert assert_terminal_only(shared_roost, session, "window title").state == "unknown"
    shared_roost.type(session, "\r")
    now = shared_roost.wait(session, "working")
    assert not now.limitation and "send" in now.capabilities


def test_ready_is_not_believed_without_the_input_box(shared_roost, start):
    session = start("title '✦  Working…'; read a; title '◇  Ready'; echo 'A new kind of dialog'; read a")
    shared_roost.wait(session, "working")
    shared_roost.type(session, "\r")
    assert assert_terminal_only(shared_roost, session, "input box").state == "unknown"


def test_a_turn_that_leaves_no_transcript_ends_the_chat_but_not_the_state(shared_roost, start):
    session = start("title '✦  Working…'; read a; title '◇  Ready'; box; read a")
    shared_roost.wait(session, "working")
    shared_roost.type(session, "\r")
    assert assert_terminal_only(shared_roost, session, "transcript").state == "idle"


def test_a_reworded_dialog_is_blocked_but_has_no_card(shared_roost, start):
    session = start(
        r"title '✋  Action Required'; printf '╭──╮\n│ ? Shell │\n│ ● 1. Go on │\n╰──╯\n'; read a"
    )
    assert not shared_roost.wait(session, "blocked").approvals


def test_doctor_names_the_setting_that_hides_the_state(shared_roost):
    change_settings(shared_roost, ui={"dynamicWindowTitle": False})
    said = shared_roost.cli("doctor", env={"PATH": "/nowhere"})
    assert "`ui.dynamicWindowTitle` keeps the state out" in said and "Remove that setting from" in said
