"""Copying files that git does not check out into a new worktree. Everything here blocks."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from roost.model.errors import Invalid
from roost.sessions.review.git import Git, GitError
from roost.sessions.review.repository import at, listing, names, uncommitted
from roost.sessions.review.submodules import is_checkout

INCLUDE_FILE = ".worktreeinclude"
_TEXT_BYTES = 64 * 1024


def text_in(root: Path, name: str) -> str:
    """A small text file at the top of a checkout. Empty if there is none, or only a link that leads out."""
    file = root / name
    if not (file.is_file() and _stays_in(file, root)):
        return ""
    if file.stat().st_size > _TEXT_BYTES:
        raise Invalid(f"{file} is over {_TEXT_BYTES // 1024} KiB. Shorten it.")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise Invalid(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


def copy_included(source: Git, new: Git, patterns: str, say: Callable[[str], None]) -> None:
    """Copy the files that match the gitignore `patterns`, and that git ignores."""
    if not patterns.strip():
        return
    with tempfile.NamedTemporaryFile() as file:
        file.write(patterns.encode())
        file.flush()
        matching = names(source.run("ls-files", "-z", "--others", "--ignored", f"--exclude-from={file.name}"))
    wanted = _ignored(source, [path for path in matching if not path.endswith("/")])
    inside = [p for p in wanted if _stays_in(source.folder / p, source.folder) and _is_plain(new.folder, p)]
    copied = _ignored(new, inside)  # or the first commit there would take a secret along
    for path in copied:
        _copy(source.folder, new.folder, path)
        if (link := source.folder / path).is_symlink():  # an absolute one would lead back to the user's file
            (new.folder / path).unlink()
            (new.folder / path).symlink_to(os.path.relpath(os.path.realpath(link), link.parent))
    say(f"Copied {len(copied)} of the files that {INCLUDE_FILE} lists")
    for path in sorted({*matching} - {*copied})[:20]:
        say(f"Left out {path}: git does not ignore it, here or in the worktree, or a link leads out")


def copy_uncommitted(source: Git, new: Git) -> None:
    """Make the files of `new`, which is at the same commit, equal to those of `source`."""
    paths = uncommitted(source)
    present = [p for p in paths if _is_plain(source.folder, p) and os.path.lexists(source.folder / p)]
    for path in paths:  # first, since a file may have become a folder
        old = new.folder / path
        if _is_plain(new.folder, path) and (old.is_symlink() or old.is_file()):
            old.unlink()
    for path in present:
        theirs, ours = at(source, source.folder / path), at(new, new.folder / path)
        if is_checkout(theirs.folder):
            if not is_checkout(ours.folder):
                new.run("clone", "--quiet", "--no-checkout", "--", str(theirs.folder), str(ours.folder))
            if head := theirs.optional("rev-parse", "--verify", "HEAD"):
                ours.run("checkout", "--quiet", "--force", "--detach", head)
            copy_uncommitted(theirs, ours)
        elif _is_plain(new.folder, path):
            _copy(source.folder, new.folder, path)


def _ignored(git: Git, paths: list[str]) -> list[str]:
    try:
        return [
            path[2:] for path in names(git.run("check-ignore", "-z", "--stdin", given=listing(paths, "./")))
        ]
    except GitError:  # its way to say that none is
        return []


def _stays_in(path: Path, root: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))


def _is_plain(root: Path, path: str) -> bool:
    """Whether no folder on the way to it is a link."""
    return not any((root / parent).is_symlink() for parent in Path(path).parents[:-1])


def _copy(source: Path, destination: Path, path: str) -> None:
    """Copy a file with its mode, or a link as a link."""
    old, new = source / path, destination / path
    if old.is_symlink() or old.is_file():
        if new.is_symlink():
            new.unlink()
        elif new.is_dir():
            shutil.rmtree(new)
        new.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(old, new, follow_symlinks=False)
