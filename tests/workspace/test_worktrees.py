import json
import sys
from pathlib import Path

import psutil
import pytest

from roost.model.changes import Changes
from roost.model.errors import Conflict, Invalid, NotFound
from roost.model.review import Worktree
from tests.rig.waiting import until
from tests.workspace.repository import Repository


@pytest.fixture
def roost(shared_roost):
    return shared_roost


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "앱 app", {"src/a.txt": "one\n", ".gitignore": ".env\n"})


def start(roost, folder, **fields):
    session = roost.new("shell", "sleep", "600", ready="unknown", cwd=str(folder), **fields)
    return roost.client.session(session)


def stopped_in_worktree(roost, repository):
    session = start(roost, repository.path, worktree=True)
    roost.client.stop(session.id)
    return session.id, Repository(Path(session.worktree))


def remove(roost, session):
    roost.client.request("DELETE", f"sessions/{session}/worktree")


def worktrees(roost):
    return {worktree.path: worktree for worktree in roost.client.call(list[Worktree], "GET", "worktrees")}


def test_a_session_starts_in_its_own_worktree_after_the_set_up_and_takes_it_along_when_deleted(
    roost, repository
):
    repository.write({".env": "KEY=1\n", "src/a.txt": "not committed\n"})
    options = ("--worktree", "--name", "로그인 Fix!", "--setup", 'cp "$ROOST_REPOSITORY/.env" .')
    program = ("sh", "-c", "cat .env a.txt; git branch --show-current; sleep 600")
    session = roost.cli("new", "shell", "--cwd", str(repository.path / "src"), *options, "--", *program)
    branch = f"roost-로그인-fix-{session[:6]}"
    roost.wait_for_screen(session, f"KEY=1\none\n{branch}")
    started = roost.wait(session, lambda now: now.branch == branch)
    assert started.cwd == f"{started.worktree}/src"
    assert repository.git("status", "--porcelain", "--branch") == "## main\n M src/a.txt"
    assert "is open in it" in roost.refused("worktrees", "--remove", session)

    roost.client.stop(session)
    assert roost.cli("delete", session) == ""
    assert not Path(started.worktree).exists()
    assert repository.branches() == ["main"] and len(repository.git("worktree", "list").splitlines()) == 1


def test_its_changes_are_against_where_it_branched_even_after_a_rebase(roost, repository):
    session, worktree = stopped_in_worktree(roost, repository)
    worktree.commit({"committed.txt": "by the agent\n"})
    worktree.write({"new.txt": "not yet\n"})
    repository.commit({"theirs.txt": "by someone else\n"})
    for _ in ("before the rebase", "after it"):
        changes = roost.client.call(Changes, "GET", f"sessions/{session}/changes")
        assert [file.path for file in changes.files] == ["committed.txt", "new.txt"]
        assert changes.branched_from == "main"
        worktree.git("rebase", "main")
    assert "committed.txt (added, +1 -0)\n@@ -0,0 +1 @@\n+by the agent\n" in roost.cli("changes", session)


def test_a_start_that_fails_says_why_and_leaves_no_session_worktree_or_branch(roost, repository, tmp_path):
    before = roost.client.sessions(history=True), worktrees(roost)
    server = f"{sys.executable} -c 'import time; time.sleep(600)' & echo $! > {tmp_path}/pid"
    setup = f"touch made; {server}; echo 설치 실패 >&2; exit 7"
    said = roost.run("new", "shell", "--cwd", str(repository.path), "--worktree", "--setup", setup).stderr
    assert "failed with status 7" in said and said.endswith("설치 실패\n")
    pid = int((tmp_path / "pid").read_text())
    until(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE)
    with pytest.raises(Invalid, match="no-such-program"):
        roost.new("shell", "no-such-program", cwd=str(repository.path), worktree=True)
    with pytest.raises(Invalid, match="not in a git repository"):
        start(roost, tmp_path, worktree=True)
    with pytest.raises(Invalid, match="Commit something first"):
        start(roost, Repository.create(tmp_path / "fresh").path, worktree=True)
    with pytest.raises(Invalid, match="--worktree"):
        start(roost, repository.path, setup="true")
    assert (roost.client.sessions(history=True), worktrees(roost)) == before
    assert repository.branches() == ["main"] and len(repository.git("worktree", "list").splitlines()) == 1


def test_a_worktree_is_kept_while_it_holds_any_kind_of_work(roost, repository):
    def refused(reason):
        with pytest.raises(Conflict, match=reason):
            remove(roost, session)

    session, worktree = stopped_in_worktree(roost, repository)
    branch = worktree.git("branch", "--show-current")
    repository.git("config", "status.showUntrackedFiles", "no")
    worktree.write({"notes/new.txt": "work\n"})
    refused("untracked files")
    worktree.git("add", "--all")
    refused("uncommitted changes")
    worktree.commit({})
    refused("1 unmerged commit")
    worktree.git("switch", "--detach", "main")
    refused("1 unmerged commit")
    repository.git("merge", branch)
    worktree.commit({"detached.txt": "on no branch\n"})
    refused("1 unmerged commit")
    worktree.git("switch", branch)
    worktree.git("update-index", "--assume-unchanged", "src/a.txt")
    worktree.write({"src/a.txt": "hidden from git status\n"})
    refused("src/a.txt")
    worktree.write({"src/a.txt": "one\n"})
    worktree.git("update-index", "--no-assume-unchanged", "src/a.txt")

    remove(roost, session)
    assert not worktree.path.exists() and repository.branches() == ["main"]
    assert roost.client.session(session).worktree is None
    with pytest.raises(NotFound, match="no worktree"):
        remove(roost, session)


def test_a_worktree_that_another_session_uses_outlives_its_own_and_stays_listed(roost, repository, tmp_path):
    session, worktree = stopped_in_worktree(roost, repository)
    (tmp_path / "shortcut").symlink_to(worktree.path)
    guest = start(roost, tmp_path / "shortcut/src", name="guest")
    assert "Its worktree is kept" in roost.cli("delete", session)
    listed = worktrees(roost)[str(worktree.path)]
    assert (listed.session, listed.kept_because) == (None, "the session “guest” is open in it")

    roost.client.stop(guest.id)
    left = json.loads(roost.cli("worktrees", "--remove", listed.name, "--json"))
    assert listed.name not in [other["name"] for other in left] and not worktree.path.exists()
