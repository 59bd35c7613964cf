"""The bridge's faults, as docs/bridge.md lists them. The test itself is the agent."""

import json
import random
import socket

import pytest

from roost.model import wire
from roost.providers.bridge import protocol
from roost.terminal.folder import RuntimeFolder
from tests.providers.mutation import mutated
from tests.providers.side_fields import with_each_odd
from tests.rig.waiting import PATIENCE

CHOICES = [{"id": "y", "label": "Yes", "effect": "allow"}]
APPROVAL = {"type": "approval", "id": "a", "kind": "tool", "title": "Run?", "choices": CHOICES}
LINES = [
    {"type": "session", "id": "one", "transcript": "/nowhere/one.jsonl"},
    {"type": "state", "state": "blocked", "label": "Why"},
    {"type": "turn_end", "outcome": "error", "error": "No", "cause": "login"},
    {"type": "item", "id": "u", "kind": "user", "text": "Hi", "at": 5, "message": "m", "undoes": "t"},
    {"type": "item", "id": "t", "kind": "tool", "tool": {"name": "sh", "input": {"a": [1]}, "diff": "+"}},
    {"type": "tail", "id": "r", "kind": "assistant", "text": "He", "append": True, "parent": "t"},
    {"type": "drop_tail", "id": "r"},
    APPROVAL | {"questions": [{"text": "Which?", "options": [{"label": "A"}]}], "call": "t"},
    {"type": "approval_closed", "id": "a"},
    {"type": "returned", "message": "m"},
    {"type": "refused", "message": "m", "reason": "No"},
    {"type": "details", "background": [{"id": "b", "text": "make", "call": "t"}]},
    {"type": "details", "title": "T", "models": [{"id": "m", "label": "M"}], "usage": {"input_tokens": 1}},
    {"type": "result", "request": "m", "error": "No", "retry": True},
    {"type": "record", "record": {"type": "message"}},
]


def damaged_lines(count):
    rng = random.Random(0)
    for _ in range(count):
        data = bytearray(json.dumps(mutated(rng.choice(LINES), rng)).encode())
        if rng.random() < 0.2:
            data[rng.randrange(len(data))] = rng.randrange(11, 256)
        yield bytes(data)


class Agent:
    def __init__(self, roost, session, pid=1, version=1):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(RuntimeFolder(roost.home.runtimes / session).socket_path("bridge"))
        self.requests = self.socket.makefile("rb")
        self.tell({"type": "hello", "version": version, "pid": pid, "capabilities": ["send", "approve"]})

    def tell(self, *lines):
        self.socket.sendall(b"".join(json.dumps(line).encode() + b"\n" for line in lines))

    def close(self):
        self.requests.close()
        self.socket.close()


@pytest.fixture
def session(shared_roost):
    session = shared_roost.new("bridge", "cat", ready=None)
    yield session
    shared_roost.client.stop(session)


@pytest.fixture
def connect(shared_roost, session):
    agents = []
    yield lambda **hello: agents.append(Agent(shared_roost, session, **hello)) or agents[-1]
    for agent in agents:
        agent.close()


def test_a_line_parses_to_something_storable_or_to_nothing():
    assert all(protocol.parse(json.dumps(line).encode()) for line in LINES)
    parsed = [protocol.parse(data) for data in [*damaged_lines(10_000), b"[" * 100_000, b"null"]]
    assert 1000 < parsed.count(None) < 9000
    for line in filter(None, parsed):
        assert protocol.parse(wire.encode(line)) == line


def test_an_odd_side_field_costs_no_line():
    for odd in with_each_odd(LINES[:4], ["at", "label", "cause"]):
        assert all(protocol.parse(json.dumps(line).encode()) for line in odd), odd
    details = protocol.parse(b'{"type": "details", "title": "Kept", "usage": {"input_tokens": "n/a"}}')
    assert (details.title, details.usage) == ("Kept", None)
    assert protocol.parse(json.dumps(APPROVAL | {"description": None}).encode())


def test_damaged_lines_are_counted_and_the_session_goes_on(shared_roost, session, connect):
    agent = connect()
    agent.socket.sendall(b"\n".join(damaged_lines(600)) + b"\n")
    agent.tell({"type": "item", "id": "last", "kind": "assistant", "text": "Still here"})
    assert shared_roost.wait(session, lambda now: now.last_line == "Still here").skipped_records > 100


def test_only_announced_controls_are_offered_and_a_stranger_changes_nothing(shared_roost, session, connect):
    agent = connect()
    agent.tell(LINES[0], {"type": "state", "state": "idle"})
    offered = shared_roost.wait(session, "idle").capabilities
    assert "send" in offered and "interrupt" not in offered
    stranger = connect(pid=2)
    assert stranger.requests.readline() == b""
    agent.tell({"type": "state", "state": "working"})
    assert shared_roost.wait(session, "working").native_id == "one"


def test_a_lost_connection_withdraws_state_and_cards_until_the_agent_returns(shared_roost, session, connect):
    agent = connect()
    agent.tell(APPROVAL)
    first = shared_roost.approval(session)
    agent.close()
    assert not shared_roost.wait(session, "unknown").approvals
    message = shared_roost.client.send(session, "Hello")
    agent = connect()
    agent.tell(APPROVAL)
    assert shared_roost.approval(session).id != first.id
    agent.tell({"type": "approval_closed", "id": "a"}, {"type": "state", "state": "idle"})
    request = json.loads(agent.requests.readline())
    assert request == {"type": "send", "request": message.id, "text": "Hello", "now": False}


def test_a_message_that_is_refused_later_fails_and_the_queue_goes_on(shared_roost, session, connect):
    agent = connect()
    agent.tell({"type": "state", "state": "idle"})
    first, second = (shared_roost.client.send(session, text) for text in ("One", "Two"))
    assert json.loads(agent.requests.readline())["request"] == first.id
    agent.tell({"type": "result", "request": first.id})
    agent.tell({"type": "refused", "message": first.id, "reason": "Not on Fridays"})
    assert json.loads(agent.requests.readline())["request"] == second.id
    failed = shared_roost.client.queue(session)[0]
    assert (failed.status, failed.problem) == ("failed", "Not on Fridays")


def test_another_version_falls_back_to_the_terminal(shared_roost, session, connect):
    assert connect(version=2).requests.readline() == b""
    now = shared_roost.wait(session, lambda now: now.limitation)
    assert "version 1" in now.limitation and now.state == "unknown" and "send" not in now.capabilities
