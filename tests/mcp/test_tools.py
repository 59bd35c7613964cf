"""What the tools do, and that each reply is bounded and says how to go on."""

import asyncio
import json
import re
import subprocess
import sys

from mcp import Client, StdioServerParameters

from roost.client.transport import Transport
from roost.mcp import replies, tools
from roost.model.approval import Approval
from roost.model.errors import Unavailable
from roost.model.history import Hit
from roost.model.session import Failure, Session
from tests.machines.simulated import Simulated
from tests.mcp.agent import Agent
from tests.rig.roost import ROOST
from tests.workspace.repository import Repository


def pages(agent, tool, **arguments):
    """Every reply, by doing what `more` says."""
    while True:
        yield (reply := agent(tool, **arguments))
        if not (way := re.search(r"(offset|before|cursor)=(\S+?)(?:\.$| or )", reply.get("more", ""))):
            return
        arguments[way[1]] = way[2].strip("'")


def test_an_agent_starts_instructs_reads_and_stops_a_child(roost, agent):
    child = agent("start_session", agent="demo", prompt="say First.", name="api/helper")["id"]
    assert agent.finish(child)["reply"] == "First."
    agent("send_message", session="api/helper", text="say Second.")
    assert (done := agent.finish(child))["reply"] == "Second." and done["outcome"] == "done"
    texts = [item["text"] for item in agent("read_session", session=child)["items"]]
    assert texts == ["say First.", "First.", "say Second.", "Second."]

    listed = agent("list_sessions")
    assert listed["you"] == {"session": agent.id, "access": "ask", "folder": str(roost.work)}
    assert (listed["sessions"][0]["id"], listed["sessions"][0]["parent"]) == (child, agent.id)
    assert listed["agents"]["demo"] == "ask" and "shell" not in listed["agents"]
    parents = {each["id"]: each["parent"] for each in json.loads(roost.cli("ls", "--json"))}
    assert (parents[child], parents[agent.id]) == (agent.id, None)

    assert agent("stop_session", session=child)["state"] == "ended"
    assert agent.finish(child)["outcome"] == "ended"
    assert "Only a person can resume" in agent.refused("send_message", session=child, text="say More.")


def test_a_wait_ends_at_its_limit_at_a_failure_and_when_a_person_is_needed(roost, agent, monkeypatch):
    child = agent("start_session", agent="demo", prompt=f"hold {roost.folder / 'go'}")["id"]
    with monkeypatch.context() as patch:
        patch.setattr(tools, "WAIT_SECONDS", 0.05)
        waited = agent("wait_for_session", session=child, seconds=3600)
    assert waited["outcome"] == "timed_out" and "again" in waited["more"]
    (roost.folder / "go").touch()
    agent("send_message", session=child, text="approve make deploy")
    waited = agent.finish(child)
    assert waited["outcome"] == "needs_person" and "make deploy" in waited["needs_person"]
    roost.answer(child, "allow")
    agent("send_message", session=child, text="error")
    assert (waited := agent.finish(child))["outcome"] == "failed" and waited["failure"]


def test_a_wait_gives_no_older_reply_and_calls_no_interrupted_turn_done(roost, agent):
    child = agent("start_session", agent="demo", prompt="hold never")["id"]
    roost.wait(child, "working")
    roost.client.interrupt(child)
    assert agent.finish(child)["outcome"] == "interrupted"

    agent("send_message", session=child, text=f"hold {roost.folder / 'release'}")
    roost.wait(child, "working")
    roost.client.cancel(child, agent("send_message", session=child, text="say Never.")["message"])
    (roost.folder / "release").touch()
    assert (waited := agent.finish(child))["outcome"] == "interrupted" and "reply" not in waited

    for text in ("say Kept.", "say Dropped.", "undo"):
        agent("send_message", session=child, text=text)
    assert "reply" not in agent.finish(child) and "Kept." in roost.texts(child, "assistant")


def test_a_wait_outlives_the_daemon_and_a_lost_start_says_that_it_may_have_worked(roost, agent, monkeypatch):
    def lose(*arguments, **query):
        raise Unavailable("The daemon has gone.")

    child = agent.start(prompt="say Here.")
    monkeypatch.setattr(tools, "wait_until", lose)
    assert agent.finish(child)["reply"] == "Here."
    with monkeypatch.context() as patch:
        patch.setattr(Transport, "request", lose)
        assert "may have started" in agent.refused("start_session", agent="demo")


def test_a_message_whose_answer_is_lost_arrives_once(roost, agent, monkeypatch):
    child, request = agent.start(), Transport.request

    def lose_the_answer(client, method, path, *more, **query):
        answer = request(client, method, path, *more, **query)
        if path.endswith("/messages"):
            monkeypatch.undo()
            raise Unavailable("The daemon has gone.")
        return answer

    monkeypatch.setattr(Transport, "request", lose_the_answer)
    agent("send_message", session=child, text="say Once.")
    roost.rest(child)
    assert Transport.request is request and roost.texts(child, "user") == ["say Once."]


