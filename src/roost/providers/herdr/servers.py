"""Following this user's Herdr servers as they start and stop."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from roost.herdr.client import Event, config_folder, find_servers
from roost.herdr.protocol import ROOST, HerdrError
from roost.model.provider import ProviderInfo
from roost.providers.base import Directory
from roost.providers.herdr.listing import Listing
from roost.system.tasks import keep_running, within
from roost.system.watching import watch_folders

_RETRY_SECONDS = (0.2, 1.0, 3.0)  # a socket exists a moment before it answers
_STALLED_SECONDS = 30.0
_PAUSE_SECONDS = 0.05  # between two looks, however fast the cues come


async def follow_servers(directory: Directory, info: ProviderInfo) -> None:
    env = {**os.environ, **await directory.environment()}
    if env.get("HERDR_PANE_ID", "").startswith(f"{ROOST}:"):  # the daemon was started inside a session
        env.pop("HERDR_SOCKET_PATH", None)
    config = config_folder(env)
    servers: dict[Path, Server] = {}

    def folders() -> set[Path]:
        surrounding = [Path(path).parent] if (path := env.get("HERDR_SOCKET_PATH")) else []
        return {config, config / "sessions", *config.glob("sessions/*/"), *surrounding}

    def look(added: bool) -> None:
        for socket in find_servers(env) if added else ():
            if socket not in servers:
                servers[socket] = Server(Listing(directory, info, env, socket))
            servers[socket].may_be_back.set()

    try:
        await watch_folders(folders, look, recursive=False, step_ms=300)
    finally:
        for server in servers.values():
            server.task.cancel()


class Server:
    """Follows one Herdr server, and the transcripts of its panes."""

    def __init__(self, listing: Listing) -> None:
        self.may_be_back = asyncio.Event()
        self._listing, self._client, self._cue = listing, listing.line.client, listing.line.cue
        self._failures = 0
        self._new_files = False
        self._watching: dict[Path, asyncio.Task[None]] = {}
        self.task = keep_running("a Herdr server", self._run)

    async def _run(self) -> None:
        while True:
            self.may_be_back.clear()
            try:
                await self._follow()
            except HerdrError as error:
                gone = error.code == "unreachable"
            finally:
                self._watch_transcripts({})
            self._listing.disconnect("The Herdr server has stopped" if gone else "Herdr does not answer")
            if self._failures < len(_RETRY_SECONDS):
                await asyncio.sleep(_RETRY_SECONDS[self._failures])
                self._failures += 1
            else:
                with suppress(TimeoutError):
                    await within(self.may_be_back.wait(), None if gone else _STALLED_SECONDS)
                    self._failures = 0

    async def _follow(self) -> None:
        """Look at the panes after each event.

        Changes of state come only for panes that a subscription names, so it is renewed as they change.
        """
        named: set[str] = set()
        while True:
            try:
                async with self._client.subscribe(named) as events:
                    hearing = asyncio.create_task(self._hear(events))
                    try:
                        while (current := await self._look()) == named and not hearing.done():
                            await self._cue.wait()
                            await asyncio.sleep(_PAUSE_SECONDS)
                    finally:
                        hearing.cancel()
                named = current
            except HerdrError as error:
                if error.code != "pane_not_found" or not named:
                    raise
                named = set()
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _hear(self, events: AsyncIterator[Event]) -> None:
        """Turn each event into a cue to look. It may be an old one, so what it says is not used."""
        with suppress(HerdrError):
            async for _ in events:
                self._cue.set()
        self._cue.set()

    async def _look(self) -> set[str]:
        self._cue.clear()
        new_files, self._new_files = self._new_files, False
        panes = await self._client.agents()
        self._failures = 0
        await self._listing.update(panes, new_files=new_files)
        self._watch_transcripts(self._listing.transcript_roots())
        return {pane.pane_id for pane in panes}

    def _watch_transcripts(self, roots: dict[Path, bool]) -> None:
        """Watch just these folders. Herdr has no event for a new conversation, or for what an agent says."""
        for root in self._watching.keys() - roots.keys():
            self._watching.pop(root).cancel()
        for root in roots.keys() - self._watching.keys():
            watch = partial(watch_folders, {root}.copy, self._on_files, recursive=roots[root], step_ms=150)
            self._watching[root] = keep_running("the transcripts of panes", watch)

    def _on_files(self, added: bool) -> None:
        self._new_files |= added
        self._cue.set()
