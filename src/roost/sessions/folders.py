"""Folders on this machine, for starting sessions in."""

import os
from pathlib import Path

from roost.model.errors import Invalid
from roost.model.requests import Folders

_MOST_LISTED = 2000


def existing_folder(path: str) -> Path:
    folder = Path(os.path.expanduser(path))
    if not folder.is_absolute():
        raise Invalid(f"The folder {path!r} is not a full path. Begin it with / or ~.")
    if not os.path.isdir(folder):
        raise Invalid(f"The folder {path!r} does not exist. Create it, or choose another.")
    return Path(os.path.normpath(folder))


def listing(path: str, recent: list[str]) -> Folders:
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
        recent=[path for path in recent if os.path.isdir(path)],
    )
