"""The worktrees that Roost made, and the sessions that use them."""

import asyncio
import os
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path

from roost.model.errors import Conflict, Invalid, NotFound, RoostError
from roost.model.requests import Fork, NewSession
from roost.model.review import TrashedWorktree, Worktree
from roost.model.session import Session
from roost.sessions.folders import existing_folder
from roost.sessions.live import LiveSession
from roost.sessions.review import unsaved
from roost.sessions.review.checkout import Checkout
from roost.sessions.review.git import Git
from roost.sessions.review.job import SECONDS
from roost.sessions.review.progress import Progress
from roost.sessions.review.setup import Setups, set_up
from roost.sessions.review.trash import Trash
from roost.sessions.review.turns import Turns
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
    """Makes worktrees for sessions, lists them, and moves them to the trash and back."""

    def __init__(self, home: Home, roster: Roster, turns: Turns) -> None:
        self._roster, self._turns = roster, turns
        self._folder = home.path / "worktrees"
        self._runtimes = home.runtimes
        self._preparing: set[Path] = set()
        self._removing: set[Path] = set()
        self._trash = Trash(self._folder / _TRASH)
        self.setups = Setups(home.path / "setups.json")
        self.progress = Progress()

    @asynccontextmanager
    async def prepared(
        self, session: Session, request: NewSession | Fork, env: Mapping[str, str]
    ) -> AsyncIterator[None]:
        """Move a new session into a worktree of its own. If the block fails, that goes to the trash."""
        self.refuse_if_going(session.cwd)
        deadline, source = time.monotonic() + SECONDS, existing_folder(session.cwd)
        label = "-".join(re.findall(r"\w+", session.name.lower()))[:_LABEL_CHARS].strip("-")
        parent = private_folder(self._folder).resolve()
        # An agent that asks for a worktree could have written the hooks, and what the set-up command runs.
        git_env = (await asyncio.to_thread(Git.looking, source)).env if session.depth else env
        plan = partial(Checkout, source, git_env, parent, session.id[:_TAG_CHARS], label)
        if isinstance(request, Fork):
            new, chosen = await asyncio.to_thread(plan, fork=True), None
        else:
            new, chosen = await asyncio.to_thread(plan, request.base, request.commit), request.setup
        start = await self.setups.start(source)
        setup = "" if session.depth else (start.setup if chosen is None else chosen).strip()
        self._preparing.add(new.path)
        with self.progress.recording(request.progress) as output:

            def say(line: str) -> None:
                output.write(os.fsencode(f"{line}\n"))

            making = asyncio.ensure_future(asyncio.to_thread(new.make, say))
            try:
                await asyncio.shield(making)
                if setup:
                    say(f"$ {setup}")
                    env = {**env, "ROOST_REPOSITORY": str(new.repository)}
                    await set_up(setup, new.cwd, env, output, deadline - time.monotonic())
                if chosen is not None:
                    await self.setups.remember(source, setup, start.offered)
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
        """Raise `Conflict` if the folder is in a worktree that is in the trash, or on its way there."""
        if any(_is_within(folder, path) for path in self._removing):
            raise Conflict("That worktree is being removed. Choose another folder.")
        if self.in_trash(folder):
            raise Conflict("Its worktree is in the trash. `roost resume ID --restore` brings it back.")

    def in_trash(self, folder: str) -> TrashedWorktree | None:
        if os.path.isdir(folder):
            return None
        return next((each for each in self._trash.all() if _is_within(folder, Path(each.path))), None)

    async def all(self) -> list[Worktree]:
        return [await self._described(path) for path in self._paths()]

    def find(self, reference: str) -> Path:
        """The worktree with this name or path, or of this session."""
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
        with self._going(path):
            _keep_if((await self._described(path)).kept_because, path)
            await self._to_trash(path, [deleted] if deleted else self._owners(path))

    async def discard(self, live: LiveSession, stop: Callable[[LiveSession], Awaitable[None]]) -> None:
        """Stop a session, and move its worktree to the trash with whatever work it holds."""
        if self.in_trash(live.session.cwd):
            return
        path = self.of(live.session)
        with self._going(path):
            _keep_if(self._use(path, apart_from=live) or await asyncio.to_thread(unsaved.lock_on, path), path)
            await stop(live)
            live.archive(True)
            self._roster.log.commit()
            await self._to_trash(path, self._owners(path))

    @contextmanager
    def _going(self, path: Path) -> Iterator[None]:
        self.refuse_if_going(str(path))
        self._removing.add(path)
        try:
            yield
        finally:
            self._removing.discard(path)

    async def _to_trash(self, path: Path, owners: list[Session]) -> None:
        ids = [owner.id for owner in owners] + [alias.id for owner in owners for alias in owner.aliases]
        await _in_turn(self._trash.put, path, ids, owners[0].name if owners else "")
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
        owner = next((session.id for session in self._owners(path)), None)
        trusted = self._turns.timeline(owner).trusted if owner else None
        branch, work = await asyncio.to_thread(unsaved.inspect, path, trusted or ())
        return Worktree(path.name, str(path), branch, owner, self._use(path) or work)

    def _use(self, path: Path, apart_from: LiveSession | None = None) -> str | None:
        """How a worktree is in use, if it is. A session that has a tab may be resumed there, so it counts."""
        if path in self._preparing:
            return "it is being set up"
        for live in self._roster.live.values():
            session = live.session
            if live is not apart_from and not session.archived and _is_within(session.cwd, path):
                return f"the session “{session.name or session.id}” is open in it"
        for folder in map(RuntimeFolder, self._runtimes.glob("*")):
            note = folder.path.name not in self._roster.live and folder.holder_pid() and read_note(folder)
            if note and _is_within(note.session.cwd, path):
                return f"the detached runtime {folder.path.name} runs in it"
        return None


def _keep_if(reason: str | None, path: Path) -> None:
    if reason:
        raise Conflict(f"The worktree is kept, because {reason}. Deal with that in {path} first.")


async def _in_turn(change: Callable[..., None], *arguments: object) -> None:
    """Make a change to the trash. One thread makes them all, so a sweep never meets one that is half done."""
    await asyncio.wrap_future(_trash_thread.submit(change, *arguments))


def _find_trashed(trashed: list[TrashedWorktree], reference: str) -> TrashedWorktree:
    """The trashed worktree with this name or path, or else made for a session with this name or id prefix."""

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
