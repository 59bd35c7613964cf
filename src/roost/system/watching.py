"""Hearing of changes in folders, which need not exist yet."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from watchfiles import Change, awatch

log = logging.getLogger(__name__)

_RETRY_SECONDS = 60.0


async def watch_folders(
    folders: Callable[[], set[Path]], on_change: Callable[[bool], None], *, recursive: bool, step_ms: int
) -> None:
    """Call `on_change` at each change in the folders, with whether a file may have been added.

    It is also called once the watch stands.
    """
    while True:
        wanted = folders()
        watched = _nearest(wanted)
        outdated = asyncio.Event()

        def changed(added: bool, watched: set[Path] = watched, outdated: asyncio.Event = outdated) -> None:
            if added and _nearest(folders()) != watched:
                outdated.set()
            on_change(added)

        asyncio.get_running_loop().call_soon(changed, True)
        try:
            async for changes in awatch(
                *watched,
                watch_filter=None,
                recursive=recursive and watched == wanted,  # never all that is below a home
                stop_event=outdated,
                step=step_ms,
                debounce=3 * step_ms,
                rust_timeout=0,
                ignore_permission_denied=True,
            ):
                changed(any(kind != Change.modified for kind, _ in changes))
        except FileNotFoundError:
            await asyncio.sleep(step_ms / 1000)
        except OSError as error:  # such as the system's limit on watches
            log.warning("Cannot watch %s: %s", ", ".join(map(str, watched)), error)
            await asyncio.sleep(_RETRY_SECONDS)


def _nearest(folders: set[Path]) -> set[Path]:
    return {
        next(path for path in (folder, *folder.absolute().parents) if path.is_dir()) for folder in folders
    }
