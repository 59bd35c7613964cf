"""The checkout in which a merge commit is made. The repository does not know of it. All of this blocks."""

import hashlib
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from roost.model.errors import Conflict
from roost.sessions.review import repository, submodules
from roost.sessions.review.git import Git
from roost.sessions.review.job import act, hooks_folder, turn_in
from roost.sessions.review.repository import at, names

_CHECKING_HOOKS = ("pre-merge-commit", "pre-commit", "prepare-commit-msg", "commit-msg")
_SCRATCH = "roost-merge"
_OFF = dict.fromkeys(("core.fsmonitor", "maintenance.auto", "submodule.recurse", "rerere.enabled"), "false")


@contextmanager
def scratch_checkout(git: Git, commit: str, scratch: Path) -> Iterator[Git]:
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
        checkout = at(git, files).configured(_OFF | {"core.hooksPath": str(hooks)})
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
