"""What a new session is started with: arguments, folder, model and mode, and several agents at once."""

import json
from pathlib import Path

import pytest

from roost.cli.commands import parse
from roost.model.errors import Invalid
from roost.model.launching import Offers
from roost.sessions.folders import projects
from tests.workspace.repository import Repository


@pytest.mark.parametrize(
    ("line", "name", "rest"),
    [
        ("run claude --continue", None, "--continue"),
        ("run claude --model opus --name n hello", "n", "--model opus hello"),
        ("run --name=n codex resume --last -- --name x", "n", "resume --last --name x"),
        ("new --name claude claude -c --worktree", "claude", "-c"),
        ("new acp -- opencode acp", None, "opencode acp"),
    ],
)
def test_what_is_not_roosts_goes_to_the_agent(line, name, rest):
    arguments = parse(line.split())[1]
    assert (arguments.name, arguments.rest) == (name, rest.split())


@pytest.mark.parametrize("line", ["new claude --promt hi", "run --continue claude", "new claude --name"])
def test_a_slip_is_not_handed_on(line):
    with pytest.raises(Invalid):
        parse(line.split())


def test_a_sessions_worktree_is_offered_as_its_repository(tmp_path):
    repository, own = Repository.create(tmp_path / "shop", {"web/a": ""}), tmp_path / "worktrees"
    roosts, agents, users = own / "shop-1", repository.path / ".agent/worktrees/x", tmp_path / "shop-next"
    for path in (roosts, agents, users):
        repository.git("worktree", "add", "--detach", str(path))
    used = [roosts / "web", own / "removed", agents, users, repository.path, tmp_path / "gone"]
    offered = [repository.path / "web", repository.path, users]
    assert projects(list(map(str, used)), own) == list(map(str, offered))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "model", "sent", "mode"),
    [
        ("claude", "sonnet", "sonnet", "plan"),
        ("codex", "gpt-6-sol", "gpt-6-sol", "plan"),
        ("pi", "mock/mock-2", "mock-2", "high"),
        ("opencode", "mock/mock-2", "mock-2", "plan"),
    ],
)
def test_the_first_message_goes_to_an_offered_model_and_mode(shared_roost, agent, model, sent, mode):
    roost = shared_roost
    offers = roost.client.call(Offers, "GET", f"providers/{agent}/offers")
    assert model in [each.id for each in offers.models] and mode in [each.id for each in offers.modes]
    before = len(roost.model.requests)
    session = roost.cli("new", agent, "--model", model, "--mode", mode, "--prompt", "@@say Set.")
    assert roost.wait(session, lambda now: now.last_line == "Set.").mode == mode
    first = roost.model.requests[before]
    assert sent in first["model"] and (mode != "plan" or "plan mode" in json.dumps(first).lower())
    roost.client.stop(session)


@pytest.mark.slow
def test_a_choice_that_could_not_hold_is_refused(shared_roost):
    assert "It offers" in shared_roost.refused("new", "claude", "--mode", "plna")
    assert "--prompt" in shared_roost.refused("new", "claude", "--mode", "plan", "do it")
    assert "cannot set" in shared_roost.refused("new", "shell", "--model", "x")


@pytest.mark.slow
def test_several_agents_begin_at_one_commit_and_outlast_one_that_fails(shared_roost):
    roost = shared_roost
    repository = Repository.create(roost.work, {"a": "first"})
    repository.git("branch", "earlier")
    repository.commit({"a": "second"})
    task = ("--worktree", "--prompt", "@@say Mine.")
    assert "nosuch" in roost.refused("new", "claude,codex", *task, "--base", "nosuch")
    setup = 'git -C "$ROOST_REPOSITORY" branch -f earlier main; true'
    done = roost.run("new", "claude:haiku,selesai,codex", *task, "--base", "earlier", "--setup", setup)
    assert done.returncode == 1 and "selesai did not start" in done.stderr
    ids = done.stdout.split()
    sessions = [roost.wait(each, lambda now: now.last_line == "Mine.") for each in ids]
    assert [(s.provider, s.compared) for s in sessions] == [("claude", ids), ("codex", ids)]
    assert [(Path(s.worktree) / "a").read_text() for s in sessions] == ["first", "first"]
    assert sessions[0].worktree != sessions[1].worktree
