"""The user's command that prepares a new worktree."""

import asyncio
import os
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from roost.model.errors import Invalid
from roost.sessions.review.git import kill_group
from roost.system.tasks import within

SECONDS = 540  # a client waits 600
_SHOWN_BYTES = 1500


async def set_up(command: str, folder: Path, env: Mapping[str, str]) -> None:
    # A file and no pipe, which a server that it leaves running would hold open.
    with tempfile.TemporaryFile() as output:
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
                status = await within(process.wait(), SECONDS)
        finally:
            if status != 0:
                kill_group(process.pid)
        if status != 0:
            output.seek(max(0, os.fstat(output.fileno()).st_size - _SHOWN_BYTES))
            said = output.read(_SHOWN_BYTES).decode(errors="replace").strip()
            how = f"took over {SECONDS // 60} minutes" if status is None else f"failed with status {status}"
            ending = f" Its last output:\n{said}" if said else ""
            raise Invalid(f"The set-up command {how}, so nothing was started. Correct it.{ending}")
