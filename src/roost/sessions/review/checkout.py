"""Making a worktree, and telling whether one holds work. Everything here blocks."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from roost.model.errors import Conflict, Invalid
from roost.sessions.review.git import Git, GitError
from roost.sessions.review.origin import Origin

_CHECKOUT_SECONDS = 240


class Checkout:
    """A worktree that is about to be made from the repository around `folder`."""

    def __init__(self, folder: Path, env: Mapping[str, str], parent: Path, tag: str, label: str) -> None:
        self._git = Git.as_user(folder, env, _CHECKOUT_SECONDS)
        root = self._git.root()
        if root is None:
            raise Invalid(f"{folder} is not in a git repository. Choose one, or start without a worktree.")
        commit = self._git.optional("rev-parse", "--verify", "HEAD")
        if commit is None:
            raise Invalid(f"{root} has no commit for a worktree to begin from. Commit something first.")
        branch = "-".join(filter(None, ("roost", label, tag)))
        self._origin = Origin(branch, commit, self._git.optional("branch", "--show-current"))
        self.repository = root
        self.path = parent / f"{root.name}-{tag}"
        self.cwd = self.path / self._git.line("rev-parse", "--show-prefix")
        if self.path.exists() or self._git.optional("rev-parse", "--verify", f"refs/heads/{branch}"):
            raise Conflict(f"A worktree or branch named like {branch} exists already. Try again.")

    def make(self) -> None:
        origin = self._origin
        self._git.run("worktree", "add", "--quiet", "-b", origin.branch, str(self.path), origin.commit)
        origin.write(Git(self.path, self._git.env))
        self.cwd.mkdir(parents=True, exist_ok=True)

    def discard(self) -> None:
        """Clear away what a `make` that failed has left."""
        shutil.rmtree(self.path, ignore_errors=True)
        self._git.optional("worktree", "remove", "--force", "--force", str(self.path))
        self._git.optional("branch", "--delete", "--force", self._origin.branch)


def inspect(path: Path) -> tuple[str | None, str | None]:
    """A worktree's branch, and the reason why it must be kept, if there is one."""
    try:
        git = Git.looking(path)
        origin = Origin.read(git)
        if origin is None:
            return None, "Roost did not make it"
        branch = git.optional("branch", "--show-current")
        branches = {origin.branch, branch or origin.branch}
        return branch, _unsaved_files(git) or _unmerged_commits(git, branches) or _held_by_git(git)
    except GitError as error:
        return None, f"it cannot be checked ({error})"


def _held_by_git(git: Git) -> str | None:
    """Why git itself would not remove it."""
    if git.own_path("locked").exists():
        return "it is locked with `git worktree lock`"
    entries = git.run("ls-files", "-z", "--stage").split(b"\0")
    inner = (os.fsdecode(entry.partition(b"\t")[2]) for entry in entries if entry.startswith(b"160000"))
    if git.own_path("modules").exists() or any((git.folder / name / ".git").exists() for name in inner):
        return "it has submodules, whose work is not checked"
    return None


def _unsaved_files(git: Git) -> str | None:
    status = git.run("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty")
    if entries := status.splitlines():
        untracked = all(entry.startswith(b"??") for entry in entries)
        return "it has untracked files" if untracked else "it has uncommitted changes"
    for entry in git.run("ls-files", "-z", "-v").split(b"\0")[:-1]:
        if not entry.startswith(b"H") and os.path.lexists(git.folder / os.fsdecode(entry[2:])):
            return f"git was told not to look for changes in {entry[2:].decode(errors='replace')}"
    return None


def _unmerged_commits(git: Git, branches: set[str]) -> str | None:
    """A branch's own copy on a remote does not count as a merge."""
    tips = ["HEAD", *(f"refs/heads/{branch}" for branch in branches)]
    local = [*(f"--exclude={branch}" for branch in branches), "--branches"]
    remote = [*(f"--exclude=*/{branch}" for branch in branches), "--remotes"]
    count = int(git.line("rev-list", "--count", "--ignore-missing", *tips, "--not", *local, *remote, "--"))
    return f"it has {count} unmerged commit{'s' * (count > 1)}" if count else None
