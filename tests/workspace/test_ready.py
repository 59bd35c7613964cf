"""A new worktree is ready to work in: its base, included files, submodules and set-up."""

import os
import subprocess
from pathlib import Path

import pytest

from roost.model.errors import Invalid
from roost.sessions.review.checkout import Checkout
from roost.sessions.review.git import Git
from roost.sessions.review.origin import Origin
from roost.sessions.review.trash import Trash
from roost.sessions.review.unsaved import inspect
from tests.workspace.repository import Repository


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return Repository.create(tmp_path / "앱 app", {"a.txt": "one\n", ".gitignore": "*.env\ncache/\n"})


def make(source, tmp_path, tag="abc123", **options):
    new = Checkout(source.path, os.environ, tmp_path / "trees", tag, "", **options)
    new.make()
    return Repository(new.path)


def add_library(repository, tmp_path):
    library = Repository.create(tmp_path / "library", {"x.txt": "x\n"})
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "deps/lib")
    repository.commit({})
    return library


def test_the_base_decides_where_it_begins_and_which_branch_it_belongs_to(repository, tmp_path):
    repository.git("tag", "first")
    repository.git("branch", "stable")
    repository.git("update-ref", "refs/remotes/origin/stable", "HEAD")
    repository.commit({"a.txt": "two\n"})
    for tag, (base, parent) in enumerate(
        [("stable", "stable"), ("origin/stable", "stable"), ("first", "main")]
    ):
        worktree = make(repository, tmp_path, str(tag), base=base)
        assert (worktree.path / "a.txt").read_text() == "one\n"
        assert Origin.read(Git.looking(worktree.path)).parent == parent
    for bad in ("nowhere", "--detach", "HEAD:a.txt", "a\0"):
        with pytest.raises(Invalid, match="has no branch, tag or commit"):
            make(repository, tmp_path, base=bad)


def test_listed_files_are_copied_if_git_ignores_them_and_no_link_leads_out(repository, tmp_path):
    (tmp_path / "secret").write_text("outside")
    (repository.path / "out.env").symlink_to(tmp_path / "secret")
    (repository.path / "in.env").symlink_to(repository.path / "비밀 키.env")
    listed = "\ufeff*.env\r\n# a comment\r\n!no.env\r\ncache/\r\nnotes.txt\r\na.txt"
    repository.write(dict.fromkeys(["비밀 키.env", "no.env", "cache/a/b", "notes.txt", "a.txt"], "mine"))
    repository.write({".worktreeinclude": listed})
    (repository.path / "비밀 키.env").chmod(0o600)
    worktree = make(repository, tmp_path)
    assert sorted(os.listdir(worktree.path)) == [
        ".git",
        ".gitignore",
        "a.txt",
        "cache",
        "in.env",
        "비밀 키.env",
    ]
    assert (worktree.path / "in.env").read_text() == (worktree.path / "cache/a/b").read_text() == "mine"
    assert (worktree.path / "in.env").resolve().parent == worktree.path
    assert (worktree.path / "비밀 키.env").stat().st_mode & 0o777 == 0o600
    assert worktree.git("status", "--porcelain") == ""

    repository.write({".gitignore": "*.env\nnotes.txt\n"})  # not in the worktree, where it would be committed
    assert make(repository, tmp_path, "second").git("status", "--porcelain") == ""
    repository.write({".worktreeinclude": listed.encode("utf-16")})
    with pytest.raises(Invalid, match="Save it as UTF-8"):
        make(repository, tmp_path, "third")


def test_a_fork_begins_with_the_originals_files_as_they_are(repository, tmp_path):
    add_library(repository, tmp_path)
    repository.write({".git/info/exclude": ".worktreeinclude", ".worktreeinclude": "*.env", "x.env": "old"})
    original = make(repository, tmp_path)
    original.commit({"gone.txt": "1", "was a file": "1"})
    Repository(original.path / "deps/lib").commit({"x.txt": "committed\n"})
    for name in ("gone.txt", "was a file"):
        (original.path / name).unlink()
    files = {"a.txt": "edited", "was a file/new": "new", "deps/lib/y.txt": "inside", "x.env": "new"}
    original.write(files)
    before = original.git("status", "--porcelain")
    fork = make(original, tmp_path, "fork", fork=True)
    assert {name: (fork.path / name).read_text() for name in files} == files
    assert (fork.path / "deps/lib/x.txt").read_text() == "committed\n"
    assert fork.git("status", "--porcelain") == original.git("status", "--porcelain") == before
    assert (fork.path.name, Origin.read(Git.looking(fork.path)).parent) == ("앱 app-fork", "main")


def test_submodules_are_filled_and_their_work_is_kept_also_through_the_trash(repository, tmp_path):
    library = add_library(repository, tmp_path)
    Repository(repository.path / "deps/lib").commit({"x.txt": "not pushed\n"})
    repository.commit({})
    config = repository.git("config", "--local", "--list")
    worktree = make(repository, tmp_path)
    inner = Repository(worktree.path / "deps/lib")
    assert (inner.path / "x.txt").read_text() == "not pushed\n"
    assert inner.git("remote", "get-url", "origin") == str(library.path)
    assert repository.git("config", "--local", "--list") == config
    assert inspect(worktree.path)[1] is None

    inner.write({"x.txt": "edited\n"})
    assert "deps/lib has uncommitted work" in inspect(worktree.path)[1]
    inner.git("switch", "-c", "aside")
    inner.commit({})
    worktree.git("submodule", "update")
    assert "deps/lib has commits" in inspect(worktree.path)[1]
    inner.write({"y.txt": "untracked\n"})
    trash = Trash(tmp_path / "trees/.trash")
    trash.put(worktree.path, [], "")
    repository.git("gc", "--prune=now")
    trash.restore(worktree.path.name)
    assert (inner.git("show", "aside:x.txt"), inner.git("status", "--porcelain")) == ("edited", "?? y.txt")
    worktree.git("submodule", "deinit", "--force", "--all")
    assert "has commits" in inspect(worktree.path)[1]


def test_the_set_up_is_live_and_remembered_and_a_repositorys_own_needs_consent(shared_roost, repository):
    roost = shared_roost
    new = ("new", "shell", "--cwd", str(repository.path), "--worktree")

    def made(*options):
        done = roost.run(*new, *options, "--", "sleep", "600")
        assert done.returncode == 0, done.stderr
        file = Path(roost.client.session(done.stdout.strip()).worktree, "made")
        return file.exists() and file.read_text().strip(), done.stderr

    repository.commit({".roost-setup": "\ufeffecho theirs > made\r\n"})
    ran, said = made()
    assert not ran and "echo theirs > made" in said and "--trust-setup" in said
    assert made("--trust-setup")[0] == made()[0] == "theirs"
    repository.commit({".roost-setup": "echo changed > made # \x1b[2K"})
    ran, said = made()
    assert ran == "theirs" and "changed > made # \\x1b[2K" in said

    go = repository.path / "go"
    waiting = f"echo 설치 중; until [ -e '{go}' ]; do sleep .05; done; echo mine > made"
    command = [*roost.command, *new, "--setup", waiting, "--", "sleep", "600"]
    with subprocess.Popen(command, env=roost.env, stderr=subprocess.PIPE, text=True) as cli:
        assert "설치 중\n" in iter(cli.stderr.readline, "")
        go.touch()
    assert roost.run(*new, "--setup", "false").returncode
    assert made()[0] == "mine"
    assert not made("--setup", "")[0] and not made()[0]
