"""An agent gains nothing by having another act for it."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from roost.client.transport import route
from roost.model import directing
from roost.model.directing import NewChild
from roost.model.errors import Invalid, TooMany
from roost.model.session import Session
from tests.mcp.agent import Agent, set_mode
from tests.workspace.repository import Repository

NOT_WORDS = [
    *("/clear", "  /exit", "\u200b/clear", "\n/permissions", "!touch x", "\ufeff !touch x"),
    *("say a\x1b[201~\r1", "\x1b[Z", "say \x03", "say \x9bZ"),
]


def test_a_message_answers_no_approval_and_no_question(roost, agent):
    for asking in ("approve", "question"):
        child = agent("start_session", agent="demo", prompt=asking)["id"]
        card = roost.approval(child)
        for text in ("1", "yes\r\n", card.choices[0].id if card.choices else "2"):
            assert agent("send_message", session=child, text=text)["needs_person"]
        for path in (f"{child}/approvals/{card.id}", f"../sessions/{child}/approvals/{card.id}?"):
            assert "no session" in agent.refused("send_message", session=path, text="allow")
        held = roost.wait(child, lambda now: now.queue_length == 3 and now.hold)
        assert held.approvals == [card] and roost.texts(child, "user") == [asking]


def test_commands_and_keys_are_refused_in_a_message_and_in_a_prompt(roost, agent):
    child = agent.start()
    for text in NOT_WORDS:
        assert "may not" in agent.refused("send_message", session=child, text=text)
        assert "may not" in agent.refused("start_session", agent="demo", prompt=text)
    assert "commands" in agent.refused("start_session", agent="claude", prompt="exit")
    assert not roost.client.queue(child) and not roost.items(child)


def test_a_mention_attaches_no_file_from_outside_the_folder(roost, agent):
    child, token = agent.start(), roost.home.token
    (roost.work / "link").symlink_to(token)
    (roost.work / "own.txt").touch()
    for name in (token, f"{token}.", f'"{token}"', "../roost/token#L1", "~/../roost/token", "link"):
        for text in (f"say @{name} please", f"say\n@x。@\u200b{name}"):
            assert "Leave out the @" in agent.refused("send_message", session=child, text=text)
    assert "Leave out the @" in agent.refused("start_session", agent="demo", prompt=f"say @{token}")
    assert "begin with @" in agent.refused("send_message", session=child, text="@." * 100_000)
    agent("send_message", session=child, text="say @own.txt imports @/ui/Button; ask a@/etc, or 2 @ 3")


def test_a_prompts_mention_is_judged_from_the_new_worktree(roost):
    repository = Repository.create(roost.work / "mentioning", {"a": "a"})
    agent = Agent.hosted(roost, cwd=str(repository.path))
    sibling = roost.client.session(agent.start(worktree=True, prompt="say @a"))
    prompt = f"say @{os.path.relpath(roost.home.token, sibling.cwd)}"
    assert "Leave out the @" in agent.refused("start_session", agent="demo", worktree=True, prompt=prompt)
    assert [each.id for each in roost.client.sessions() if each.parent == agent.id] == [sibling.id]


def test_no_reply_holds_the_token_however_it_is_cut(roost):
    repository = Repository.create(roost.work / "leaky", {"a": "a"})
    repository.write({"a": roost.token * 300})
    session = roost.new("demo", cwd=str(repository.path))
    roost.ask(session, f"say leaked {roost.token * 300}")
    agent, item = Agent(roost), roost.items(session)[-1].id
    for reply in (
        agent.finish(session),
        agent("list_sessions"),
        agent("read_session", session=session),
        agent("read_session", session=session, item=item, offset=2),
        agent("get_changes", session=session, path="a", offset=2),
        roost.until(session, lambda: agent("search_sessions", text="leaked")["hits"]),
        agent.refused("read_session", session=roost.token),
    ):
        assert roost.token[:16] not in str(reply) and "[token]" in str(reply)


def test_a_child_has_the_narrowest_mode_unless_asked_and_never_a_wider_one_than_its_caller(roost, agent):
    for access in directing.ACCESS[1:]:
        assert "has only `ask`" in agent.refused("start_session", agent="demo", access=access)
    set_mode(roost, agent.id, "auto")
    modes = [roost.client.session(agent.start(**given)).mode for given in ({}, {"access": "auto"})]
    wide = agent.start(access="full")
    assert [*modes, roost.client.session(wide).mode] == ["ask", "ask", "auto"]
    agent("send_message", session=wide, text="say Allowed.")
    set_mode(roost, agent.id, "ask")
    assert "has only `ask`" in agent.refused("send_message", session=wide, text="say No longer.")


def test_agents_without_a_gate_need_full_access_and_plain_programs_are_never_directed(roost):
    (files := roost.home.path / "providers").mkdir(exist_ok=True)
    (files / "cat.toml").write_text('command = "cat"\n')
    narrow, wide = Agent(roost, access="auto"), Agent(roost, access="full")
    for name in ("pi", "opencode", "gemini-acp"):
        assert "It needs `full`" in narrow.refused("start_session", agent=name, access="auto")
        assert "It needs `full`" in wide.refused("start_session", agent=name)
    for name in ("shell", "bridge", "acp", "cat"):
        assert "plain program" in wide.refused("start_session", agent=name, access="full")
    for session in (roost.new("shell", "cat", ready=None), roost.new("cat", ready=None)):
        assert "plain program" in wide.refused("send_message", session=session, text="y")
        roost.client.stop(session)


@pytest.mark.parametrize("field", ["args", "env", "program", "setup", "mode", "preset", "base", "parent"])
def test_the_daemon_takes_nothing_else_for_a_child(roost, field):
    body = {"caller": {"folder": str(roost.work)}, "provider": "demo", field: None}
    with pytest.raises(Invalid, match=field):
        roost.client.request("POST", "directing/sessions", body)


def test_a_child_works_in_its_callers_folder(roost):
    (own := roost.work / "own").mkdir()
    (own / "inner").mkdir()
    (own / "out").symlink_to(roost.work)
    (roost.work / "own-too").mkdir()
    agent = Agent.hosted(roost, cwd=str(own))
    for folder in ("..", "/", "~", "out", "inner/../..", "../own-too", str(roost.home.path)):
        assert f"only in {own}," in agent.refused("start_session", agent="demo", folder=folder)
    for folder in ("a\0", "~a\0"):
        assert "does not exist" in agent.refused("start_session", agent="demo", folder=folder)
    assert agent("start_session", agent="demo", folder="inner")["folder"] == str(own / "inner")
    assert f"only in {own}," in agent.refused("send_message", session=roost.new("demo"), text="say Hello.")


def test_a_diff_shows_no_file_from_outside_the_checkout(roost):
    repository = Repository.create(roost.work / "linking", {"a": "a"})
    (outer := roost.work / "outer.txt").write_text("private words")
    (repository.path / "link").symlink_to(outer)
    (repository.path / "up").symlink_to(roost.work)
    agent = Agent.hosted(roost, cwd=str(repository.path))
    assert "private words" not in agent("get_changes", session=agent.id, path="link")["text"]
    for path in ("../outer.txt", str(outer), "up/outer.txt"):
        assert "private words" not in agent.refused("get_changes", session=agent.id, path=path)


def test_a_childs_worktree_runs_no_set_up_command_and_no_hook(roost):
    repository, ran = Repository.create(roost.work / "hooked", {"a": "a"}), roost.folder / "ran"
    repository.write({".git/hooks/post-checkout": f"#!/bin/sh\necho hook >> {ran}\n"})
    (repository.path / ".git/hooks/post-checkout").chmod(0o755)
    agent = Agent.hosted(roost, cwd=str(repository.path))
    roost.new("demo", cwd=str(repository.path), worktree=True, setup=f"echo setup >> {ran}", ready=None)
    child = agent.start(worktree=True)
    assert roost.client.session(child).worktree and ran.read_text().split() == ["hook", "setup"]
    agent("send_message", session=child, text="say It is still the caller's.")
    roost.new("demo", cwd=str(repository.path), worktree=True, ready=None)
    assert ran.read_text().split() == ["hook", "setup"] * 2, "the person's set-up is still remembered"


def test_a_persons_session_takes_a_message_only_while_it_can_do_no_more_than_the_caller(roost, agent):
    def refusal(session):
        return agent.refused("send_message", session=session, text="say Hello.")

    other = roost.new("demo")
    agent("send_message", session=other, text="say Hello.")
    assert agent.finish(other)["reply"] == "Hello."
    assert "only the sessions that it started" in agent.refused("stop_session", session=other)
    set_mode(roost, other, "auto")
    assert "access `full`" in refusal(other)
    set_mode(roost, other, "ask")
    roost.client.send(other, "approve")
    roost.approval(other)
    assert "not idle" in refusal(other)
    roost.answer(other, "allow")  # in its terminal, that could have been "always"
    roost.rest(other)
    assert "access `full`" in refusal(other)
    assert "access `full`" in refusal(roost.new("demo", "--anything"))


def test_a_queue_that_a_person_has_paused_stays_paused(roost, agent):
    child = agent("start_session", agent="demo", prompt="hold never")["id"]
    roost.wait(child, "working")
    agent("send_message", session=child, text="say Next.")
    roost.client.interrupt(child)
    assert agent.finish(child)["outcome"] == "needs_person"
    assert "paused" in agent.refused("send_message", session=child, text="say Go on.")


def test_depth_is_limited_and_a_child_cannot_direct_its_parents(roost, agent):
    child = Agent(roost, agent.start())
    grandchild = Agent(roost, child.start())
    assert "2 levels" in grandchild.refused("start_session", agent="demo")
    for above in (grandchild.id, child.id, agent.id):
        assert "its parents" in grandchild.refused("send_message", session=above, text="say Hello.")
    agent("stop_session", session=child.id)
    assert "not running" in child.refused("start_session", agent="demo")
    roost.client.delete(child.id)
    assert "2 levels" in grandchild.refused("start_session", agent="demo")


def test_the_daemon_limits_the_count_even_of_starts_at_one_moment(roost, agent):
    def start(_):
        try:
            return roost.client.call(Session, "POST", "directing/sessions", NewChild(agent.caller, "demo")).id
        except TooMany:
            return None

    with ThreadPoolExecutor(directing.CHILDREN + 3) as pool:
        started = list(filter(None, pool.map(start, range(directing.CHILDREN + 3))))
    assert len(started) == directing.CHILDREN
    roost.client.request("POST", route("directing", "sessions", started[0], "stop"), agent.caller)
    assert start(None)
