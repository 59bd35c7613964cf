"""A git worktree has the trust that the user gave to its main checkout. A remote TUI overlooks that."""

import json
import tomllib
from contextlib import suppress
from pathlib import Path

from roost.providers.fields import object_in


def inherited(folder: Path, codex_home: Path) -> list[str]:
    """The server's arguments that trust this folder for one launch, if plain `codex` would trust it."""
    with suppress(OSError, ValueError, StopIteration):
        root = next(each for each in (folder, *folder.parents) if (each / ".git").exists())
        record = (root / (root / ".git").read_text().removeprefix("gitdir:").strip()).resolve()
        # Any folder can claim to be a worktree. Only a real one is named in return.
        is_named = (record / (record / "gitdir").read_text().strip()).resolve() == root / ".git"
        projects = object_in(
            tomllib.loads((codex_home / "config.toml").read_text("utf-8-sig")).get("projects")
        )
        is_trusted = object_in(projects.get(str(record.parent.parent.parent))).get("trust_level") == "trusted"
        is_undecided = not projects.keys() & {str(folder), str(root)}
        if is_named and record.parent.match(".git/worktrees") and is_trusted and is_undecided:
            return [
                "-c",
                f'projects={{{json.dumps(str(folder), ensure_ascii=False)}={{trust_level="trusted"}}}}',
            ]
    return []
