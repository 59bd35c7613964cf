"""The ACP driver, with the test as its agent."""

import asyncio
import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from roost.cli.approvals import _open_approval
from roost.model import wire
from roost.model.approval import Answer
from roost.model.errors import Conflict
from roost.model.message import Message
from roost.model.session import Session, Usage
from roost.providers.acp import Acp, driver
from roost.providers.acp.tokens import usage_in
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

        async def play(lines, **memory):
            live = LiveSession(log, Session(str(len(sessions)), "acp", "here", "/"), Acp.info.capabilities)
            live.on_identity = lambda live, native_id, _: setattr(live.session, "native_id", native_id)
            sessions.append(live)
            live.sent = []
            runtime = SimpleNamespace(caught_up=True, exited=False, screen_change=asyncio.sleep)
            runtime.reply = lambda _, line: live.sent.append(json.loads(line))
            live.driver = driver.AcpDriver(live, runtime, {"run": "r", **memory})
            tell(live, *lines[: len(OPENING)])
            if lines[len(OPENING) :]:
                await turn(live, *lines[len(OPENING) :])
            return live

        yield play
        for live in sessions:
            live.release_driver()


def tell(live, *lines):
    for line in lines:
        live.driver.on_side(SimpleNamespace(channel="stdio", kind="line", data=json.dumps(line).encode()))


async def turn(live, *lines):
    await live.driver.send(Message("m", live.session.id, "Go"))
    tell(live, *lines)


async def answer(live, choice=None, answers=None):
    [approval] = live.session.approvals
    picked = next((each for each in approval.choices if each.label == choice), None)
    await live.driver.answer(approval, picked, Answer(picked and picked.id, answers))
    return live.sent[-1]


def opening(agent, **more):
    hello = {"protocolVersion": 1, "agentInfo": {"name": agent, "version": "1"}, **more}
    return [{"id": "initialize ", "result": hello}, OPENING[1]]


def says(text, **fields):
    return update("agent_message_chunk", content={"type": "text", "text": text}, **fields)


def call(*texts, **fields):
    content = [{"type": "content", "content": {"type": "text", "text": text}} for text in texts]
    return update("tool_call_update", **{"toolCallId": "1", "content": content or None, **fields})


def asks(**fields):
    kinds = {"always": "allow_always", "cancel": "reject_once", "proceed_once": "allow_once"}
    options = [{"optionId": id_, "name": id_, "kind": kind} for id_, kind in kinds.items()]
    params = {"sessionId": "s", "toolCall": {"toolCallId": "1", **fields}, "options": options}
    return {"id": 0, "method": "session/request_permission", "params": params}


def ends(reason="end_turn", **fields):
    return {"id": "session/prompt m", "result": {"stopReason": reason, **fields}}


def refuses(method, code=-32000, message="Authentication required"):
    return {"id": method, "error": {"code": code, "message": message}}


def tokens(given, output, total, **more):
    counts = {"input": given, "output": output, "total": total, **more}
    return {f"{name}Tokens": count for name, count in counts.items()}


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
    session = (await play([OPENING[0], refuses("session/new ", -32603, "No model")])).session
    assert session.state == "blocked" and "No model" in session.limitation
    assert "send" not in session.capabilities
    with pytest.raises(Conflict, match="See `roost show`"):  # it has no terminal to attach to
        _open_approval(session, None)


async def test_what_an_agent_only_feigns_is_not_offered(play):
    can = {"promptCapabilities": {"image": True}}
    for agent, offered in (("other", True), ("cline", False)):
        assert (
            "images" in (await play(opening(agent, agentCapabilities=can))).session.capabilities
        ) == offered


# Signing in

METHODS = [{"id": "web", "name": "Browser"}, {"id": "tui", "name": "Set-up", "type": "terminal"}]
LOCKED = opening("Copilot", authMethods=METHODS, agentCapabilities={"loadSession": True})[0]


@pytest.mark.parametrize(("resume", "method"), [(None, "session/new"), ("s", "session/load")])
async def test_a_person_picks_the_sign_in_and_the_same_conversation_then_opens(play, resume, method):
    live = await play([LOCKED, refuses(f"{method} ")], opening={"resume": resume})
    [card] = live.session.approvals
    assert live.session.state == "blocked" and "`copilot login`" in card.description
    assert [choice.label for choice in card.choices] == ["Browser", "Try again"]
    assert [sent["method"] for sent in live.sent] == [method]

    sent = await answer(live, "Browser")
    assert (sent["method"], sent["params"]) == ("authenticate", {"methodId": "web"})
    tell(live, refuses(sent["id"], -32603, "No browser"))
    assert "No browser" in live.session.approvals[0].text

    sent = await answer(live, "Browser")
    live.driver = driver.AcpDriver(live, live.driver.runtime, wire.to_builtins(live.driver.memory))
    tell(live, {"id": sent["id"], "result": {}})
    assert (live.sent[-1]["method"], live.sent[-1]["params"].get("sessionId")) == (method, resume)
    assert not live.session.approvals and not live.session.paused


