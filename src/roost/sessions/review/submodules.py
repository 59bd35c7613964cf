"""The submodules of a worktree. Everything here blocks.

Each is a clone that lives in git's folder for that worktree, so a commit made in it is nowhere else.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from roost.model.errors import Conflict, RoostError
from roost.sessions.review.git import Git
from roost.sessions.review.repository import at, contains, names

_LOCAL = {"protocol.file.allow": "always"}  # only ever for a path that Roost chose, never for a declared one


def linked(git: Git) -> dict[str, str]:
    """Each submodule's path, with the commit that the index names for it."""
    entries = (entry.split("\t", 1) for entry in names(git.run("ls-files", "-z", "--stage")))
    return {path: facts.split()[1] for facts, path in entries if facts.startswith("160000")}


def is_checkout(folder: Path) -> bool:
    return not folder.is_symlink() and (folder / ".git").exists()


def filled(git: Git) -> Iterator[Path]:
    """The submodules that are checked out, at any depth."""
    for path in linked(git):
        if is_checkout(git.folder / path):
            yield git.folder / path
            yield from filled(at(git, git.folder / path))


def fill(git: Git, source: Path, say: Callable[[str], None]) -> None:
    """Check out each submodule. The one in the checkout `source` serves in place of the network."""
    declared = git.optional("config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    wanted = linked(git) if declared else {}
    for key, _, path in (entry.partition("\n") for entry in (declared or "").split("\0")):
        if path not in wanted:
            continue
        say(f"Filling the submodule {path}")
        section, inner, theirs = key.removesuffix(".path"), at(git, git.folder / path), at(git, source / path)
        update = ("submodule", "update", "--init", "--", f":(literal){path}")
        try:
            if is_checkout(theirs.folder) and theirs.optional("cat-file", "-t", wanted[path]):
                own = {f"{section}.url": str(theirs.folder), f"{section}.active": "true"}
                git.configured(_LOCAL | own).run(
                    *update[:2], "--checkout", "--no-recommend-shallow", *update[2:]
                )
                _take_remote(inner, theirs)
            else:
                git.run(*update)
        except RoostError as error:
            say(f"The submodule {path} stays empty ({error})")
        if is_checkout(inner.folder):
            fill(inner, theirs.folder, say)


def _take_remote(clone: Git, original: Git) -> None:
    """Make a clone's `origin` that of the original, so that it fetches from and pushes to the same place."""
    if url := original.optional("config", "remote.origin.url"):
        copied = "+refs/remotes/origin/*:refs/remotes/origin/*"
        clone.optional("remote", "set-head", "origin", "--delete")
        _fetch(clone, original.folder, copied, "--prune")
        clone.run("config", "remote.origin.url", url)


def _fetch(git: Git, source: Path, refspec: str, *options: str) -> None:
    quiet = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--update-shallow")
    git.configured(_LOCAL).run("fetch", *quiet, *options, str(source), refspec)


def share_commits(git: Git, others: set[Path], changed: list[str]) -> None:
    """Copy the commits of the `changed` submodules to their twins in other checkouts, and keep them there."""
    for folder in filled(git):
        path, own = folder.relative_to(git.folder), at(git, folder)
        if not any(map(path.is_relative_to, changed)):
            continue
        twins = [at(git, other / path) for other in others if is_checkout(other / path)]
        if not twins and own.line("rev-list", "-1", "HEAD", "--not", "--remotes", "--tags", "--"):
            raise Conflict(
                f"Nothing was merged: only this worktree has the commits in the submodule {path}. "
                "Push them, or fill that submodule in your own checkout."
            )
        head = own.line("rev-parse", "HEAD")
        for twin in twins:
            if not _keeps(twin, head):
                _fetch(twin, folder, f"HEAD:refs/roost/merged/{head}")


def with_lone_commits(git: Git, other: Path) -> str | None:
    """A submodule with a commit or a stash that neither its remote nor its twin in `other` has."""
    twins = {
        Path(at(git, folder).line("rev-parse", "--absolute-git-dir")): other / folder.relative_to(git.folder)
        for folder in filled(git)
    }
    for clone in {*twins, *_clones(git.own_path("modules").resolve())}:
        # Its files may be gone, as after `git rm`, and git then refuses to start without a work tree.
        own = git.using({"GIT_DIR": str(clone), "GIT_WORK_TREE": str(clone)})
        lone = own.line("rev-list", "--parents", "--all", "--not", "--remotes", "--tags").splitlines()
        tips = {line.split()[0] for line in lone} - {each for line in lone for each in line.split()[1:]}
        twin = twins.get(clone)
        if any(not (twin and is_checkout(twin) and _keeps(at(git, twin), tip)) for tip in tips):
            return str(twin.relative_to(other)) if twin else clone.name
    return None


def _clones(modules: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(modules):
        if "HEAD" in files and "objects" in folders:
            folders[:] = ["modules"]
            yield Path(parent)


def _keeps(git: Git, commit: str) -> bool:
    return contains(git, "HEAD", commit) or bool(
        git.optional("for-each-ref", "--count=1", "--contains", commit)
    )
