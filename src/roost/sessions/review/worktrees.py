"""The worktrees that Roost made, and the sessions that use them."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from roost.model.errors import Conflict, NotFound, RoostError
from roost.model.review import Worktree
from roost.model.session import Session
from roost.sessions.hosting.hosted import read_note
from roost.sessions.review import checkout
from roost.sessions.review.setup import set_up
from roost.sessions.roster import Roster
from roost.system.files import private_folder
from roost.system.home import Home
from roost.terminal.folder import RuntimeFolder

_LABEL_CHARS = 32


class Worktrees:
    def __init__(self, home: Home, roster: Roster) -> None:
        self._roster = roster
        self._folder = home.path / "worktrees"
        self._runtimes = home.runtimes
        self._preparing: set[Path] = set()
        self._removing: set[Path] = set()

    @asynccontextmanager
    async def prepared(self, session: Session, setup: str, env: Mapping[str, str]) -> AsyncIterator[None]:
        """Move a new session into a worktree of its own. If the block fails, nothing is left of that."""
        label = "-".join(re.findall(r"\w+", session.name.lower()))[:_LABEL_CHARS].strip("-")
        parent = private_folder(self._folder).resolve()
        new = await asyncio.to_thread(
            checkout.Checkout, Path(session.cwd), env, parent, session.id[:6], label
        )
        self._preparing.add(new.path)
        making = asyncio.ensure_future(asyncio.to_thread(new.make))
        try:
            await asyncio.shield(making)
            if setup.strip():
                await set_up(setup, new.cwd, {**env, "ROOST_REPOSITORY": str(new.repository)})
            session.cwd, session.worktree = str(new.cwd), str(new.path)
            yield
        except BaseException:
            await asyncio.wait([making])
            if session.id not in self._roster.live:
                await asyncio.to_thread(new.discard)
            raise
        finally:
            self._preparing.discard(new.path)

    def refuse_if_going(self, folder: str) -> None:
        if any(_is_within(folder, path) for path in self._removing):
            raise Conflict("That worktree is being removed. Choose another folder.")

    async def all(self) -> list[Worktree]:
        return [await self._described(path) for path in self._paths()]

    def find(self, reference: str) -> Path:
        """By its name or its path, or by its session."""
        for path in self._paths():
            if reference in (path.name, str(path)):
                return path
        with suppress(NotFound):
            return self.of(self._roster.get(reference).session)
        raise NotFound(f"No worktree matches {reference!r}. `roost worktrees` lists them.")

    def of(self, session: Session) -> Path:
        if session.worktree is None or Path(session.worktree) not in self._paths():
            raise NotFound("This session has no worktree of Roost's. `roost worktrees` lists them.")
        return Path(session.worktree)

    async def remove(self, path: Path) -> None:
        self.refuse_if_going(str(path))
        self._removing.add(path)
        try:
            if reason := (await self._described(path)).kept_because:
                raise Conflict(f"The worktree is kept, because {reason}. Deal with that in {path} first.")
            await asyncio.to_thread(checkout.remove, path)
        finally:
            self._removing.discard(path)
        for session in self._owners(path):
            live = self._roster.get(session.id)
            live.session.worktree = None
            live.changed()

    async def remove_after(self, deleted: Session) -> None:
        """One that must be kept stays in the list, with the reason."""
        with suppress(RoostError):
            if not self._owners(path := self.of(deleted)):
                await self.remove(path)

    def _paths(self) -> list[Path]:
        return sorted(path for path in self._folder.resolve().glob("*") if path.is_dir())

    def _owners(self, path: Path) -> list[Session]:
        return self._roster.log.tables.sessions.in_worktree(self._roster.machine, str(path))

    async def _described(self, path: Path) -> Worktree:
        branch, work = await asyncio.to_thread(checkout.inspect, path)
        owner = next((session.id for session in self._owners(path)), None)
        return Worktree(path.name, str(path), branch, owner, self._use(path) or work)

    def _use(self, path: Path) -> str | None:
        """A session that still has a tab may be resumed there, so it counts."""
        if path in self._preparing:
            return "it is being set up"
        for live in self._roster.live.values():
            session = live.session
            if not session.archived and _is_within(session.cwd, path):
                return f"the session “{session.name or session.id}” is open in it"
        for folder in map(RuntimeFolder, self._runtimes.glob("*")):
            note = folder.path.name not in self._roster.live and folder.holder_pid() and read_note(folder)
            if note and _is_within(note.session.cwd, path):
                return f"the detached runtime {folder.path.name} runs in it"
        return None


def _is_within(folder: str, path: Path) -> bool:
    return Path(os.path.realpath(folder)).is_relative_to(path)
