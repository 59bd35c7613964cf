"""The command line, as scripts and people use it."""

import json
import os
import socket
import subprocess
import sys

import pytest

from roost.model import limits
from tests.rig.roost import Roost


@pytest.fixture
def roost(shared_roost):
    return shared_roost


def test_roost_starts_a_daemon_once_and_shutdown_leaves_agents_running(tmp_path):
    with Roost(tmp_path / ("긴 이름 " + "x" * 110)) as roost:
        roost.env["ROOST_PORT"] = "0"
        assert json.loads(roost.cli("status", "--json")) == {"running": False, "pid": None, "url": None}
        assert not roost.home.path.exists()
        link = roost.cli()
        status = json.loads(roost.cli("status", "--json"))
        assert status["running"] and link == f"{status['url']}/?token={roost.cli('token')}" == roost.cli()
        assert "already running" in roost.refused("serve")
        session = roost.cli("new", "demo")
        pid = roost.wait(session, "idle").pid
        roost.cli("shutdown")
        assert roost.cli("status") == "Not running"
        assert roost.cli("send", session, "say Still here.", "--wait") == "Still here."
        assert roost.client.session(session).pid == pid


def test_a_script_drives_a_session_by_its_name(roost):
    session = roost.cli("new", "demo", "--name", "fix/my task", "--prompt", "approve touch a")
    roost.cli("wait", "fix/my task", "--state", "blocked", "--timeout", "60")
    shown = json.loads(roost.cli("show", session[:8], "--json"))
    assert (shown["id"], shown["name"], shown["kind"], shown["provider"]) == (
        session,
        "fix/my task",
        "cli",
        "demo",
    )
    assert {"machine", "cwd", "label", "end_reason", "capabilities", "native_id", "pid"} <= shown.keys()
    assert "touch a" in roost.cli("show", session) and "fix/my task" in roost.cli("ls")
    assert {"session": session, "reason": "approval"}.items() <= json.loads(roost.cli("inbox", "--json"))[
        0
    ].items()
    kept, dropped = (roost.cli("send", session, text) for text in ("say kept", "say dropped"))
    queue = json.loads(roost.cli("queue", session, "--cancel", dropped, "--json"))
    assert [(m["id"], m["text"], m["status"]) for m in queue] == [(kept, "say kept", "queued")]
    roost.cli("approve", session, "--approval", shown["approvals"][0]["id"])
    roost.cli("wait", session, "--state", "idle")
    items = [json.loads(line) for line in roost.cli("log", session, "--json").splitlines()]
    assert [item["text"] for item in items if item["kind"] == "user"] == ["approve touch a", "say kept"]
    assert [item["tool"]["name"] for item in items if item["kind"] == "tool"] == ["Bash"]
    assert items[-1]["text"] == "kept" and "kept" in roost.cli("screen", session)
    assert "not open" in roost.refused("deny", session, "--approval", shown["approvals"][0]["id"])
    roost.cli("stop", session)
    assert "ended" in roost.refused("wait", session, "--state", "idle")
    assert session not in roost.cli("ls") and session in roost.cli("ls", "--all", "--json")
    roost.cli("resume", session)
    assert roost.cli("send", session, "say again", "--wait") == "again"


@pytest.mark.parametrize("saved", ["say 한글\n둘\n", "\ufeffsay 한글\r\n둘\r\n", "say 한글\n둘"])
def test_standard_input_reads_the_same_however_it_was_saved(roost, saved):
    assert roost.cli("send", roost.new("demo"), "-", "--wait", input=saved) == "한글\n둘"


def test_an_agents_escape_sequences_never_reach_the_terminal(roost):
    session = roost.new("demo")
    roost.ask(session, "say \x1b]0;title\x07\x1b[2J\x9b31m red")
    for command in (["log", session], ["log", session, "--json"], ["show", session], ["ls"], ["inbox"]):
        assert not set(roost.cli(*command)) & set("\x1b\x07\x9b")


def test_bad_input_gets_one_line_and_changes_nothing(roost):
    session = roost.new("demo")
    before = [listed.id for listed in roost.client.sessions(history=True)]
    cases = [
        (["new", "nosuch"], "no agent named"),
        (["new", "demo", "--cwd", "/no/such/folder"], "/no/such/folder"),
        (["new", "demo", "--prompt", " "], "empty"),
        (["new", "shell", "--", "no-such-program"], "no-such-program"),
        (["show", "zzzz"], "roost ls"),
        (["show", ""], "roost ls"),
        (["send", session, " \n"], "empty"),
        (["approve", session], "No approval is open"),
        (["queue", session, "--cancel", "nosuch"], "no message"),
        (["wait", session, "--state", "happy"], "invalid choice"),
        (["wait", session, "--state", "blocked", "--timeout", "0.1"], "Timed out"),
        (["set", session, "--model", "nosuch"], "It offers"),
        (["delete", session], "Stop it"),
        (["frobnicate"], "no command"),
    ]
    for command, cause in cases:
        assert cause in roost.refused(*command), command
    assert "npm install" in roost.refused("new", "claude", env={"PATH": "/nowhere"})
    assert "KiB" in roost.refused("send", session, "-", input="x" * (limits.MESSAGE_BYTES + 1))
    assert [listed.id for listed in roost.client.sessions(history=True)] == before
    assert not roost.client.queue(session) and not roost.items(session, "user")


def test_a_busy_port_is_named(stopped_roost):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"port {port}" in stopped_roost.refused("serve", "--port", port)


def test_a_program_that_fails_at_once_shows_why(roost):
    ended = roost.client.session(roost.new("shell", "sh", "-c", "echo no node here; exit 3", ready="ended"))
    assert (ended.end_reason, ended.exit_code, ended.archived) == ("exited", 3, False)
    assert "no node here" in ended.failure.text


def test_listing_loads_none_of_the_daemon(roost):
    command = [sys.executable, "-X", "importtime", "-m", "roost", "ls"]
    done = subprocess.run(command, env=roost.env, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "roost.client" in loaded
    assert not loaded & {"asyncio", "fastapi", "rich", "sqlite3", "websockets", "roost.providers"}


def test_a_closed_pipe_is_no_error(roost):
    session = roost.new("demo")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*roost.command, "show", session], env=roost.env, stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")
