"""The ACP driver, with the test as its agent."""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from roost.model.errors import Conflict
from roost.model.message import Message
from roost.model.session import Session, Usage
from roost.providers.acp import Acp, driver
from roost.sessions.live import LiveSession
from roost.store.log import Log
from tests.providers.mutation import with_odd_side_fields

MODELS = {"currentModelId": "m", "availableModels": [{"modelId": "m", "name": "M"}]}
TEXT = {"type": "text", "text": "Hi", "annotations": {}, "_meta": {}}
CALL = {"toolCallId": "1", "title": "ls", "kind": "execute", "locations": [], "rawInput": {}, "_meta": {}}
USED = {"inputTokens": 3, "outputTokens": 2, "totalTokens": 5}
NEEDED = {"id", "method", "params", "result", "protocolVersion", "sessionId", "update", "sessionUpdate"}
NEEDED |= {"content", "type", "text", "toolCallId"}


def update(kind, /, **fields):
    params = {"sessionId": "s", "update": {"sessionUpdate": kind, **fields}, "_meta": {}}
    return {"method": "session/update", "params": params}


OPENING = [
    {"id": "initialize ", "result": {"protocolVersion": 1, "_meta": {}}},
    {"id": "session/new ", "result": {"sessionId": "s", "models": MODELS, "_meta": {}}},
]
TURN = [
    update("agent_thought_chunk", content=TEXT, messageId="a"),
    update("tool_call", **CALL),
    update("agent_message_chunk", content=TEXT, messageId="b", _meta={}),
    {"id": "session/prompt m", "result": {"stopReason": "end_turn", "usage": USED}},
]


@pytest.fixture
async def play(tmp_path):
    """Gives the session once its agent has said these lines, with a prompt after the opening."""
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        sessions = []

        async def play(lines):
            live = LiveSession(log, Session(str(len(sessions)), "acp", "here", "/"), Acp.info.capabilities)
            live.on_identity = lambda live, native_id, _: setattr(live.session, "native_id", native_id)
            sessions.append(live)
            runtime = SimpleNamespace(caught_up=True, exited=False, reply=lambda *_: None)
            live.driver = driver.AcpDriver(live, runtime, {"run": "r"})
            for number, line in enumerate(lines):
                if number == len(OPENING):
                    await live.driver.send(Message("m", live.session.id, "Go"))
                live.driver.on_side(
                    SimpleNamespace(channel="stdio", kind="line", data=json.dumps(line).encode())
                )
            return live

        yield play
        for live in sessions:
            live.release_driver()


def chat(live):
    items = live.log.tables.items.before(live.session.id, None, 100).items
    return [(item.kind, item.tool.status if item.tool else item.text) for item in items]


async def test_an_odd_side_field_costs_nothing_else(play):
    said = [("user", "Go"), ("thinking", "Hi"), ("tool", "interrupted"), ("assistant", "Hi")]
    live = await play(OPENING + TURN)
    assert (chat(live), live.session.usage, live.session.model) == (said, Usage(3, 2, 0), "m")
    for place, lines in with_odd_side_fields(OPENING + TURN, NEEDED):
        live = await play(lines)
        assert (chat(live), live.session.state) == (said, "idle"), place
        assert "'None'" not in repr(live.session)


async def test_stop_fails_with_a_reason_until_the_agent_obeys_and_then_leaves_a_notice(play, monkeypatch):
    monkeypatch.setattr(driver, "_STOP_SECONDS", 0)
    live = await play(OPENING + TURN[:-1])
    with pytest.raises(Conflict, match="has not stopped"):
        await live.driver.interrupt()
    assert live.session.state == "working"
    live = await play(
        [*OPENING, *TURN[:-1], {"id": "session/prompt m", "result": {"stopReason": "cancelled"}}]
    )
    assert chat(live)[-2:] == [("assistant", "Hi"), ("notice", "Interrupted")]


async def test_an_agent_that_opens_no_session_blocks_with_its_reason(play):
    session = (
        await play([OPENING[0], {"id": "session/new ", "error": {"code": -32000, "message": "No"}}])
    ).session
    assert (session.state, session.failure.kind) == ("blocked", "login")
    assert "Sign in" in session.limitation and "send" not in session.capabilities
