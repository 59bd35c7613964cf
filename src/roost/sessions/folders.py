"""Folders on this machine, for starting sessions in."""

import os
from contextlib import suppress
from pathlib import Path

from roost.model.errors import Invalid
from roost.model.requests import Folders

_MOST_LISTED = 2000
_MOST_RECENT = 12


def existing_folder(path: str) -> Path:
    folder = Path(os.path.expanduser(path))
    if not folder.is_absolute():
        raise Invalid(f"The folder {path!r} is not a full path. Begin it with / or ~.")
    if not os.path.isdir(folder):
        raise Invalid(f"The folder {path!r} does not exist. Create it, or choose another.")
    return Path(os.path.normpath(folder))


def listing(path: str, recent: list[str], near: str, worktrees: Path) -> Folders:
    folder = existing_folder(path)
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if os.path.isdir(entry) and entry.name.isprintable()]
    except OSError as error:
        raise Invalid(f"The folder {path!r} cannot be read ({error.strerror}). Choose another.") from error
    names.sort(key=lambda name: (name.startswith("."), name.casefold()))
    return Folders(
        path=str(folder),
        parent=None if folder == folder.parent else str(folder.parent),
        folders=names[:_MOST_LISTED],
        is_repository=os.path.exists(folder / ".git"),
        recent=projects(recent, worktrees),
        project=next(iter(projects([near], worktrees)), None) if os.path.isabs(near) else None,
    )


def projects(used: list[str], worktrees: Path) -> list[str]:
    """The folders to offer again, of those that sessions used. `worktrees` holds the ones that Roost made."""
    found = filter(None, (_project(Path(folder), worktrees.resolve()) for folder in used))
    return [folder for folder in dict.fromkeys(map(str, found)) if os.path.isdir(folder)][:_MOST_RECENT]


def _project(folder: Path, worktrees: Path) -> Path | None:
    """The folder to offer for one that a session used, where a worktree stands for its repository.

    Agents make their worktrees inside the repository, and Roost apart from it.
    """
    is_roosts = folder.is_relative_to(worktrees)
    top = next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)
    if top and (repository := _repository_of(top)) and (is_roosts or top.is_relative_to(repository)):
        same = repository / folder.relative_to(top)
        return same if os.path.isdir(same) else repository
    return None if is_roosts else folder


def _repository_of(worktree: Path) -> Path | None:
    """The main checkout of a linked worktree. Git's two pointer files say it without a process for each."""
    with suppress(OSError):
        own = worktree / os.fsdecode((worktree / ".git").read_bytes()).removeprefix("gitdir: ").rstrip("\n")
        common = (own / os.fsdecode((own / "commondir").read_bytes()).rstrip("\n")).resolve()
        return common.parent if common.name == ".git" else None
    return None
