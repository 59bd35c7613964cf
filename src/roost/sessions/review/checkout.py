"""Making a worktree that is ready to work in. Everything here blocks."""

import shutil
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from roost.model.errors import Conflict, Invalid
from roost.sessions.review import carrying, squashes, submodules
from roost.sessions.review.git import Git
from roost.sessions.review.job import user_git
from roost.sessions.review.origin import Origin
from roost.sessions.review.repository import at, commit_of, contains, current_branch, main_checkout, tip_of

_CHECKOUT_SECONDS = 240

# Git can fail on meeting another worktree that is half made.
_adding: dict[Path, threading.Lock] = defaultdict(threading.Lock)


class Checkout:
    """A worktree that is about to be made from the checkout around `folder`.

    It begins at `commit`, `base` or else the current commit. A `fork` also gets the uncommitted files.
    """

    def __init__(
        self,
        folder: Path,
        env: Mapping[str, str],
        parent: Path,
        tag: str,
        label: str,
        base: str | None = None,
        commit: str | None = None,
        fork: bool = False,
    ) -> None:
        git = user_git(folder, env, _CHECKOUT_SECONDS)
        root = git.using({"LC_ALL": "C"}).root()
        if root is None:
            raise Invalid(f"{folder} is not in a git repository. Choose one, or start without a worktree.")
        self._git, self._is_fork = at(git, root), fork
        self._commit = _beginning(self._git, commit or base)
        branch = "-".join(filter(None, ("roost", label, tag)))
        inherited = Origin.read(self._git)
        if fork and inherited:  # it is compared with, and merged into, the same as the original
            self._origin = Origin(branch, inherited.commit, inherited.parent)
        else:
            self._origin = Origin(branch, self._commit, _branch_behind(git, base, self._commit))
        self.repository = main_checkout(git) if inherited else root
        self.path = parent / f"{self.repository.name}-{tag}"
        self.cwd = self.path / git.line("rev-parse", "--show-prefix")
        self._included = carrying.text_in(self.repository, carrying.INCLUDE_FILE)
        if self.path.exists() or tip_of(git, branch):
            raise Conflict(f"A worktree or branch named like {branch} exists already. Try again.")

    def make(self, say: Callable[[str], None] = lambda line: None) -> None:
        new = at(self._git, self.path)
        with _adding[self.repository]:
            self._git.run(
                "worktree", "add", "--quiet", "-b", self._origin.branch, str(self.path), self._commit
            )
        self._origin.write(new)
        submodules.fill(new, self._git.folder, say)
        try:
            if self._is_fork:
                squashes.inherit(self._git, new)
                carrying.copy_uncommitted(self._git, new)
            carrying.copy_included(self._git, new, self._included, say)
            self.cwd.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Conflict(f"{error.filename} cannot be copied ({error.strerror}). Correct that.") from error

    def discard(self) -> None:
        """Clear away what a `make` that failed has left."""
        shutil.rmtree(self.path, ignore_errors=True)
        self._git.optional("worktree", "remove", "--force", "--force", str(self.path))
        self._git.optional("branch", "--delete", "--force", self._origin.branch)


def _beginning(git: Git, base: str | None) -> str:
    if commit := "\0" not in (base or "") and commit_of(git, base or "HEAD"):
        return commit
    if base:
        raise Invalid(f"{git.folder} has no branch, tag or commit {base!r}. Correct it, or fetch it first.")
    raise Invalid(f"{git.folder} has no commit for a worktree to begin from. Commit something first.")


def _branch_behind(git: Git, base: str | None, commit: str) -> str | None:
    """The branch that work begun at `base` belongs in: `main` for both `main` and `origin/main`."""
    full = git.optional("rev-parse", "--verify", "--symbolic-full-name", base or "HEAD") or ""
    if full.startswith("refs/heads/"):
        return full.removeprefix("refs/heads/")
    if full.startswith("refs/remotes/"):
        return full.split("/", 3)[-1]
    return current_branch(git) if contains(git, "HEAD", commit) else None
