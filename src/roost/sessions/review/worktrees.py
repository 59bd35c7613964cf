"""The worktrees that Roost made, and the sessions that use them."""

import asyncio
import os
import re
import time
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from roost.model.errors import Conflict, Invalid, NotFound, RoostError
from roost.model.review import TrashedWorktree, Worktree
from roost.model.session import Session
from roost.sessions.review import checkout
from roost.sessions.review.setup import set_up
from roost.sessions.review.trash import Trash
from roost.sessions.roster import Roster
from roost.sessions.saved import read_note
from roost.system.files import private_folder
from roost.system.home import Home
from roost.terminal.folder import RuntimeFolder

_LABEL_CHARS = 32
_TAG_CHARS = 6
_TRASH = ".trash"
_SWEEP_SECONDS = 3600

_trash_thread = ThreadPoolExecutor(1)


class Worktrees:
    def __init__(self, home: Home, roster: Roster) -> None:
        self._roster = roster
        self._folder = home.path / "worktrees"
        self._runtimes = home.runtimes
        self._preparing: set[Path] = set()
        self._removing: set[Path] = set()
        self._trash = Trash(self._folder / _TRASH)

    @asynccontextmanager
    async def prepared(self, session: Session, setup: str, env: Mapping[str, str]) -> AsyncIterator[None]:
        """Move a new session into a worktree of its own. If the block fails, that goes to the trash."""
        label = "-".join(re.findall(r"\w+", session.name.lower()))[:_LABEL_CHARS].strip("-")
        parent = private_folder(self._folder).resolve()
        new = await asyncio.to_thread(
            checkout.Checkout, Path(session.cwd), env, parent, session.id[:_TAG_CHARS], label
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
                if making.exception():
                    await asyncio.to_thread(new.discard)
                else:
                    with suppress(RoostError):  # it then stays in the list
                        await _in_turn(self._trash.put, new.path, [session.id], session.name)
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

    async def remove(self, path: Path, deleted: Session | None = None) -> None:
        """Move a worktree to the trash, unless it holds work or is in use. `deleted` was its session."""
        self.refuse_if_going(str(path))
        self._removing.add(path)
        try:
            if reason := (await self._described(path)).kept_because:
                raise Conflict(f"The worktree is kept, because {reason}. Deal with that in {path} first.")
            owners = [deleted] if deleted else self._owners(path)
            title = owners[0].name if owners else ""
            ids = [owner.id for owner in owners] + [alias.id for owner in owners for alias in owner.aliases]
            await _in_turn(self._trash.put, path, ids, title)
        finally:
            self._removing.discard(path)
        self._assign([owner.id for owner in self._owners(path)], None)

    async def remove_after(self, deleted: Session) -> None:
        """Remove a deleted session's worktree. One that must be kept stays in the list, with the reason."""
        with suppress(RoostError):
            if not self._owners(path := self.of(deleted)):
                await self.remove(path, deleted)

    async def trashed(self) -> list[TrashedWorktree]:
        return await asyncio.to_thread(self._trash.all)

    async def restore(self, reference: str) -> Worktree:
        """Bring a worktree back from the trash, and give it to those of its sessions that still exist."""
        found = _find_trashed(await self.trashed(), reference)
        await _in_turn(self._trash.restore, found.name)
        self._assign(found.sessions, found.path)
        return await self._described(Path(found.path))

    async def empty_trash(self, names: list[str] | None) -> None:
        for worktree in await self.trashed():
            if names is None or worktree.name in names:
                await _in_turn(self._trash.erase, worktree.name)

    async def expire_trash(self) -> None:
        while True:
            await _in_turn(self._trash.sweep, time.time())
            await asyncio.sleep(_SWEEP_SECONDS)

    def _assign(self, sessions: list[str], worktree: str | None) -> None:
        for session in sessions:
            with suppress(NotFound):
                live = self._roster.get(session)
                live.session.worktree = worktree
                live.changed()

    def _paths(self) -> list[Path]:
        return sorted(
            path for path in self._folder.resolve().glob("*") if path.is_dir() and path.name != _TRASH
        )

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


async def _in_turn(change: Callable[..., None], *arguments: object) -> None:
    """Make a change to the trash. One thread makes them all, so a sweep never meets one that is half done."""
    await asyncio.wrap_future(_trash_thread.submit(change, *arguments))


def _find_trashed(trashed: list[TrashedWorktree], reference: str) -> TrashedWorktree:
    """By its name or path; or else by the name, id or start of the id of a session that it was made for."""

    def was_for(worktree: TrashedWorktree) -> bool:
        if not worktree.sessions:  # it outlived them, but its name ends with the start of the first one's id
            return worktree.name.rpartition("-")[2] == reference[:_TAG_CHARS]
        return reference == worktree.title or any(each.startswith(reference) for each in worktree.sessions)

    found = [each for each in trashed if reference in (each.name, each.path)]
    found = found or [each for each in trashed if reference and was_for(each)]
    if not found:
        raise NotFound(f"Nothing in the trash matches {reference!r}. `roost worktrees --trash` lists it.")
    if len(found) > 1:
        raise Invalid(f"Several match {reference!r}: {', '.join(each.name for each in found)}. Name one.")
    return found[0]


def _is_within(folder: str, path: Path) -> bool:
    return Path(os.path.realpath(folder)).is_relative_to(path)
