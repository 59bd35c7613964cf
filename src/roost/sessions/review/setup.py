"""The command that prepares a new worktree: running it, and remembering it for each repository.

A repository can offer one in a file. That is only ever shown: what runs is a text that the user has sent.
"""

import asyncio
import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from roost.model import wire
from roost.model.errors import Invalid
from roost.model.review import WorktreeStart
from roost.sessions.review.carrying import text_in
from roost.sessions.review.git import Git, kill_group
from roost.sessions.review.job import SECONDS, ending_of
from roost.sessions.review.repository import at_root, common_folder, current_branch, recent_branches
from roost.system.files import write_private
from roost.system.tasks import within

OFFER_FILE = ".roost-setup"
_SHOWN_BYTES = 1500


@dataclass
class _Choice:
    command: str = ""
    offered: str = ""
    """What the repository offered when the command was chosen."""


class Setups:
    """The set-up command of each repository, which all its checkouts share."""

    def __init__(self, file: Path) -> None:
        self._file = file

    async def start(self, folder: Path) -> WorktreeStart:
        return (await asyncio.to_thread(self._look, folder))[1]

    async def remember(self, folder: Path, command: str, offered: str) -> None:
        repository, _ = await asyncio.to_thread(self._look, folder)
        write_private(self._file, wire.encode(self._all() | {repository: _Choice(command, offered)}))

    def _look(self, folder: Path) -> tuple[str, WorktreeStart]:
        git = at_root(Git.looking(folder))
        repository, offered = common_folder(git).as_uri(), text_in(git.folder, OFFER_FILE).strip()
        choice = self._all().get(repository, _Choice())
        is_new = offered not in ("", choice.command, choice.offered)
        branches = recent_branches(git, "refs/heads", "refs/remotes")
        return repository, WorktreeStart(current_branch(git), branches, choice.command, offered, is_new)

    def _all(self) -> dict[str, _Choice]:
        try:
            return wire.decode(self._file.read_bytes(), dict[str, _Choice])
        except (OSError, wire.DecodeError):
            return {}


async def set_up(
    command: str, folder: Path, env: Mapping[str, str], output: IO[bytes], seconds: float
) -> None:
    began = os.fstat(output.fileno()).st_size
    try:
        process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", command),
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise Invalid(f"The set-up command cannot be run ({error}). Correct it.") from error
    status = None
    try:
        with suppress(TimeoutError):
            status = await within(process.wait(), seconds)
    finally:
        if status != 0:
            kill_group(process.pid)
    if status != 0:
        said = ending_of(output, min(_SHOWN_BYTES, os.fstat(output.fileno()).st_size - began))
        how = f"took over {SECONDS // 60} minutes" if status is None else f"failed with status {status}"
        ending = f" Its last output:\n{said}" if said else ""
        raise Invalid(f"The set-up command {how}, so nothing was started. Correct it.{ending}")
