"""Queued messages reach any program that tells its state, and never at a bad moment."""

import json
import sys
from pathlib import Path

import pytest

from roost.providers.shell.draft import Draft

PROGRAM = [sys.executable, str(Path(__file__).with_name("reporting_program.py"))]


class Program:
    def __init__(self, roost, folder, *args, ready="idle"):
        self.roost, self.folder = roost, folder
        self.id = roost.new("shell", *args, cwd=str(folder), ready=ready)

    @property
    def received(self):
        file = self.folder / "received"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def send(self, text):
        return self.roost.client.send(self.id, text)

    def held(self, reason):
        return self.roost.wait(self.id, lambda now: now.hold and reason in now.hold.text)

    def drained(self):
        self.roost.wait(self.id, lambda now: now.state == "idle" and not now.queue_length)

    def stuck(self, status):
        queue = self.roost.client.queue
        return self.roost.until(self.id, lambda: [m for m in queue(self.id) if m.status == status])[0]


@pytest.fixture
def start(shared_roost, tmp_path):
    return lambda *args, **options: Program(shared_roost, tmp_path, *args, **options)


@pytest.mark.parametrize("how", ["osc", "herdr"])
def test_a_program_that_reports_takes_one_message_a_turn_and_none_in_a_dialog(start, how):
    program = start(*PROGRAM, how)
    for text in ("ask", "둘째", "third\n"):
        program.send(text)
    program.held("waiting for an answer")
    assert program.received == ["ask"]
    program.roost.type(program.id, "y\r")
    program.drained()
    assert program.received == ["ask", "y", "둘째", "third"]
    assert program.roost.texts(program.id, "user") == ["ask", "둘째", "third\n"]


def test_a_message_to_a_program_in_an_unknown_state_waits_and_says_why(start):
    program = start(*PROGRAM, "screen", ready="unknown")
    program.send("hello")
    assert program.held("state is unknown").hold.stalled
    assert "hello" not in program.roost.client.screen(program.id)


def test_a_draft_is_never_typed_over_even_after_a_daemon_crash(roost):
    program = Program(roost, roost.work, *PROGRAM, "osc")
    roost.type(program.id, "half a thou")
    program.send("queued")
    program.held("unsent text")
    roost.kill()
    roost.start()
    program.held("unsent text")
    roost.type(program.id, "ght\r")
    program.drained()
    assert program.received == ["half a thought", "queued"]


def test_several_lines_need_bracketed_paste(start):
    plain = start(*PROGRAM, "osc")
    plain.send("one\ntwo")
    assert "no bracketed paste" in plain.stuck("failed").problem
    assert "one" not in plain.roost.client.screen(plain.id)
    pasting = start(*PROGRAM, "osc", "paste")
    pasting.roost.ask(pasting.id, "one\r\ntwo\x1b[201~\x03")
    assert pasting.received == ["one\ntwo"]


def test_enter_is_withheld_from_a_dialog_that_opens_after_the_text(start):
    program = start(*PROGRAM, "osc", "trap")
    program.send("yes")
    assert "may be in the terminal" in program.stuck("unconfirmed").problem
    assert program.received == []


def test_a_message_that_starts_no_turn_is_unconfirmed_and_not_repeated(start):
    program = start(*PROGRAM, "osc")
    program.send("ignore")
    program.stuck("unconfirmed")
    assert program.received == ["ignore"] and not program.roost.items(program.id)


@pytest.mark.parametrize("keys", ["crash\r", "\x1a"])
def test_a_message_never_runs_in_the_shell_that_a_crashed_or_suspended_agent_leaves(start, keys):
    program = start("bash", "--norc", ready="unknown")
    program.roost.type(program.id, f"{' '.join(PROGRAM)} osc\r")
    program.roost.wait(program.id, "idle")
    program.roost.type(program.id, keys)
    program.roost.wait(program.id, "unknown")
    program.send("touch ran")
    program.held("state is unknown")
    assert not (program.folder / "ran").exists()


@pytest.mark.parametrize(
    ("keys", "exists"),
    [
        ("a", True),
        ("한\x7f", False),
        ("ab\x7f", True),
        ("abc\r", False),
        ("abc\rd", True),
        ("abc\x03", False),
        ("abc\x15", False),
        ("abc\x1b[D\x15", True),
        ("\x1b[A", True),
        ("\x1b", False),
        ("abc\\\r", True),
        ("abc\x1b\r", True),
        ("abc\x1b[13;2u", True),
        ("abc\x1b[13u", False),
        ("\x1b[200~a\r\x1b[201~", True),
        ("\x1b[200~a\r\x1b[201~\r", False),
        ("\x1b[<64;3;4M", False),
    ],
)
def test_keys_that_may_leave_text_are_a_draft(keys, exists):
    draft = Draft()
    draft.take(keys.encode())
    assert draft.exists == exists
