"""Questions to a git repository that several of this package's jobs ask. Everything here blocks."""

import os
from pathlib import Path

from roost.model.errors import Invalid
from roost.sessions.review.git import Git

_LISTED_BRANCHES = 200
_MIDWAY = (
    *("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_START"),
    *("rebase-merge", "rebase-apply", "sequencer"),
)


def at(git: Git, folder: Path) -> Git:
    """The same git, in another folder."""
    return Git(folder, git.env, git.seconds)


def at_root(git: Git) -> Git:
    root = git.using({"LC_ALL": "C"}).root()
    if root is None:
        raise Invalid(f"{git.folder} is not in a git repository. Choose one, or run `git init` there.")
    return at(git, root)


def names(listing: bytes) -> list[str]:
    """The entries of what git printed under `-z`."""
    return [os.fsdecode(entry) for entry in listing.split(b"\0") if entry]


def listing(paths: list[str], prefix: str = "") -> bytes:
    """Paths as git reads them under `-z`."""
    return b"".join(os.fsencode(f"{prefix}{path}\0") for path in paths)


def commit_of(git: Git, ref: str) -> str | None:
    return git.optional("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def tip_of(git: Git, branch: str) -> str | None:
    return git.optional("show-ref", "--verify", "--hash", f"refs/heads/{branch}")


def current_branch(git: Git) -> str | None:
    return git.optional("branch", "--show-current")


def recent_branches(git: Git, *kinds: str) -> list[str]:
    shape = "--format=%(if)%(symref)%(then)%(else)%(refname:lstrip=2)%(end)"
    return git.line(
        "for-each-ref", "--sort=-committerdate", f"--count={_LISTED_BRANCHES}", shape, *kinds
    ).split()


def contains(git: Git, later: str, earlier: str) -> bool:
    """Whether the commit `earlier` is in the history of `later`."""
    return git.optional("rev-list", "--count", earlier, "--not", later, "--") == "0"


def common_folder(git: Git) -> Path:
    """Git's folder for the whole repository, which all its checkouts share."""
    return Path(git.line("rev-parse", "--path-format=absolute", "--git-common-dir"))


def checkouts(git: Git) -> dict[Path, str | None]:
    """Each checkout of the repository with its branch, the main one first."""
    found: dict[Path, str | None] = {}
    for block in git.line("worktree", "list", "--porcelain").strip("\n").split("\n\n"):
        facts = dict(line.partition(" ")[::2] for line in block.split("\n"))
        folder = Path(facts["worktree"])
        if not found and (inner := at(git, folder).optional("config", "--local", "core.worktree")):
            folder = (folder / inner).resolve()  # for a submodule, git names its own folder instead
        found[folder] = facts.get("branch", "").removeprefix("refs/heads/") or None
    return found


def main_checkout(git: Git) -> Path:
    return next(iter(checkouts(git)))


def status(git: Git) -> list[tuple[str, str]]:
    """The two letters and the path of each entry of `git status`. An untracked repository is `PATH/`."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
    entries = names(git.using({"GIT_OPTIONAL_LOCKS": "0"}).run("status", *options))
    return [(entry[:2], entry[3:]) for entry in entries]


def uncommitted(git: Git) -> list[str]:
    """The paths that are staged, edited or untracked. A submodule with any such work is one path."""
    return list(dict.fromkeys(path.removesuffix("/") for _, path in status(git)))


def is_midway(git: Git) -> bool:
    """Whether a merge, a rebase or the like has stopped in this checkout, and waits to be finished."""
    own = Path(git.line("rev-parse", "--absolute-git-dir"))
    return any((own / name).exists() for name in _MIDWAY)


def remote_tips(git: Git, branch: str) -> list[str]:
    """Where a branch was last seen on the remotes that it is pulled from, unlike one that is deployed to."""
    remotes = filter(None, (git.optional("config", f"branch.{branch}.remote"), "origin", "upstream"))
    refs = (f"refs/remotes/{remote}/{branch}" for remote in remotes)
    return git.line("for-each-ref", "--format=%(objectname)", *refs).split()


def differing(git: Git, old: str, new: str) -> list[str]:
    """The paths that differ between two commits."""
    return names(git.run("diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", old, new))
