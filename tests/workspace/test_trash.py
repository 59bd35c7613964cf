"""A removed worktree can be brought back whole for 14 days."""

import json
import os
import shutil
import socket
import time
from pathlib import Path

import pytest

from roost.model.errors import Conflict
from roost.sessions.review.checkout import Checkout
from roost.sessions.review.trash import Trash
from roost.sessions.review.unsaved import inspect
from tests.rig.waiting import until
from tests.workspace.repository import Repository
from tests.workspace.test_worktrees import start, stopped_in_worktree

DAY = 86400
BRANCH = "roost-abc123"


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "앱 app", {"a.txt": "one\n", ".gitignore": ".env\ncache/\n"})


@pytest.fixture
def trash(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return Trash(tmp_path / "trees/.trash")


@pytest.fixture
def worktree(repository, trash, tmp_path):
    new = Checkout(repository.path, os.environ, tmp_path / "trees", "abc123", "")
    new.make()
    worktree = Repository(new.path)
    worktree.write({".env": "KEY=1\n"})
    return worktree


def collect_garbage(repository):
    repository.git("worktree", "prune")
    repository.git("reflog", "expire", "--expire=now", "--all")
    repository.git("gc", "--prune=now")


def refs(repository):
    return repository.git("for-each-ref", "--format=%(refname)").split()


def test_a_deleted_sessions_worktree_comes_back_by_its_id_after_gc(shared_roost, repository):
    roost = shared_roost
    session, worktree = stopped_in_worktree(roost, repository)
    branch = worktree.git("branch", "--show-current")
    worktree.write({".env": "KEY=1\n", "cache/big": "x" * 2_000_000})
    assert f"--restore {session}" in roost.run("delete", session).stderr
    assert not worktree.path.exists() and repository.branches() == ["main"]
    assert "2.0 MB" in next(row for row in roost.cli("worktrees").splitlines() if session in row)
    collect_garbage(repository)

    assert worktree.path.name in [
        w["name"] for w in json.loads(roost.cli("worktrees", "--restore", session, "--json"))
    ]
    assert (worktree.path / ".env").read_text() == "KEY=1\n"
    assert worktree.git("status", "--porcelain", "--branch") == f"## {branch}"
    assert "Nothing in the trash matches" in roost.refused("worktrees", "--restore", session)

    roost.cli("worktrees", "--remove", worktree.path.name)  # it has outlived its session
    roost.cli("worktrees", "--restore", session)
    assert (worktree.path / ".env").exists()


def test_a_session_gets_its_worktree_back_and_the_trash_is_emptied_only_when_meant(shared_roost, repository):
    roost = shared_roost
    session = start(roost, repository.path, worktree=True, name="trash")
    roost.client.stop(session.id)
    roost.cli("worktrees", "--remove", "trash")
    assert roost.client.session(session.id).worktree is None
    roost.cli("worktrees", "--restore", "trash")
    assert roost.client.session(session.id).worktree == session.worktree

    roost.client.delete(session.id)
    assert "Add --yes" in roost.refused("worktrees", "--empty-trash")
    roost.client.request("POST", "worktrees/trash/empty", {"names": ["another"]})
    assert [each["title"] for each in json.loads(roost.cli("worktrees", "--trash", "--json"))] == ["trash"]
    assert roost.cli("worktrees", "--empty-trash", "--yes") == "The trash is empty."
    assert refs(repository) == ["refs/heads/main"]


def test_what_a_failed_set_up_made_is_in_the_trash_until_it_expires(roost, repository):
    roost.run("new", "shell", "--cwd", str(repository.path), "--worktree", "--setup", "touch made; false")
    (made,) = roost.home.path.glob("worktrees/.trash/*/files/made")
    note = made.parents[1] / "note.json"
    roost.kill()
    saved = json.loads(note.read_text())
    saved["worktree"]["expires_at"] -= 14 * DAY
    note.write_text(json.dumps(saved))
    roost.start()
    until(lambda: not note.parent.exists())


@pytest.mark.parametrize("head", [("switch", BRANCH), ("switch", "-c", "mine"), ("switch", "--detach")])
def test_commits_and_staged_edited_and_untracked_files_all_come_back(repository, worktree, trash, head):
    def state():
        asked = [
            ("status", "-sb", "--ignored"),
            ("diff", "--cached"),
            ("diff",),
            ("log", "-p", "HEAD", BRANCH),
        ]
        return [worktree.git(*question) for question in asked]

    worktree.commit({"b.txt": "on its branch\n"})
    worktree.git(*head)
    worktree.commit({"c.txt": "on HEAD\n"})
    worktree.write({"a.txt": "staged\n"})
    worktree.git("add", "a.txt")
    worktree.write({"a.txt": "edited\n", "new.txt": "untracked\n"})
    before = state()
    trash.put(worktree.path, [], "")
    assert BRANCH not in repository.branches()
    collect_garbage(repository)
    trash.restore(worktree.path.name)
    assert state() == before and trash.all() == []
    assert not [ref for ref in refs(repository) if not ref.startswith("refs/heads/")]
    repository.git("fsck")


@pytest.mark.parametrize("moved", [True, False], ids=["moved on", "checked out"])
def test_a_branch_of_the_same_name_is_left_alone(repository, worktree, trash, moved):
    trash.put(worktree.path, [], "")
    repository.git("switch", "-c", BRANCH)
    if moved:
        repository.commit({"a.txt": "someone else's\n"})
        repository.git("switch", "main")
    theirs = repository.git("rev-parse", BRANCH)
    trash.restore(worktree.path.name)
    assert worktree.git("status", "--porcelain", "--branch") == f"## {BRANCH}-restored"
    trash.put(worktree.path, [], "")
    assert repository.git("rev-parse", BRANCH) == theirs and repository.branches() == ["main", BRANCH]


def test_a_restore_that_cannot_work_says_where_the_files_are(repository, worktree, trash, tmp_path):
    name = worktree.path.name
    trash.put(worktree.path, [], "")
    repository.path.rename(tmp_path / "moved")
    with pytest.raises(Conflict, match=r"no longer at .* Its files are in"):
        trash.restore(name)
    (tmp_path / "moved").rename(repository.path)
    worktree.path.mkdir()
    with pytest.raises(Conflict, match="taken the place"):
        trash.restore(name)
    worktree.path.rmdir()
    trash.restore(name)
    assert (worktree.path / ".env").exists()


def test_it_expires_after_14_days_and_takes_nothing_else_along(repository, worktree, trash, tmp_path):
    worktree.write({"cache/module/file": "read-only"})
    (worktree.path / "cache/link").symlink_to(repository.path)
    (worktree.path / "cache/module").chmod(0o500)
    trash.put(worktree.path, [], "")
    trash.sweep(time.time() + 13.9 * DAY)
    assert len(trash.all()) == 1
    trash.sweep(time.time() + 14.1 * DAY)
    assert not list((tmp_path / "trees/.trash").iterdir())
    assert refs(repository) == ["refs/heads/main"] and (repository.path / "a.txt").exists()


@pytest.mark.parametrize("step", range(6))
def test_a_crash_at_any_step_leaves_it_in_its_place_or_in_the_trash(
    repository, worktree, trash, monkeypatch, step
):
    steps = iter(range(100))

    def crashing(real):
        def run(*arguments, **options):
            done = real(*arguments, **options)
            if next(steps) == step:
                raise KeyboardInterrupt
            return done

        return run

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Path, "rename", crashing(Path.rename))
        patched.setattr(shutil, "rmtree", crashing(shutil.rmtree))
        trash.put(worktree.path, [], "")
        trash.restore(worktree.path.name)
        trash.put(worktree.path, [], "")
    trash.sweep(time.time())
    assert worktree.path.exists() != bool(trash.all())
    assert worktree.path.exists() == (BRANCH in repository.branches())
    assert len(repository.git("worktree", "list").splitlines()) == 1 + worktree.path.exists()
    for left in trash.all():
        trash.restore(left.name)
    assert worktree.git("status", "-sb", "--ignored") == f"## {BRANCH}\n!! .env"


def test_the_socket_of_gits_file_monitor_does_not_keep_it_from_the_trash(worktree, trash, monkeypatch):
    monkeypatch.chdir(worktree.git("rev-parse", "--absolute-git-dir"))
    with socket.socket(socket.AF_UNIX) as monitor:
        monitor.bind("fsmonitor--daemon.ipc")
        trash.put(worktree.path, [], "")
    assert len(trash.all()) == 1


def test_one_that_is_locked_is_kept(repository, worktree):
    repository.git("worktree", "lock", str(worktree.path))
    assert "locked" in inspect(worktree.path)[1]