async def test_a_sign_in_made_elsewhere_is_tried_again(play):
    live = await play([LOCKED, refuses("session/new ")])
    assert (await answer(live, "Try again"))["method"] == "session/new"
    tell(live, OPENING[1])
    assert (live.session.state, live.session.approvals) == ("idle", [])


async def test_a_login_that_expires_is_renewed_without_a_new_conversation(play):
    live = await play([LOCKED, OPENING[1], refuses("session/prompt m")])
    assert live.session.failure.kind == "login"
    sent = await answer(live, "Browser")
    tell(live, {"id": sent["id"], "result": {}})
    assert (live.session.state, live.sent[-1]) == ("idle", sent)


# Calls

RUNS = call(kind="execute", status="in_progress", rawInput={"command": "make"})


async def test_output_shows_while_a_command_runs_and_stays_however_it_ends(play):
    for end, status in (
        ([call(status="completed"), ends()], "completed"),
        ([ends("cancelled")], "interrupted"),
    ):
        live = await play([*OPENING, RUNS, call("one\n"), call("$ make", "one\ntwo\n", "one\ntwo"), RUNS])
        assert [(tail.kind, tail.text) for tail in live.chat.tails.whole()] == [("terminal", "one\ntwo\n")]
        tell(live, *end)
        assert chat(live)[1:3] == [("tool", status), ("terminal", "one\ntwo\n")]
        assert live.stored_item("r-1:call:1:output").call == "r-1:call:1" and not live.chat.tails.whole()


async def test_a_command_that_a_stop_cut_short_has_not_failed(play):
    live = await play([*OPENING, RUNS])
    stopping = asyncio.ensure_future(live.driver.interrupt())
    await asyncio.sleep(0)
    tell(live, call("Aborted", status="failed"), ends("cancelled"))
    await stopping
    assert chat(live)[1] == ("tool", "interrupted")


@pytest.mark.parametrize(
    ("raw", "status", "text"),
    [
        ("out", "completed", "out"),
        ([{"query": "make", "result": "out", "success": True}, {"result": "more"}], "completed", "out\nmore"),
        ([{"query": "make", "result": "", "error": "Code 3", "success": False}], "failed", "Code 3"),
        ({"content": [{"type": "text", "text": "out"}], "details": {}}, "completed", "out"),
        ({"stdout": "out", "stderr": "err", "output": ""}, "completed", "out\nerr"),
        ({"rows": 2}, "completed", "rows: 2"),
    ],
)
async def test_raw_output_stands_in_for_content(play, raw, status, text):
    live = await play([*OPENING, RUNS, call("early"), call(status="completed", rawOutput=raw)])
    item = live.stored_item("r-1:call:1")
    assert (item.tool.status, (live.stored_item(f"{item.id}:output") or item).text) == (status, text)
    assert not live.chat.tails.whole()


TOUCH = {"kind": "execute", "rawInput": {"command": "touch a"}}


@pytest.mark.parametrize(
    ("agent", "fields", "shown"),
    [
        ("Copilot", {**TOUCH, "title": "Mark"}, ("bash", "touch a", "Mark")),
        ("oh-my-pi", {**TOUCH, "title": "touch a"}, ("bash", "touch a", "")),
        ("other", {**TOUCH, "title": "Shell", "_meta": {"toolName": "run"}}, ("run", "touch a", "Shell")),
        ("other", {**TOUCH, "title": "Make a file"}, ("shell", "touch a", "Make a file")),
        (
            "other",
            {**TOUCH, "rawInput": {"command": ["ls", "a b"], "cwd": "/"}},
            ("shell", "ls 'a b'", "\ncwd: /"),
        ),
        (
            "cline",
            {"kind": "execute", "title": "run_commands: a, b", "rawInput": {"commands": ["a", "b"]}},
            ("run_commands", "a\nb", ""),
        ),
        (
            "cline",
            {"title": 'read_files: {"files"', "rawInput": {"files": [{"path": "a", "to": 2}], "why": "x\ny"}},
            ("read_files", "files:\n  - path: a\n    to: 2\nwhy:\n  x\n  y", ""),
        ),
        (
            "Copilot",
            {"kind": "read", "title": "Access paths outside", "rawInput": {"path": "/a"}},
            ("read", "path: /a", "Access paths outside"),
        ),
    ],
)
async def test_an_approval_names_its_tool_and_shows_all_it_allows_as_text(play, agent, fields, shown):
    for lines in ([asks(**fields)], [call(**fields), asks(title=fields.get("title"))]):
        [card] = (await play([*opening(agent), *lines])).session.approvals
        assert (card.title, card.text, card.description) == shown
        assert [choice.effect for choice in card.choices] == ["allow", "allow_always", "deny"]


