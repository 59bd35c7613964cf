"""The trash, where a removed worktree is kept whole until it is restored or erased. Everything here blocks.

An entry is a folder with the worktree's `files`, a copy of `git`'s own folder for it, which has its
submodules' repositories, and a note. Refs in the repository keep its commits and staged content from `git
gc`. Each change takes effect with one rename of `files`, so a crash leaves the worktree either in its place
or in the trash. An entry without `files` is a leftover, which `sweep` clears away.
"""

import logging
import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from roost.model import wire
from roost.model.errors import Conflict
from roost.model.review import TRASH_DAYS, TrashedWorktree
from roost.sessions.review.git import Git, GitError
from roost.sessions.review.job import turn_in
from roost.sessions.review.origin import Origin
from roost.sessions.review.repository import commit_of, current_branch, tip_of
from roost.system.files import private_folder, write_private

log = logging.getLogger(__name__)

_NOTE = "note.json"
_PINNED = ("head", "branch", "index")


@dataclass
class _Note:
    worktree: TrashedWorktree
    git_folder: str
    """Where git kept the worktree's HEAD and index: `worktrees/NAME` in the repository's own folder."""
    pins: str
    """The prefix of the refs that keep its objects."""
    branch: str | None = None
    """The branch that was made for it."""

    @property
    def repository(self) -> Path:
        return Path(self.git_folder).parents[1]


class Trash:
    """The folder of removed worktrees. It must be on the disk that the worktrees are on."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def all(self) -> list[TrashedWorktree]:
        """The worktrees in the trash, the most recently removed first."""
        notes = (_read(files.parent) for files in self._folder.glob("*/files"))
        return sorted((note.worktree for note in notes if note), key=lambda each: -each.removed_at)

    def put(self, path: Path, sessions: list[str], title: str) -> None:
        """Take a worktree, and the branch that was made for it, out of its repository."""
        git = Git.looking(path)
        with turn_in(Path(git.line("rev-parse", "--absolute-git-dir")), wait=False):
            self._put(git, sessions, title)

    def _put(self, git: Git, sessions: list[str], title: str) -> None:
        path, entry = git.folder, self._folder / git.folder.name
        origin = Origin.read(git)
        if origin is None:
            raise Conflict(f"Roost did not make {path}, so it is left as it is.")
        if (entry / "files").exists():
            raise Conflict(f"The trash holds another {path.name}. Erase that one first.")
        _clear(entry)
        now, branch = time.time(), current_branch(git)
        worktree = TrashedWorktree(
            path.name, str(path), branch, sessions, title, _size(path), now, now + TRASH_DAYS * 86400
        )
        git_folder = git.line("rev-parse", "--absolute-git-dir")
        note = _Note(worktree, git_folder, f"refs/roost/trash/{os.urandom(6).hex()}", origin.branch)
        write_private(private_folder(entry) / _NOTE, wire.encode(note))
        found = (commit_of(git, "HEAD"), tip_of(git, origin.branch), git.optional("write-tree"))
        for name, kept in zip(_PINNED, found, strict=True):
            if kept:
                git.run("update-ref", f"{note.pins}/{name}", kept)
        sockets = shutil.ignore_patterns("fsmonitor--daemon.ipc")
        shutil.copytree(git_folder, entry / "git", symlinks=True, ignore=sockets)
        _erase(entry / "git/logs")  # the reflog would come to name commits that git has dropped
        path.rename(entry / "files")
        _unregister(entry, note)

    def restore(self, name: str) -> None:
        """Put a worktree back where it was, on its branch."""
        entry = self._folder / name
        note = _read(entry)
        if note is None or not (entry / "files").exists():
            raise Conflict(f"{name} has just left the trash. `roost worktrees` lists what there is.")
        path, git_folder = Path(note.worktree.path), Path(note.git_folder)
        by_hand = f"Its files are in {entry / 'files'}."
        try:
            git = Git.looking(note.repository)
            head = git.line("rev-parse", "--verify", f"{note.pins}/head")
        except GitError:
            raise Conflict(
                f"Its repository is no longer at {note.repository}. Put it back. {by_hand}"
            ) from None
        if os.path.lexists(path) or not _is_free(git_folder, entry / "git"):
            raise Conflict(f"Something else has taken the place of {path}. Move that away. {by_hand}")
        _erase(git_folder)
        branch = note.worktree.branch and _branch_at(git, note.worktree.branch, head)
        shutil.copytree(entry / "git", git_folder, symlinks=True)
        own = Git(git_folder, git.env)
        if branch:
            own.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        if (origin := Origin.read(own)) and (tip := commit_of(git, f"{note.pins}/branch")):
            made = branch if origin.branch == note.worktree.branch else _branch_at(git, origin.branch, tip)
            replace(origin, branch=made or origin.branch).write(own)
        (entry / "files").rename(path)
        _clear(entry)

    def erase(self, name: str) -> None:
        with suppress(FileNotFoundError):
            (self._folder / name / "files").rename(self._folder / name / "erasing")
        _clear(self._folder / name)

    def sweep(self, now: float) -> None:
        """Erase what has had its time, and finish or clear away what a crash left half done."""
        for entry in [entry for entry in self._folder.glob("*") if entry.is_dir()]:
            note = _read(entry)
            try:
                if not (entry / "files").exists() or (note and note.worktree.expires_at <= now):
                    self.erase(entry.name)
                elif note:
                    _unregister(entry, note)
            except Conflict as error:  # the others must still go
                log.warning("%s", error)


def _read(entry: Path) -> _Note | None:
    try:
        return wire.decode((entry / _NOTE).read_bytes(), _Note)
    except (OSError, wire.DecodeError):
        return None


def _unregister(entry: Path, note: _Note) -> None:
    """Make the repository forget a worktree that is in the trash. Git's folder goes last, as the marker."""
    git_folder = Path(note.git_folder)
    if (
        not git_folder.exists()
        or os.path.lexists(note.worktree.path)
        or not _is_free(git_folder, entry / "git")
    ):
        return
    (git_folder / "gitdir").unlink(missing_ok=True)  # or its branch would count as checked out
    git = Git.looking(note.repository)
    if note.branch and tip_of(git, note.branch) == commit_of(git, f"{note.pins}/branch"):
        git.optional("branch", "--delete", "--force", note.branch)
    _erase(git_folder)


