"""The job that merges a worktree's branch into another.

The merge commit is made in a scratch checkout that the repository does not know of, with the user's hooks
and signature. Only then does the target branch move, by a fast-forward. So a conflict or a hook that
refuses changes nothing, and no checkout of the user's is ever in the middle of a merge.
"""

import hashlib
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from roost.model.errors import Conflict, Invalid
from roost.model.landing import LISTED_FILES, Merge, Outcome
from roost.sessions.review import repository, squashes, submodules
from roost.sessions.review.git import Git
from roost.sessions.review.job import Refused, act, hooks_folder, turn_in
from roost.sessions.review.origin import Origin
from roost.sessions.review.repository import at, checkouts, contains, names, tip_of, uncommitted

_CHECKING_HOOKS = ("pre-merge-commit", "pre-commit", "prepare-commit-msg", "commit-msg")
_WHILE_DETACHED = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
_SCRATCH = "roost-merge"
_MERGE = ("merge", "--quiet", "--no-autostash")


class _Conflicting(Exception):
    """Its arguments are the files."""


def target_of(git: Git, into: str | None) -> str:
    """The branch that a merge goes into."""
    origin = Origin.read(git)
    if origin is None:
        raise Conflict("This session has no worktree of Roost's, so it has no branch of its own to merge.")
    if target := into or origin.parent:
        return target
    raise Invalid("Its worktree did not begin from a branch. Name the one to merge into, with --into.")


def merge(git: Git, request: Merge, scratch: Path) -> Outcome:
    target = target_of(git, request.into)
    if target == repository.current_branch(git):
        raise Invalid(f"Its worktree is on {target} itself. Name another branch to merge into, with --into.")
    if files := uncommitted(git):
        text = "Nothing was merged: these files are not committed. Commit them first."
        return Outcome("failed", text, files[:LISTED_FILES])
    with turn_in(repository.common_folder(git)):
        try:
            return _merge(git, request, target, scratch)
        except _Conflicting as conflict:
            text = f"Nothing was merged: these files conflict with {target}."
            return Outcome("conflict", text, list(conflict.args[:LISTED_FILES]))
        except Refused as refusal:
            return Outcome("failed", "Nothing was merged: git or a hook refused.", output=str(refusal))


def _merge(git: Git, request: Merge, target: str, scratch: Path) -> Outcome:
    tip, old = git.line("rev-parse", "HEAD"), tip_of(git, target)
    if old is None:
        raise Invalid(f"There is no local branch {target!r} to merge into. Create it, or name another.")
    nothing = Outcome("nothing", f"{target} has all of this work already.")
    if contains(git, old, tip) or squashes.is_squashed(git, tip, old):
        return nothing
    new, output = tip, ""
    if request.squash or not contains(git, tip, old) or git.optional("config", "merge.ff") == "false":
        with _scratch_checkout(git, old, scratch) as checkout:
            output = _make_commit(git, checkout, request, target, tip, old)
            new = checkout.line("rev-parse", "HEAD")
        if new == old:
            return nothing
    folder = _checkout_of(git, target)
    if folder and (files := _in_the_way(at(git, folder), old, new)):
        text = f"Nothing was merged: you have uncommitted changes to these files in {folder}."
        return Outcome("failed", text, files[:LISTED_FILES])
    main = repository.main_checkout(git)
    submodules.share_commits(git, {main, folder or main}, repository.differing(git, old, new))
    if request.squash:
        squashes.record(git, tip, new)
    if tip_of(git, target) != old:
        raise Conflict(f"Nothing was merged: {target} moved meanwhile. Try again.")
    if folder:
        forward = ("--ff-only", "--no-squash", "--no-overwrite-ignore", new)
        try:
            output += "\n" + act(at(git, folder), *_MERGE, *forward)
        except Refused as refusal:
            if tip_of(git, target) != new:
                raise
            output += f"\n{refusal}"  # a hook that runs afterwards took too long
    else:
        act(git, "update-ref", "-m", f"merge {tip}", f"refs/heads/{target}", new, old)
    return Outcome("done", f"Merged into {target}, which is now at {new[:7]}.", [], output.strip(), new)