async def test_a_question_is_answered_and_a_plan_is_read(play):
    asked = [{"question": "Which?", "options": [{"label": "A"}, {"label": "B"}], "multiSelect": True}]
    live = await play([*OPENING, asks(_meta={"qwenQuestions": asked})])
    assert live.session.approvals[0].questions[0].multiple
    outcome = {"outcome": "selected", "optionId": "proceed_once"}
    assert (await answer(live, answers=[["A", "B"]]))["result"] == {
        "outcome": outcome,
        "answers": {"0": "A, B"},
    }
    [card] = (await play([*OPENING, asks(kind="switch_mode", rawInput={"plan": "# Do"})])).session.approvals
    assert (card.kind, card.text) == ("plan", "# Do")


# Replies


async def test_each_reply_is_an_item_and_an_empty_chunk_splits_none(play):
    thought = update("agent_thought_chunk", content={"type": "text", "text": ""})
    said = [says("On", messageId="a"), thought, says("e", messageId="a"), says("Two", messageId="b")]
    assert chat(await play([*OPENING, *said, ends()]))[1:] == [("assistant", "One"), ("assistant", "Two")]


@pytest.mark.parametrize(
    ("agent", "chunks", "failure"),
    [
        ("Copilot", ["So", "Error: 400 No"], "Error: 400 No"),
        ("Copilot", ["Error: x", " is fixed"], None),
        ("oh-my-pi", ["400 No"], "400 No"),
        ("oh-my-pi", ["It has ", "400 lines"], None),
        ("other", ["Error: 400 No"], None),
    ],
)
async def test_an_error_that_comes_as_a_reply_fails_the_turn(play, agent, chunks, failure):
    live = await play([*opening(agent), *map(says, chunks), ends()])
    assert (live.session.failure and live.session.failure.text) == failure
    assert "".join(text for _, text in chat(live)[1:]) == "".join(chunks)


# Tokens


@pytest.mark.parametrize(
    "told",
    [
        tokens(150, 42, 192, cachedRead=30, cachedWrite=10, thought=7),  # as the protocol has it
        tokens(110, 42, 192, cachedRead=30, cachedWrite=10),  # Oh My Pi
        tokens(110, 35, 192, cachedRead=30, cachedWrite=10, thought=7),  # OpenCode and Kilo
        tokens(150, 35, 192, cachedRead=30, thought=7),
    ],
)
def test_each_token_is_counted_once(told):
    assert usage_in(told) == Usage(120, 42, 30)


ONE, TWO, THREE = (tokens(10 * calls, calls, 11 * calls) for calls in (1, 2, 3))


@pytest.mark.parametrize(
    ("agent", "turns"),
    [
        ("oh-my-pi", [[ends(usage=ONE)]] * 3),
        ("qwen-code", [[says("", _meta={"usage": ONE}), ends()]] * 3),
        (
            "other",
            [
                [update("usage_update", used=1, size=9, cumulativeUsage=used), ends(usage=ONE)]
                for used in (ONE, TWO, THREE)
            ],
        ),
        ("Copilot", [[ends(usage=used)] for used in (ONE, TWO, ONE)]),
        ("@mistralai/mistral-vibe", [[ends(usage=used)] for used in (ONE, TWO, THREE)]),
    ],
)
async def test_two_turns_and_one_after_a_resume_are_counted_once_each(play, agent, turns):
    live = await play(opening(agent))
    await turn(live, *turns[0])
    await turn(live, *turns[1])
    assert live.session.usage == Usage(20, 2)
    live.release_driver()
    live.driver = driver.AcpDriver(live, (await play([])).driver.runtime, {"run": "again"})
    tell(live, *opening(agent))
    await turn(live, *turns[2])
    assert (live.session.usage, live.session.skipped_records) == (Usage(30, 3), 0)
