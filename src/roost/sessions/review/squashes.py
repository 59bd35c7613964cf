"""Telling that a branch was squash-merged, which git's history does not show. Everything here blocks."""

import re

from roost.sessions.review.git import Git
from roost.sessions.review.repository import contains, differing, names

_FILE = "roost-squashes"
_SEARCHED_COMMITS = 100
_PATCH = ("-r", "-p", "-U1", "--binary", "--ignore-submodules=none", "--no-commit-id")
_PLACES = re.compile(rb"^(index |@@ ).*\n", re.MULTILINE)


def record(git: Git, tip: str, squash: str) -> None:
    """Note, in git's folder for the worktree, that the commit `squash` has all the work up to `tip`."""
    with git.own_path(_FILE).open("a") as file:
        file.write(f"{tip} {squash}\n")


def inherit(original: Git, fork: Git) -> None:
    for tip, squash in _recorded(original):
        record(fork, tip, squash)


def last_squashed(git: Git, tip: str, target: str) -> str | None:
    """The latest commit up to `tip` that Roost squashed into the history of `target`."""
    for squashed, squash in reversed(_recorded(git)):
        if contains(git, tip, squashed) and contains(git, target, squash):
            return squashed
    return None


def squashed_anywhere(git: Git, tip: str) -> bool:
    """Whether Roost squashed `tip` into a commit that some branch still has."""
    squashes = (squash for squashed, squash in _recorded(git) if squashed == tip)
    return any(git.optional("for-each-ref", "--contains", squash, "refs/heads") for squash in squashes)


def _recorded(git: Git) -> list[tuple[str, str]]:
    file = git.own_path(_FILE)
    return [line.partition(" ")[::2] for line in file.read_text().splitlines()] if file.exists() else []


def is_squashed(git: Git, tip: str, target: str) -> bool:
    """Whether `target` got all that `tip` changed, from Roost or from anything else."""
    if last_squashed(git, tip, target) == tip:
        return True
    base = git.optional("merge-base", tip, target)
    paths = differing(git, base, tip) if base else []
    if not (base and paths):
        return False
    # A commit that takes back an earlier one leaves no trace in `paths`, but the target may have that one.
    commits = git.run("rev-list", "--no-merges", f"{base}..{tip}", "--")
    touched = names(
        git.run("diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id", given=commits)
    )
    if {*paths, *touched}.isdisjoint(differing(git, tip, target)):
        return True
    # Those files have changed again since. `git patch-id` would overlook a change of indentation.
    patch = _PLACES.sub(b"", git.run("diff-tree", *_PATCH, base, tip))
    literal = git.using({"GIT_LITERAL_PATHSPECS": "1"})
    later = literal.line("rev-list", "--reverse", "--no-merges", f"{base}..{target}", "--", paths[0]).split()
    return any(
        _PLACES.sub(b"", git.run("diff-tree", *_PATCH, commit)) == patch
        for commit in later[:_SEARCHED_COMMITS]
    )