def _make_commit(git: Git, checkout: Git, request: Merge, target: str, tip: str, old: str) -> str:
    squashed = squashes.last_squashed(git, tip, old)
    since = [tip, "--not", old, *filter(None, [squashed]), "--"]
    branch = repository.current_branch(git) or tip[:7]
    usual = _summary(git, since) if request.squash else f"Merge branch '{branch}' into {target}"
    (message := checkout.folder.with_name("message")).write_bytes(os.fsencode(request.message or usual))
    in_two_steps = request.squash or squashed
    if squashed:  # a stand-in with both as parents, so that only what came after the squash is merged
        parents = ("-p", old, "-p", squashed, "-m", "Squashed")
        checkout.run(
            "update-ref", "HEAD", git.line("commit-tree", "--no-gpg-sign", *parents, f"{old}^{{tree}}")
        )
    how = ["--squash", "--no-commit", "--ff"] if request.squash else ["--no-squash", "--no-ff"]
    if not request.squash:
        how += ("--no-commit",) if in_two_steps else ("--commit", "--no-edit", "--file", str(message))
    try:
        output = act(checkout, *_MERGE, *how, tip)
    except Refused:
        if files := names(checkout.run("diff", "-z", "--name-only", "--diff-filter=U")):
            raise _Conflicting(*files) from None
        raise
    if not in_two_steps:
        return output
    checkout.run("update-ref", "HEAD", old)
    if checkout.line("write-tree") == checkout.line("rev-parse", "HEAD^{tree}"):
        return ""
    return act(checkout, "commit", "--quiet", "--file", str(message))


def _summary(git: Git, commits: list[str]) -> str:
    """The messages of these commits, oldest first."""
    log = ("log", "--reverse", "--no-merges", "--no-show-signature", "--format=%B")
    return git.line(*log, *commits).strip() or "Squash"


def _checkout_of(git: Git, branch: str) -> Path | None:
    """The folder in which a branch is checked out."""
    common = repository.common_folder(git)
    for folder in (common, *common.glob("worktrees/*")):
        for file in (folder / name for name in _WHILE_DETACHED):
            if file.exists() and os.fsdecode(file.read_bytes()).strip().removeprefix("refs/heads/") == branch:
                raise Conflict(
                    f"Nothing was merged: {branch} is being rebased or bisected. Finish that first."
                )
    return next((folder for folder, on in checkouts(git).items() if on == branch and folder.exists()), None)


def _in_the_way(user: Git, old: str, new: str) -> list[str]:
    """The user's uncommitted files that the merge changes. Git alone would bring a deleted one back."""
    return sorted(
        {*uncommitted(user)}.intersection(repository.differing(user, old, new)) - {*submodules.linked(user)}
    )


@contextmanager
def _scratch_checkout(git: Git, commit: str, scratch: Path) -> Iterator[Git]:
    common, main = repository.common_folder(git), repository.main_checkout(git)
    own = common / _SCRATCH  # inside the repository, where `includeIf "gitdir:"` finds the identity
    place = scratch / hashlib.sha256(os.fsencode(common)).hexdigest()[:12]
    files, hooks = place / "files", place / "hooks"

    def clear() -> None:
        for folder in (own, place):
            shutil.rmtree(folder, ignore_errors=True)

    clear()
    try:
        for folder in (files, hooks, own / "info"):
            folder.mkdir(parents=True)
        (place / "repository").symlink_to(common)
        (own / "commondir").write_text("..\n")
        (own / "HEAD").write_text(f"{commit}\n")
        (files / ".git").write_bytes(b"gitdir: " + os.fsencode(own) + b"\n")
        for name in ("config.worktree", "info/sparse-checkout"):
            with suppress(FileNotFoundError):
                shutil.copy(git.own_path(name), own / name)
        _forward_hooks(hooks_folder(at(git, main)), hooks)
        quiet = {"core.fsmonitor": "false", "maintenance.auto": "false", "submodule.recurse": "false"}
        checkout = at(git, files).configured(quiet | {"core.hooksPath": str(hooks)})
        act(checkout, "reset", "--quiet", "--hard")
        if any(hooks.iterdir()):
            for source in filter(submodules.is_checkout, (git.folder, main)):
                _lend_ignored(at(git, source), files)
        yield checkout
    finally:
        clear()


def sweep(scratch: Path) -> None:
    """Clear away the scratch checkouts of jobs that died, as in a power cut."""
    for link in list(scratch.glob("*/repository")):
        with suppress(Conflict, OSError), turn_in(link, wait=False):
            shutil.rmtree(link / _SCRATCH, ignore_errors=True)
            shutil.rmtree(link.parent)


def _forward_hooks(real: Path, folder: Path) -> None:
    """Let the hooks that check a commit run in the scratch checkout. `post-merge` runs in the user's."""
    for name in _CHECKING_HOOKS:
        if os.access(real / name, os.X_OK):
            (folder / name).write_bytes(
                os.fsencode(f'#!/bin/sh\nexec {shlex.quote(str(real / name))} "$@"\n')
            )
            (folder / name).chmod(0o700)


def _lend_ignored(source: Git, files: Path) -> None:
    """Link to what git ignores, such as `node_modules`, which hooks need."""
    for path in names(
        source.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    ):
        theirs = source.folder / path
        # A folder stays a folder, or a pattern that ends in a slash would no longer match it.
        for each in theirs.iterdir() if path.endswith("/") and not theirs.is_symlink() else [theirs]:
            link = files / each.relative_to(source.folder)
            if link.parent.resolve().is_relative_to(files.resolve()):
                with suppress(OSError):
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(each)
