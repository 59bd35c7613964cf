import json

import pytest

from roost.herdr.client import Client, Event, Pane, find_servers
from roost.herdr.protocol import HerdrError
from tests.rig.herdr_server import HerdrServer

SESSION = {"source": "herdr:pi", "agent": "pi", "kind": "path", "value": "/chats/a.jsonl"}


@pytest.fixture
def client(herdr):
    herdr.set_pane("w1:p2", detected="pi", status="done", session=SESSION, cwd="/proj", screen="one\ntwo\n")
    return Client(herdr.socket_path, timeout=60)


async def code(call):
    with pytest.raises(HerdrError) as raised:
        await call
    return raised.value.code


async def test_lists_gets_and_reads(client):
    pi = Pane("w1:p2", "term_w1:p2", "done", "pi", None, None, None, "/proj", None, "/chats/a.jsonl")
    assert await client.agents() == [pi]
    assert await client.agent("w1:p2") == await client.pane("w1:p2") == pi
    assert (await client.pane("w1:p1")).agent is None
    assert await client.read_pane("w1:p2") == "one\ntwo\n"
    assert await client.read_pane("w1:p2", "recent", lines=1) == "two\n"
    assert await code(client.agent("w1:p1")) == "agent_not_found"
    assert await code(client.pane("w9:p9")) == "pane_not_found"


async def test_sees_what_a_reporter_shows_and_cannot_prompt_it(client, start):
    reporter = start()
    reporter.describe(name="Some Agent")
    with reporter.blocked("Allow?"):
        assert reporter.flush(60)
        pane = await client.agent("w1:p1")
        assert (pane.agent, pane.display_agent, pane.label) == ("roost", "Some Agent", "Allow?")
        assert await code(client.prompt("w1:p1", "hi")) == "agent_blocked"
    assert reporter.flush(60)
    assert await code(client.prompt("w1:p1", "hi")) == "agent_not_ready"


async def test_sends_text_as_text_and_keys_as_keys(client, herdr):
    await client.prompt("w1:p2", "안녕\r\n\tthere")
    await client.send_input("w1:p2", keys=["esc"])
    assert await code(client.prompt("w1:p2", "a\x1b[201~\r")) == "invalid_text"
    assert await code(client.send_input("w1:p2", "x" * 2**20)) == "too_large"
    assert herdr.panes["w1:p2"].typed == [("안녕\n\tthere", ["enter"]), ("", ["esc"])]


async def test_follows_events_until_the_server_goes_away(client, herdr):
    async with client.subscribe(["w1:p2"]) as events:
        herdr.set_pane("w1:p2", status="working")
        herdr.set_pane("w1:p3", detected="codex", status="idle")
        herdr.close_pane("w1:p3")
        herdr.close()
        assert [event async for event in events] == [
            Event("pane.agent_status_changed", "w1:p2"),
            Event("pane.created", "w1:p3"),
            Event("pane.agent_detected", "w1:p3"),
            Event("pane.closed", "w1:p3"),
        ]
    assert await code(client.agents()) == "unreachable"


async def test_subscribing_to_a_missing_pane_fails_at_once(client):
    assert await code(client.subscribe(["w9:p9"]).__aenter__()) == "pane_not_found"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (b"", "no_reply"),
        (b'{"result":{}}', "no_reply"),
        (b"\xff\n", "bad_reply"),
        (b"[" * 100000 + b"\n", "bad_reply"),
        (b"x" * (2**23 + 9), "bad_reply"),
        (b'{"error":7}\n', "bad_reply"),
        (b'{"result":{"agents":7,"agent":[],"read":{"text":7}}}\n', "bad_reply"),
    ],
    ids=["closed", "unfinished", "binary", "deep", "endless", "odd error", "odd result"],
)
async def test_a_broken_reply_is_one_error_and_no_second_try(client, herdr, reply, expected):
    herdr.intercept = lambda request: reply
    for call in (client.agents(), client.agent("w1:p2"), client.read_pane("w1:p2")):
        assert await code(call) == expected
    assert len(herdr.log) == 3


async def test_a_silent_server_is_given_up_on(herdr, hold):
    hold("agent.prompt")
    client = Client(herdr.socket_path, timeout=0.1)
    while (failure := await code(client.prompt("w1:p1", "hi"))) == "unreachable":
        pass  # on a loaded machine even connecting can take that long
    assert failure == "no_reply"


async def test_odd_values_are_cleaned_or_dropped(client, herdr):
    odd = {"pane_id": "p", "agent_status": "asleep", "agent": "a\x1b\ud800", "title": "t" * 9999, "cwd": 7}
    odd |= {"state_labels": [], "agent_session": {"kind": "path", "value": "relative"}}
    result = {"agents": [7, {"pane_id": []}, odd], "read": {"text": "a\x1b[2J\n"}}
    herdr.intercept = lambda request: json.dumps({"result": result}).encode() + b"\n"
    assert await client.agents() == [Pane("p", None, "unknown", "a\ufffd", None, "t" * 512, *[None] * 4)]
    assert await client.read_pane("p") == "a[2J\n"
    assert await client.read_pane("p", ansi=True) == "a\x1b[2J\n"


def test_finds_each_of_the_users_servers_once(herdr):
    home = herdr.socket_path.parent
    config = home / ".config/herdr"
    assert find_servers({"HOME": str(home)}) == []
    for name in ("work", "plain-file"):
        (config / "sessions" / name).mkdir(parents=True)
    (config / "sessions/plain-file/herdr.sock").touch()
    paths = [config / "herdr.sock", config / "sessions/work/herdr.sock"]
    with HerdrServer(paths[0]), HerdrServer(paths[1]) as work:
        assert find_servers({"HOME": str(home)}) == paths
        assert find_servers({"XDG_CONFIG_HOME": str(config.parent)} | work.env()) == paths[::-1]
        assert find_servers({"HOME": str(home)} | herdr.env()) == [herdr.socket_path, *paths]
