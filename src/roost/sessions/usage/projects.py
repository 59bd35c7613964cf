"""The project to which the work in a folder belongs."""

import os
from contextlib import suppress
from pathlib import Path


def project_of(folder: str) -> str:
    """The folder itself or, for one in a linked git worktree, the same place in the main checkout."""
    path = Path(folder)
    for top in (path, *path.parents) if folder else ():
        with suppress(OSError, ValueError):
            if (top / ".git").is_dir():
                match path.relative_to(top).parts:  # where agents make their own, which may be gone by now
                    case (hidden, "worktrees", _, *below) if hidden.startswith("."):
                        return str(top.joinpath(*below))
                break
            own = top / os.fsdecode((top / ".git").read_bytes()).removeprefix("gitdir:").strip()
            if own.parent.name != "worktrees":  # a submodule
                break
            common = Path(os.path.normpath(own.parent.parent))
            return str((common.parent if common.name == ".git" else common) / path.relative_to(top))
    return folder
