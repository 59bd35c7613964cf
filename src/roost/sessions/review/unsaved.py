"""Telling whether a worktree holds work that exists nowhere else. Everything here blocks."""

import os
from collections.abc import Collection
from pathlib import Path

from roost.sessions.review import submodules
from roost.sessions.review.git import Git, GitError
from roost.sessions.review.origin import Origin
from roost.sessions.review.repository import commit_of, current_branch, main_checkout, tip_of
from roost.sessions.review.squashes import is_squashed, squashed_anywhere


def inspect(path: Path, trusted: Collection[str] = ()) -> tuple[str | None, str | None]:
    """A worktree's branch, and the reason why it must be kept, if there is one."""
    try:
        git = Git.looking(path, trusted)
        origin = Origin.read(git)
        if origin is None:
            return None, "Roost did not make it"
        branch = current_branch(git)
        work = _unsaved_files(git) or _in_submodules(git) or _lone_commits(git, origin, branch)
        return branch, work or lock_on(path)
    except GitError as error:
        return None, f"it cannot be checked ({error})"


def lock_on(path: Path) -> str | None:
    return "it is locked with `git worktree lock`" if Git.looking(path).own_path("locked").exists() else None


def _unsaved_files(git: Git) -> str | None:
    status = git.run("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty")
    if entries := status.splitlines():
        untracked = all(entry.startswith(b"??") for entry in entries)
        return "it has untracked files" if untracked else "it has uncommitted changes"
    for entry in git.run("ls-files", "-z", "-v").split(b"\0")[:-1]:
        if not entry.startswith(b"H") and os.path.lexists(git.folder / os.fsdecode(entry[2:])):
            return f"git was told not to look for changes in {entry[2:].decode(errors='replace')}"
    return None


def _in_submodules(git: Git) -> str | None:
    for folder in submodules.filled(git):
        if _unsaved_files(Git.looking(folder)):
            return f"its submodule {folder.relative_to(git.folder)} has uncommitted work"
    name = submodules.with_lone_commits(git, main_checkout(git))
    return name and f"its submodule {name} has commits that are neither merged nor pushed"


def _lone_commits(git: Git, origin: Origin, branch: str | None) -> str | None:
    """Commits that no other branch and no remote has, and that were not squashed into one."""
    tips = {tip for tip in (commit_of(git, "HEAD"), tip_of(git, origin.branch)) if tip}
    others = [f"--exclude={own}" for own in {origin.branch, branch or origin.branch}]
    others += ["--branches", "--remotes", "--tags"]
    parents = [f"refs/{kind}/{origin.parent}" for kind in ("heads", "remotes/*") if origin.parent]
    targets = {*git.line("for-each-ref", "--format=%(objectname)", *parents, "refs/remotes/*/HEAD").split()}

    def lone(*commits: str) -> int:
        return int(git.line("rev-list", "--count", *commits, "--not", *others, "--")) if commits else 0

    def is_safe(tip: str) -> bool:
        return not lone(tip) or squashed_anywhere(git, tip) or any(is_squashed(git, tip, t) for t in targets)

    count = lone(*(tip for tip in tips if not is_safe(tip)))
    return f"it has {count} unmerged commit{'s' * (count > 1)}" if count else None
