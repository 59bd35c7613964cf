"""The job that merges a worktree's branch into another.

The merge commit is made in a scratch checkout that the repository does not know of, with the user's hooks
and signature. Only then does the target branch move, by a fast-forward. So a conflict or a hook that
refuses changes nothing, and no checkout of the user's is ever in the middle of a merge.
"""

import os
from pathlib import Path

from roost.model.errors import Conflict, Invalid
from roost.model.landing import LISTED_FILES, Merge, Outcome
from roost.sessions.review import repository, squashes, submodules
from roost.sessions.review.git import Git
from roost.sessions.review.job import Refused, act, turn_in
from roost.sessions.review.origin import Origin
from roost.sessions.review.repository import at, checkouts, contains, names, tip_of, uncommitted
from roost.sessions.review.scratch import scratch_checkout

_WHILE_DETACHED = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
_MERGE = ("merge", "--quiet", "--no-autostash")


class _Conflicting(Exception):
    """A merge met conflicts. Its arguments are the files."""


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
    if repository.is_midway(git):  # `HEAD` may have only some of its commits
        raise Conflict("Nothing was merged: a merge, a rebase or the like is unfinished in its worktree.")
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
    is_ahead, forwarding = contains(git, tip, old), git.optional("config", "--type=bool-or-str", "merge.ff")
    if forwarding == "only" and not (is_ahead or request.squash):
        raise Conflict(
            f"Nothing was merged: {target} has moved on, and your merge.ff allows no merge commit. "
            "Squash, or rebase the worktree first."
        )
    if request.squash or not is_ahead or forwarding == "false":
        onto = _caught_up(git, target, old, tip) if request.squash else old
        with scratch_checkout(git, onto, scratch) as checkout:
            output = _make_commit(git, checkout, request, target, tip, onto)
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


def _caught_up(git: Git, target: str, old: str, tip: str) -> str:
    """The target with those commits of its remote that the worktree builds on, which no squash takes in."""
    remotes = repository.remote_tips(git, target)
    shared = remotes and git.optional("merge-base", tip, *remotes)
    if not shared or contains(git, old, shared):
        return old
    if contains(git, shared, old):
        return shared
    raise Conflict(
        f"Nothing was merged: the squash would take in commits from the remote of {target}. Pull first."
    )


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
