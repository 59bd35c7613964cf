"""A hosted program's own Herdr reports."""

import json
import socket
import sys
from contextlib import suppress
from pathlib import Path

from tests.rig.waiting import PATIENCE, until

RECORDED = Path(__file__).with_name("reports-from-pi.jsonl")
AGENT = """
from roost.herdr import Reporter
with Reporter("mine", timeout=60) as pane:
    pane.session(id="first")
    pane.working()
    with pane.blocked("Deploy?"):
        input()
    input()
    pane.idle()
    input()
input()
"""


class Program:
    """A hosted program that gives its pane away, so that the test can report in its place."""

    def __init__(self, roost, name, script="", **fields):
        self.roost, file = roost, roost.work / name
        script = f"{script or ':'}; env | grep HERDR_ > {name}.new; mv {name}.new {name}; cat"
        self.id = roost.new("shell", "sh", "-c", script, ready=None, **fields)
        until(file.exists)
        self.env = dict(line.split("=", 1) for line in file.read_text().splitlines())

    def exchange(self, line):
        with socket.socket(socket.AF_UNIX) as connection, suppress(ConnectionError):
            connection.settimeout(PATIENCE)
            connection.connect(self.env["HERDR_SOCKET_PATH"])
            connection.sendall(line)
            return connection.makefile("rb").read()
        return b""

    def call(self, method, **params):
        params = {"source": "custom:x", "agent": "x", "pane_id": self.env["HERDR_PANE_ID"]} | params
        request = {"id": "7", "method": method, "params": params}
        return json.loads(self.exchange(json.dumps(request).encode() + b"\n"))

    def report(self, state, seq, **params):
        assert self.call("pane.report_agent", state=state, seq=seq, **params) == {
            "id": "7",
            "result": {"type": "ok"},
        }


def test_each_program_gets_a_pane_of_its_own_and_never_the_outer_one(shared_roost, herdr):
    outer = shared_roost.env | herdr.env() | {"HERDR_BIN_PATH": "/outer/herdr", "HERDR_TAB_ID": "w1:t1"}
    first, second = (Program(shared_roost, name, env=outer) for name in ("first", "second"))
    assert first.env.keys() == second.env.keys() == herdr.env().keys()
    for name in ("HERDR_SOCKET_PATH", "HERDR_PANE_ID"):
        assert len({first.env[name], second.env[name], outer[name]}) == 3
    refusal = first.call("pane.report_agent", state="idle", pane_id=second.env["HERDR_PANE_ID"])
    assert refusal["error"]["code"] == "pane_not_found"


def test_an_agent_with_an_integration_needs_no_adapter(shared_roost):
    roost = shared_roost
    session = roost.new("shell", sys.executable, "-c", AGENT, ready="blocked")
    blocked = roost.wait(session, lambda now: now.native_id)
    assert (blocked.label, blocked.state_source, blocked.native_id) == ("Deploy?", "herdr", "first")
    for state in ("working", "idle"):
        roost.type(session, "\r")
        roost.wait(session, state)
    until(lambda: (session, "completed") in [(each.session, each.reason) for each in roost.client.inbox()])
    roost.type(session, "\r")
    roost.wait(session, "unknown")


def test_the_reports_recorded_from_pi_give_its_states_and_conversations(shared_roost):
    program = Program(shared_roost, "replay")
    title = shared_roost.client.session(program.id).title
    requests = [line for line in map(json.loads, RECORDED.read_text().splitlines()) if "method" in line]
    for request in requests:
        params = request["params"] | {"pane_id": program.env["HERDR_PANE_ID"]}
        assert program.call(request["method"], **params)["result"] == {"type": "ok"}
        if "state" in params:
            wanted = (params["state"], params.get("message"), params["agent_session_path"])
            shared_roost.wait(program.id, lambda s, w=wanted: (s.state, s.label, s.transcript_path) == w)
    assert len(requests) == 42
    assert shared_roost.client.session(program.id).title == title


def test_bad_requests_get_what_herdr_gives_them(shared_roost):
    program = Program(shared_roost, "bad")
    unknown = until(lambda: program.call("pane.split").get("error"))  # a slow daemon is answered for
    assert unknown["code"] == "invalid_request"
    for line in (b"\n", b" " * 2**20 + b"{}\n"):
        until(lambda line=line: program.exchange(line) == b"")


def test_the_agent_s_own_status_is_stronger_than_a_report(shared_roost):
    program = Program(shared_roost, "stronger", r"printf '\033]7501;state=working\007'")
    program.report("working", 1)
    program.report("idle", 2, agent_session_id="seen")
    session = shared_roost.wait(program.id, lambda now: now.native_id == "seen")
    assert (session.state, session.state_source, session.completed_at) == ("working", "osc7501", None)


def test_reports_and_their_order_outlive_the_daemon(roost):
    program = Program(roost, "restart")
    program.report("working", 10)
    roost.wait(program.id, "working")
    roost.kill()
    program.report("blocked", 11, message="While away")
    roost.start()
    assert roost.wait(program.id, "blocked").label == "While away"
    roost.kill()
    roost.start()
    program.report("idle", 9)
    program.call("pane.report_agent_session", seq=12, agent_session_id="after")
    assert roost.wait(program.id, lambda now: now.native_id == "after").state == "blocked"