def _clear(entry: Path) -> None:
    """Remove an entry that has no `files`, and its refs."""
    if note := _read(entry):
        with suppress(GitError):  # the repository may be gone
            deletions = "".join(f"delete {note.pins}/{name}\n" for name in _PINNED)
            Git.looking(note.repository).run("update-ref", "--stdin", given=deletions.encode())
    _erase(entry)


def _is_free(git_folder: Path, saved: Path) -> bool:
    """Whether git's folder is missing, or was left for the same worktree by a crash."""
    link = git_folder / "gitdir"
    return not link.exists() or link.read_bytes() == (saved / "gitdir").read_bytes()


def _branch_at(git: Git, wanted: str, commit: str) -> str:
    """A branch at this commit that no checkout is on. One that has moved on or is in use is left alone."""
    in_use = git.line("worktree", "list", "--porcelain").splitlines()
    names = (wanted + "-restored" * again for again in count())
    name = next(
        n for n in names if tip_of(git, n) in (None, commit) and f"branch refs/heads/{n}" not in in_use
    )
    git.run("update-ref", f"refs/heads/{name}", commit)
    return name


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def _erase(folder: Path) -> None:
    """Remove a folder, even with read-only ones in it, as Go's module cache has. No link is followed."""
    for parent, folders, _ in os.walk(folder):
        for inner in (os.path.join(parent, name) for name in folders):
            if not os.path.islink(inner):
                with suppress(OSError):
                    os.chmod(inner, 0o700)
    try:
        if folder.exists():
            shutil.rmtree(folder)
    except OSError as error:  # a container may have left files that belong to root
        raise Conflict(
            f"Not all of {folder} can be erased ({error.strerror}). Delete it yourself."
        ) from error
