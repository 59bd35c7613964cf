"""From a task to a merged branch, with real agents."""

from pathlib import Path

import pytest

from tests.workspace.repository import Repository

pytestmark = pytest.mark.slow

UNASKED = {"claude": ("--allowedTools", "Bash"), "codex": ("--sandbox", "danger-full-access")}


def ready(roost, session):
    """The session once it is idle. Codex may first ask whether to trust the worktree."""
    if roost.wait(session, lambda now: now.state in ("idle", "blocked")).state == "blocked":
        roost.wait_for_screen(session, "Trust and continue")
        roost.type(session, "\r")
    return roost.wait(session, "idle")


@pytest.mark.parametrize("agent", UNASKED)
def test_an_agents_work_is_committed_forked_merged_discarded_and_resumed(roost, agent, tmp_path):
    repository = Repository.create(roost.work, {"a.txt": "one\n"})
    (roost.user_home / ".gitconfig").write_text("[user]\nname = Me\nemail = me@example.org\n")
    session = roost.new(agent, *UNASKED[agent], worktree=True, ready=None)
    ready(roost, session)
    roost.client.send(session, f"@@sh echo two > a.txt ;; @@hold {tmp_path}/go")
    roost.wait(session, "working")
    assert "middle of a turn" in roost.refused("commit", session, "-m", "Early")
    (tmp_path / "go").touch()
    roost.rest(session)
    fork = ready(roost, roost.cli("fork", session, "--worktree"))
    assert Path(fork.cwd, "a.txt").read_text() == "two\n"
    roost.cli("discard", fork.id)

    roost.cli("commit", session, "-m", "Count on")
    repository.commit({"a.txt": "uno\n"})
    assert "was asked" in roost.run("merge", session, "--hand-over").stderr
    roost.rest(session)
    assert "conflicts with main" in roost.model.conversation()
    roost.ask(session, "@@sh git merge -X ours main ;; @@say Resolved.")
    roost.cli("merge", session, "--squash")
    assert (repository.path / "a.txt").read_text() == "two\n"
    assert repository.git("log", "-1", "--format=%an: %s") == "Me: Count on"

    roost.cli("discard", session)
    assert repository.branches() == ["main"]
    roost.cli("resume", session, "--restore")
    roost.ask(session, "@@say Back.")
    assert "conflicts with main" in roost.model.conversation()


def test_in_the_users_own_checkout_only_the_agents_files_are_committed(roost):
    repository = Repository.create(roost.work, dict.fromkeys(["agent", "both", "staged"], "one\n"))
    (roost.user_home / ".gitconfig").write_text("[user]\nname = Me\nemail = me@example.org\n")
    repository.write({"both": "the user's\n", "staged": "the user's\n"})
    repository.git("add", "staged")
    session = roost.new("claude", *UNASKED["claude"])
    roost.ask(session, "@@sh echo two | tee -a agent both new ;; @@say Done.")
    roost.client.request("GET", f"sessions/{session}/standing")  # the turn's last snapshot is taken by then
    repository.write({"later": "the user's\n"})
    assert roost.cli("commit", session, "-m", "Work").split()[-3:] == ["both", "later", "staged"]
    assert repository.git("show", "--name-only", "--format=").split() == ["agent", "new"]
    assert repository.git("status", "--porcelain") == "M both\nM  staged\n?? later"
    assert "no branch of its own" in roost.refused("merge", session)