async def test_another_machine_knows_the_parent(tmp_path):
    near, far = (Simulated(tmp_path / f"{name}.db", name) for name in ("near", "far"))
    child = far.session(parent=(parent := far.session()), depth=1)
    near.watch(far)
    await near.equals(far)
    assert near.tables.sessions.get(child).parent == parent
    await near.close()
    await far.close()


def test_a_long_transcript_and_its_search_come_whole_in_pages(roost, agent):
    child = agent.start(prompt="long 130")
    read = [page["items"] for page in pages(agent, "read_session", session=child)]
    assert len(read) > 1
    assert [item["text"] for page in read[::-1] for item in page][1:] == roost.texts(child, "assistant")
    later = agent("read_session", session=child, after=read[-1][0]["position"])
    assert later["items"][0]["text"].startswith("item-0000") and "after=" in later["more"]

    def hits():
        found = pages(agent, "search_sessions", text="item-00 conversation")
        return {hit["item"] for page in found for hit in page["hits"] if hit["session"] == child}

    roost.until(child, lambda: len(hits()) >= 100)


def test_a_long_reply_and_a_long_diff_come_whole_in_pieces(roost):
    repository = Repository.create(roost.work / "project", {"a.txt": "old\n"})
    agent = Agent.hosted(roost, cwd=str(repository.path))
    child = agent.start(prompt="say " + (said := '"가\\' * 5000))
    waited = agent.finish(child)
    item, offset = re.search(r"item='(.+)' and offset=(\d+)", waited["more"]).groups()
    rest = pages(agent, "read_session", session=child, item=item, offset=offset)
    assert waited["reply"] + "".join(page["text"] for page in rest) == said

    lines = [f"line {number}\n" for number in range(2000)]
    repository.write({"a.txt": "".join(lines)} | {f"{'n' * 100}{number}": "new" for number in range(80)})
    listing = list(pages(agent, "get_changes", session=child))
    assert len(listing) > 1 and len({file["path"] for page in listing for file in page["files"]}) == 81
    diff = "".join(page["text"] for page in pages(agent, "get_changes", session=child, path="a.txt"))
    assert diff.endswith("".join(f"+{line}" for line in lines))


def test_the_largest_facts_fit_a_reply():
    huge = "\x01" * 100_000
    session = Session("a" * 64, huge, "m", huge, name=huge, branch=huge, mode=huge, parent=huge)
    session.last_line, session.failure = huge, Failure(huge)
    session.approvals = [Approval("1", "tool", huge, [], text=huge)]
    assert len(replies.encoded(replies.of_session(session))) < replies.REPLY_CHARS - replies.BODY_CHARS - 1200
    hit = replies.of_hit(Hit(session.id, huge, huge, "assistant", 0), session)
    assert len(replies.fitting([hit] * tools.HITS)) == tools.HITS


def test_the_command_serves_an_agent_outside_roost(roost):
    async def converse():
        server = StdioServerParameters(command=ROOST, args=["mcp"], env=roost.env, cwd=roost.work)
        async with Client(server) as client:
            offered = (await client.list_tools()).tools
            refused = await client.call_tool("start_session", {"agent": "demo", "access": "edit"})
            started = await client.call_tool("start_session", {"agent": "demo"})
            child = {"session": json.loads(started.content[0].text)["id"]}
            await client.call_tool("send_message", child | {"text": "say Outside."})
            return offered, refused, await client.call_tool("wait_for_session", child)

    offered, refused, waited = asyncio.run(converse())
    # A new tool or argument is a new way to act, and needs its guard.
    assert {tool.name: " ".join(tool.input_schema["properties"]) for tool in offered} == {
        "list_sessions": "offset",
        "wait_for_session": "session seconds",
        "read_session": "session before after item offset",
        "get_changes": "session path turn offset",
        "search_sessions": "text agent folder cursor",
        "start_session": "agent prompt access folder worktree name model",
        "send_message": "session text",
        "stop_session": "session",
    }
    assert refused.is_error and "has only `ask`" in refused.content[0].text
    facts = json.loads(waited.content[0].text)
    assert (facts["outcome"], facts["reply"]) == ("done", "Outside.")
    child = roost.client.session(facts["id"])
    assert (child.parent, child.depth, child.cwd) == (None, 1, str(roost.work))


def test_neither_the_daemon_nor_another_command_imports_it():
    script = """if True:
        import sys, roost.cli.commands, roost.server.serve
        for command in roost.cli.commands.COMMANDS:
            roost.cli.commands.build(command)
        print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"roost.cli.reading", "roost.server.app"} <= set(loaded)
    assert not [name for name in loaded if re.match(r"(roost\.)?mcp", name)]
