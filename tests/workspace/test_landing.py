"""Committing, merging, pushing and discarding, with real git."""

import asyncio
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from roost.model.errors import Conflict, Invalid, Unavailable
from roost.model.landing import Merge
from roost.sessions.review import committing, job, merging, pushing
from roost.sessions.review.changes import changes
from roost.sessions.review.job import user_git
from roost.sessions.review.scratch import sweep
from roost.sessions.review.unsaved import inspect
from tests.rig.waiting import until
from tests.workspace.repository import Repository
from tests.workspace.test_ready import add_library, make
from tests.workspace.test_worktrees import start

LINES = "".join(f"{number}\n" for number in range(20))


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    files = {"a.txt": LINES, "mine.txt": "mine\n", ".gitignore": "*.env\ntools/\n"}
    repository = Repository.create(tmp_path / "앱 app", files)
    (tmp_path / "identity").write_text("[user]\nname = Me\nemail = me@example.org\n")
    (tmp_path / ".gitconfig").write_text(f'[includeIf "gitdir:{repository.path}/"]\npath = identity\n')
    return repository


@pytest.fixture
def worktree(repository, tmp_path):
    return make(repository, tmp_path)


def git_in(checkout):
    return user_git(checkout.path, {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"]})


def merge(worktree, **options):
    return merging.merge(git_in(worktree), Merge(**options), worktree.path.parents[1] / "merging")


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def uncommitted_work(repository):
    repository.write({"mine.txt": "staged\n"})
    repository.git("add", "mine.txt")
    repository.write({"mine.txt": "edited\n", "notes.txt": "untracked\n"})
    return work_in(repository)


def work_in(checkout):
    return [checkout.git(*ask) for ask in (("status", "--porcelain"), ("diff",), ("diff", "--cached"))]


def assert_nothing_half_done(repository, worktrees):
    left = [
        p for name in ("*.lock", "MERGE_HEAD", "roost-merge") for p in (repository.path / ".git").rglob(name)
    ]
    assert not left and len(repository.git("worktree", "list").splitlines()) == 1 + worktrees
    repository.git("fsck")


@pytest.mark.parametrize("squash", [False, True])
@pytest.mark.parametrize("checked_out", [True, False])
def test_a_merge_leaves_the_users_own_work_as_it_is(repository, worktree, squash, checked_out):
    worktree.commit({"a.txt": f"first\n{LINES}"})
    repository.commit({"a.txt": f"{LINES}last\n"})
    if not checked_out:
        repository.git("switch", "-c", "elsewhere")
    before = uncommitted_work(repository)
    assert merge(worktree, squash=squash).result == "done"
    assert repository.git("show", "main:a.txt") == f"first\n{LINES}last"
    assert repository.git("log", "-1", "--format=%an", "main") == "Me"
    assert len(repository.git("log", "-1", "--format=%p", "main").split()) == 2 - squash
    assert (repository.path / "a.txt").read_text().startswith("first") == checked_out
    assert work_in(repository) == before
    assert merge(worktree, squash=squash).result == "nothing" and inspect(worktree.path)[1] is None
    assert_nothing_half_done(repository, 1)


@pytest.mark.parametrize("squash", [False, True])
def test_a_second_merge_after_a_squash_brings_only_what_is_new(repository, worktree, squash):
    worktree.commit({"b.txt": "one\n", "c.txt": "one\n"})
    merge(worktree, squash=True, message="# 첫 번째")
    assert repository.git("log", "-1", "--format=%s") == "# 첫 번째"
    repository.commit({"c.txt": "the user's\n"})
    worktree.commit({"b.txt": "two\n"})
    assert "unmerged" in inspect(worktree.path)[1]
    assert merge(worktree, squash=squash).result == "done"
    assert [(repository.path / name).read_text() for name in ("b.txt", "c.txt")] == ["two\n", "the user's\n"]
    assert "Squashed" not in repository.git("log", "--format=%s") and inspect(worktree.path)[1] is None


def test_a_commit_that_takes_back_part_of_a_squash_is_still_to_be_merged(repository, worktree):
    worktree.commit({"b.txt": "kept\n", "debug.txt": "by mistake\n"})
    merge(worktree, squash=True)
    worktree.git("rm", "debug.txt")
    worktree.commit({})
    assert "unmerged" in inspect(worktree.path)[1]
    assert [(file.path, file.status) for file in changes(str(worktree.path)).files] == [
        ("debug.txt", "deleted")
    ]
    assert merge(worktree, squash=True).result == "done" and not (repository.path / "debug.txt").exists()


def test_what_came_from_the_remote_is_neither_shown_nor_squashed_as_the_agents(repository, worktree):
    repository.commit({"colleague.txt": "fetched, and not pulled\n"})
    repository.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repository.git("reset", "--hard", "HEAD~")
    worktree.commit({"b.txt": "new\n"})
    worktree.git("rebase", "origin/main")
    assert [file.path for file in changes(str(worktree.path)).files] == ["b.txt"]
    repository.commit({"c.txt": "not pushed\n"})
    with pytest.raises(Conflict, match="Pull first"):
        merge(worktree, squash=True)
    repository.git("reset", "--hard", "HEAD~")
    assert merge(worktree, squash=True).result == "done"
    assert repository.git("rev-parse", "main~") == repository.git("rev-parse", "origin/main")


def test_no_merge_is_made_of_half_a_rebase_or_against_merge_ff(repository, worktree):
    worktree.commit({"b.txt": "one\n"})
    worktree.commit({"c.txt": "two\n"})
    worktree.git("-c", "sequence.editor=sed -i.old 1s/pick/edit/", "rebase", "-i", "main")
    with pytest.raises(Conflict, match="unfinished"):
        merge(worktree)
    worktree.git("rebase", "--abort")
    repository.commit({"d.txt": "the user's\n"})
    repository.git("config", "merge.ff", "only")
    with pytest.raises(Conflict, match="no merge commit"):
        merge(worktree)
    assert merge(worktree, squash=True).result == "done"


def test_a_squash_by_hand_counts_as_safe_only_if_it_has_the_very_same_change(repository, worktree):
    worktree.commit({"a.txt": f"  first\n{LINES}"})
    repository.commit({"a.txt": f"first\n{LINES}"})
    assert "unmerged" in inspect(worktree.path)[1]
    repository.commit({"a.txt": f"{LINES}last\n"})
    repository.git("merge", "--squash", "roost-abc123")
    repository.commit({})
    repository.commit({"a.txt": "rewritten since\n"})
    assert inspect(worktree.path)[1] is None


def test_a_merge_that_cannot_be_done_says_why_and_changes_nothing(repository, worktree):
    def refused(result="failed"):
        before = repository.git("for-each-ref"), work_in(repository), work_in(worktree)
        outcome = merge(worktree)
        assert (repository.git("for-each-ref"), work_in(repository), work_in(worktree)) == before
        assert_nothing_half_done(repository, 1)
        assert outcome.result == result
        return outcome

    worktree.write({"mine.txt": "the agent's\n", "한 글.txt": "the agent's\n", "x.env": "the agent's"})
    assert refused().files == ["mine.txt", "한 글.txt"]
    worktree.git("add", "--force", "x.env")
    worktree.commit({})
    (repository.path / "mine.txt").unlink()
    assert refused().files == ["mine.txt"]
    repository.git("restore", "mine.txt")
    repository.write({"x.env": "ignored, and the only copy"})
    assert "x.env" in refused().output
    repository.commit({"한 글.txt": "the user's\n"})
    assert refused("conflict").files == ["한 글.txt"]
    with pytest.raises(Invalid, match="no local branch"):
        merge(worktree, into="--force")
    repository.git("rm", "한 글.txt")
    repository.commit({})
    repository.git("-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD~")
    with pytest.raises(Conflict, match="being rebased"):
        merge(worktree)


def test_the_users_hooks_and_signature_apply_and_a_target_that_moves_is_left_alone(
    repository, worktree, tmp_path
):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    settings = {"gpg.format": "ssh", "user.signingKey": str(tmp_path / "key"), "commit.gpgSign": "true"}
    repository.commit({"theirs.txt": "1"})
    for setting in (settings | {"core.hooksPath": "tools/hooks"}).items():
        repository.git("config", *setting)
    hooks = repository.path / "tools/hooks"
    script(hooks / "commit-msg", 'grep -q ^fix "$1" || { echo "Begin with fix"; exit 1; }')
    script(hooks / "post-merge", f"pwd >> {tmp_path}/merged")
    worktree.write({"b.txt": "new\n"})
    failed = committing.commit(git_in(worktree), "Add", None)
    assert (failed.result, failed.output, work_in(worktree)[0]) == ("failed", "Begin with fix", "?? b.txt")
    assert committing.commit(git_in(worktree), "fix: add", None).result == "done"
    assert "Begin with fix" in merge(worktree).output

    script(hooks / "pre-merge-commit", "exec tools/check")
    script(repository.path / "tools/check", "git update-ref refs/heads/main main~")
    with pytest.raises(Conflict, match="moved meanwhile"):
        merge(worktree, message="fix: merge")
    repository.git("reset", "--hard", "main@{1}")
    script(repository.path / "tools/check", "test -e b.txt -a -e theirs.txt")
    assert merge(worktree, message="fix: merge").result == "done"
    assert all("gpgsig" in repository.git("cat-file", "commit", each) for each in ("main", "main^2"))
    assert (tmp_path / "merged").read_text() == f"{repository.path}\n"


def test_a_commit_of_some_files_leaves_the_others_staged_or_not(repository):
    before = uncommitted_work(repository)
    repository.write({"[new]*.txt": "new\n"})
    repository.git("mv", "a.txt", "b.txt")
    outcome = committing.commit(git_in(repository), "Work", ["[new]*.txt", "a.txt", "b.txt"])
    assert outcome.files == ["mine.txt", "notes.txt"] and work_in(repository) == before
    assert repository.git("ls-tree", "--name-only", "HEAD").split() == [
        ".gitignore",
        "[new]*.txt",
        "b.txt",
        "mine.txt",
    ]


@pytest.mark.parametrize("chosen", [None, ["mine.txt", ".gitignore"]])
def test_a_file_that_was_taken_out_of_git_is_not_committed_again(repository, chosen):
    repository.git("rm", "--cached", "mine.txt")
    repository.write({".gitignore": "mine.txt\n", "mine.txt": "a secret\n"})
    assert committing.commit(git_in(repository), "Untrack", chosen).result == "done"
    assert repository.git("ls-tree", "--name-only", "HEAD").split() == [".gitignore", "a.txt"]
    assert (repository.path / "mine.txt").read_text() == "a secret\n" and not any(work_in(repository))


def test_a_repository_in_the_checkout_is_not_committed_as_an_empty_folder(worktree):
    Repository.create(worktree.path / "site", {"index.html": "new\n"})
    outcome = committing.commit(git_in(worktree), "Add a site", None)
    assert (outcome.result, outcome.files) == ("failed", ["site"])


def test_a_conflict_is_committed_only_once_its_markers_are_gone(repository, worktree):
    worktree.commit({"a.txt": "the agent's\n"})
    repository.commit({"a.txt": "the user's\n"})
    subprocess.run(["git", "merge", "main"], cwd=worktree.path, env=git_in(worktree).env)
    assert committing.commit(git_in(worktree), "Resolve", None).files == ["a.txt"]
    worktree.write({"a.txt": "both\n"})
    with pytest.raises(Conflict, match="unfinished"):
        committing.commit(git_in(worktree), "Only a part", ["a.txt"])
    assert committing.commit(git_in(worktree), "Resolve", None).result == "done"
    assert worktree.git("status", "--porcelain") == "" and merge(worktree).result == "done"


def test_work_in_a_submodule_is_committed_and_outlives_its_worktree(repository, tmp_path):
    add_library(repository, tmp_path)
    worktree = make(repository, tmp_path)
    worktree.write({"deps/lib/x.txt": "by the agent\n"})
    script(repository.path / ".git/hooks/pre-commit", "exit 1")
    assert committing.commit(git_in(worktree), "Work", None).text.startswith("Only the work inside")
    (repository.path / ".git/hooks/pre-commit").unlink()
    assert committing.commit(git_in(worktree), "Work", None).result == "done"
    repository.git("submodule", "deinit", "--all")
    with pytest.raises(Conflict, match="only this worktree has"):
        merge(worktree)
    repository.git("submodule", "update", "--init")
    assert merge(worktree, squash=True).result == "done" and inspect(worktree.path)[1] is None
    shutil.rmtree(repository.path / ".git/worktrees")
    repository.git("submodule", "update", "--no-fetch")
    assert (repository.path / "deps/lib/x.txt").read_text() == "by the agent\n"


def test_a_push_never_forces_and_makes_the_worktree_safe_to_remove(repository, worktree, tmp_path):
    worktree.commit({"b.txt": "new\n"})
    with pytest.raises(Conflict, match="no remote"):
        pushing.push(git_in(worktree), False)
    remote = Repository.create(tmp_path / "remote")
    repository.git("remote", "add", "origin", "git@github.com:me/app.git")
    repository.git("config", f"url.{remote.path}.insteadOf", "git@github.com:me/app.git")
    repository.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*")
    repository.git("remote", "set-branches", "origin", "main")
    pushed = pushing.push(git_in(worktree), False)
    assert pushed.url == "https://github.com/me/app/compare/main...roost-abc123?expand=1"
    assert remote.branches() == ["roost-abc123"] and inspect(worktree.path)[1] is None

    script(tmp_path / "bin/gh", 'echo "$@" >&2; echo https://github.com/me/app/pull/7')  # a stand-in
    git = git_in(worktree).using({"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
    assert pushing.push(git, True).url == "https://github.com/me/app/pull/7"
    worktree.git("commit", "--amend", "--message", "Rewritten")
    assert "1 unmerged commit" in inspect(worktree.path)[1]
    refused = pushing.push(git, True)
    assert refused.result == "failed" and "non-fast-forward" in refused.output
    assert remote.git("rev-parse", "roost-abc123") == pushed.commit


@pytest.mark.parametrize(
    ("remote", "link"),
    [
        ("https://me:token@github.com/me/app.git", "https://github.com/me/app/compare/main...a%23b?expand=1"),
        (
            "ssh://git@git.example.org:2222/me/app",
            "https://git.example.org/me/app/compare/main...a%23b?expand=1",
        ),
        (
            "git@bitbucket.org:me/app.git",
            "https://bitbucket.org/me/app/pull-requests/new?source=a%23b&dest=main",
        ),
        ("/srv/app.git", None),
        ("file:///srv/app.git", None),
    ],
)
def test_the_compare_link_follows_from_the_remote(remote, link):
    assert pushing.compare_link(remote, "main", "a#b") == link


def test_the_whole_way_on_the_command_line(roost, repository, tmp_path):
    roost.kill()
    (roost.user_home / ".profile").write_text(
        "export GIT_AUTHOR_NAME=Login GIT_COMMITTER_NAME=Login EMAIL=a@b.c\n"
    )
    roost.env["SHELL"] = "/bin/sh"
    roost.start()
    session = roost.new("demo", cwd=str(repository.path), worktree=True)
    worktree = Repository(Path(roost.client.session(session).worktree))
    worktree.write({"a.txt": "the agent's\n"})
    repository.commit({"a.txt": "the user's\n"})
    assert roost.cli("commit", session, "-m", "Work").startswith("Committed")
    assert worktree.git("log", "-1", "--format=%an") == "Login"
    conflict = roost.run("merge", session)
    assert conflict.returncode == 1 and "  a.txt\n" in conflict.stderr and "--hand-over" in conflict.stderr
    assert json.loads(roost.run("merge", session, "--hand-over", "--json").stdout)["result"] == "handed_over"
    roost.until(session, lambda: any("- a.txt" in text for text in roost.texts(session, "user")))
    assert "no remote" in roost.refused("push", session)

    worktree.write({"new.txt": "not committed\n"})
    for _ in ("once", "and again"):
        roost.cli("discard", session)
    assert roost.client.session(session).archived and repository.branches() == ["main"]
    assert "--restore" in roost.refused("resume", session)
    roost.cli("resume", session, "--restore")
    assert roost.wait(session, "idle").worktree == str(worktree.path)
    assert worktree.git("status", "--porcelain") == "?? new.txt"

    plain = start(roost, roost.work).id
    assert "not in a git repository" in roost.refused("merge", plain)
    assert "no worktree" in roost.refused("discard", plain) and roost.client.session(plain).state != "ended"


WRITING = "reset|merge|commit|update-ref|write-tree|branch"


def killed_at_each_step(roost, tmp_path, prepare, action, body):
    """Kill the daemon just after the first git command that writes, then the second, and so on."""
    steps, last = tmp_path / "steps", tmp_path / "last"
    script(
        tmp_path / "bin/git",
        f"""{shutil.which("git")} "$@"; status=$?
        if [ -e {last} ] && echo " $* " | grep -Eq ' ({WRITING}) '; then
            echo >> {steps}; read step pid < {last}
            [ $(wc -l < {steps}) = $step ] && kill -9 $pid
        fi; exit $status""",
    )
    roost.kill()
    roost.env["PATH"] = f"{tmp_path}/bin:{roost.env['PATH']}"
    (roost.user_home / ".profile").write_text(f"export PATH={roost.env['PATH']}\n")
    roost.start()
    for step in range(1, 20):
        session = prepare(step)
        steps.write_text("")
        last.write_text(f"{step} {roost._process.pid}\n")
        try:
            roost.client.request("POST", f"sessions/{session}/{action}", body)
            assert step > 4, "the steps were not counted"
            return
        except Unavailable:
            last.unlink()
        roost.kill()
        roost.start()
        yield step
    pytest.fail("it never ran to its end")


def test_a_daemon_killed_at_any_step_of_a_merge_leaves_it_whole(roost, repository, tmp_path):
    def prepare(step):
        worktree.commit({"b.txt": f"{step}\n"})
        return session.id

    repository.git("config", "include.path", str(tmp_path / "identity"))
    session = start(roost, repository.path, worktree=True)
    worktree, before = Repository(Path(session.worktree)), uncommitted_work(repository)
    for step in killed_at_each_step(roost, tmp_path, prepare, "merge", {"squash": True}):
        assert b'"nothing"' in roost.client.request(
            "POST", f"sessions/{session.id}/merge"
        )  # it waits its turn
        assert (repository.path / "b.txt").read_text() == f"{step}\n" and work_in(repository) == before
        assert_nothing_half_done(repository, 1)


def test_a_daemon_killed_at_any_step_of_a_discard_loses_nothing(roost, repository, tmp_path):
    session = start(roost, repository.path, worktree=True)
    worktree = Repository(Path(session.worktree))
    worktree.commit({"b.txt": "committed\n"})
    before = uncommitted_work(worktree), worktree.git("log", "--decorate-refs=refs/heads")
    for _ in killed_at_each_step(roost, tmp_path, lambda step: session.id, "discard", None):
        until(lambda: worktree.path.exists() or not list(repository.path.glob(".git/worktrees/*")))
        until(lambda: len(list(roost.home.path.glob("worktrees/.trash/*"))) != worktree.path.exists())
        assert_nothing_half_done(repository, worktree.path.exists())
        assert len(repository.branches()) == 1 + worktree.path.exists()
        roost.client.request("POST", f"sessions/{session.id}/worktree/restore")
        assert (work_in(worktree), worktree.git("log", "--decorate-refs=refs/heads")) == before


@pytest.mark.parametrize("signal", ["TERM", "KILL"])
def test_a_merge_whose_own_process_is_ended_changes_nothing(repository, worktree, tmp_path, signal):
    worktree.commit({"b.txt": "new\n"})
    the_job = "$(cut -d ' ' -f 4 /proc/$PPID/stat)"
    stay = "sleep 600" if signal == "TERM" else "kill $PPID"
    script(repository.path / ".git/hooks/pre-commit", f"echo Checking; kill -{signal} {the_job}; {stay}")
    before, scratch = repository.git("for-each-ref"), tmp_path / "merging"
    ended = job.run(merging.merge, git_in(worktree), Merge(squash=True), scratch)
    if signal == "TERM":  # as at its time limit
        assert asyncio.run(ended).output.startswith("Checking\nIt was ended")
    else:
        with pytest.raises(Unavailable, match="broke off"):
            asyncio.run(ended)
        sweep(scratch)
    assert repository.git("for-each-ref") == before and not list(scratch.iterdir())
    assert_nothing_half_done(repository, 1)
