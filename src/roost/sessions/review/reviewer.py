"""What the API asks about a session's work: its changes, turns, files, viewed marks and overlaps."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from roost.model.changes import Changes, Comment, NewComment, Side, Turn, Viewed
from roost.model.errors import Conflict, Invalid, NotFound
from roost.model.session import Session
from roost.model.timeline import Span, Timeline
from roost.sessions.live import LiveSession
from roost.sessions.review import comments
from roost.sessions.review.authorship import Author
from roost.sessions.review.changes import Comparison, check_paths, since_base
from roost.sessions.review.git import GitError
from roost.sessions.review.overlaps import overlaps
from roost.sessions.review.snapshots import passing_store, root_of
from roost.sessions.review.turns import Turns, touch
from roost.sessions.roster import Roster
from roost.system.tasks import spawn

T = TypeVar("T")

_VIEWED = "viewed"
_MOST_VIEWED = 3000
_RECENT_ITEMS = 200
_threads = ThreadPoolExecutor(2)  # the other threads are needed to start agents


class Reviewer:
    """Reads sessions' changes off the event loop, and keeps their viewed marks and overlaps."""

    def __init__(self, roster: Roster, folder: Path) -> None:
        self._roster, self._tables = roster, roster.log.tables
        self.turns = Turns(roster, folder, on_rest=self._renew_overlaps)
        self._renewal: asyncio.Task[None] | None = None
        """The next look for overlaps, for as long as it has not begun."""
        self._one_renewal = asyncio.Lock()
        self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        self.turns.close()

    async def changes(
        self, session: Session, paths: Sequence[str], turn: str | None, *, fresh: bool
    ) -> Changes:
        """A session's changes, in all or in one turn.

        With `fresh`, overlaps are looked for anew, and are not those of the last turn's end.
        """
        if await _run(root_of, session.cwd) is None and turn is None:
            return Changes(None)
        found, span = await self._compare(session, paths, turn, lambda both: both.changes(paths))
        if fresh:
            await asyncio.shield(self._renew_overlaps())
        viewed = set(self._viewed(session))
        for file in found.files:
            file.viewed = file.version in viewed
        found.turn, found.overlaps = span, session.overlaps
        return found

    async def content(self, session: Session, path: str, side: Side, turn: str | None) -> bytes:
        """A file as it is on one side of the changes."""
        return (await self._compare(session, [path], turn, lambda both: both.content(path, side)))[0]

    async def turn_list(self, session: Session) -> list[Turn]:
        timeline = await self.turns.settled(session.id)
        return [timeline.turn(span) for span in timeline.spans if timeline.moments]

    def mark(self, live: LiveSession, mark: Viewed) -> None:
        if not (mark.version.isalnum() and len(mark.version) <= 64):
            raise Invalid("That is no version of a file. Give it as the list of changes does.")
        others = [version for version in self._viewed(live.session) if version != mark.version]
        viewed = [*others, mark.version][-_MOST_VIEWED:] if mark.viewed else others
        live.log.commit(partial(self._tables.conversations.put_record, _VIEWED, live.session.id, viewed))
        touch(live)

    async def comment(self, live: LiveSession, request: NewComment) -> Comment:
        root = await _checkout(live.session)
        path, quote = await _run(comments.from_root, root, live.session.cwd, request.path), request.quote
        if quote is None:
            if request.side == "old":
                content = await self.content(live.session, path, "old", None)
            else:
                content = await _run(comments.working_file, root, path)
            if b"\0" in content[:8000]:
                raise Invalid(f"{path} is not text, so it has no lines to comment on.")
            if not 0 < request.line <= len(lines := comments.lines_of(content)):
                raise Invalid(f"{path} has no line {request.line}. Its last is {len(lines)}.")
            quote = lines[request.line - 1]
        return comments.Comments(live).add(request, path, quote, await _run(comments.lines_now, root, path))

    async def own_files(self, session: Session) -> set[str]:
        """The files that differ from `HEAD` only by this session's turns. A doubtful one is left out."""
        root = await _checkout(session)
        await self.turns.settled(session.id)
        others = [live.session for live in self._roster.live.values() if live.session.id != session.id]
        author, *others_at_work = self._authors([session, *others])
        beside = [other for other in others_at_work if other.timeline.root == author.timeline.root]

        def find() -> set[str]:
            own, foreign = author.files(root, author.look(root), beside)
            return own - foreign

        return await _run(find)

    async def _compare(
        self, session: Session, paths: Sequence[str], turn: str | None, use: Callable[[Comparison], T]
    ) -> tuple[T, Turn | None]:
        check_paths(paths)
        root, timeline = await _checkout(session), self.turns.timeline(session.id)
        if turn is not None or timeline.trusted is None:
            timeline = await self.turns.settled(session.id)
        trusted = timeline.trusted or ()

        def everything() -> T:
            with passing_store(root, trusted) as store:
                return use(since_base(store, paths))

        def one_turn(span: Span) -> T:
            album, (before, after) = self.turns.album(timeline), timeline.bounds(span)
            old = album.page(before, root).snapshot
            with passing_store(root, trusted, beside=album.objects) as store:
                new = album.page(after, root).snapshot if after else store.take(paths)
                try:
                    return use(Comparison(store, old, new))
                except GitError:
                    raise NotFound(
                        "Git no longer has the commits that this turn's snapshots build on."
                    ) from None

        if turn is None:
            return await _run(everything), None
        span = _chosen(timeline, turn)
        return await _run(one_turn, span), timeline.turn(span)

    def _viewed(self, session: Session) -> list[str]:
        return self._tables.conversations.record(_VIEWED, session.id, list[str]) or []

    def _authors(self, sessions: list[Session]) -> list[Author]:
        """The sessions as authors. Only one that shares its checkout needs its edits read."""
        timelines = {session.id: self.turns.timeline(session.id) for session in sessions}
        shared = {
            root
            for root, count in Counter(each.root for each in timelines.values()).items()
            if root and count > 1
        }
        return [
            Author(
                id, timeline, self.turns.album(timeline), self._edits(id) if timeline.root in shared else ""
            )
            for id, timeline in timelines.items()
        ]

    def _edits(self, session_id: str) -> str:
        items = self._tables.items.before(session_id, None, _RECENT_ITEMS).items
        tools = [item.tool for item in items if item.tool]
        edits = [tool.summary for tool in tools if tool.diff]
        edits += [str(tool.input.get("command", "")) for tool in tools]
        edits += [line for tool in tools for line in (tool.diff or "").split("\n") if line.startswith("+++ ")]
        return "\n".join(edits)

    def _renew_overlaps(self) -> asyncio.Task[None]:
        self._renewal = self._renewal or spawn(self._find_overlaps())
        return self._renewal

    async def _find_overlaps(self) -> None:
        async with self._one_renewal:
            self._renewal = None
            if self._is_closed:
                return
            sessions = [live.session for live in self._roster.live.values() if not live.session.archived]
            authors = [author for author in self._authors(sessions) if author.timeline.root]
            found = await _run(overlaps, authors) if len(authors) > 1 else {}
            for live in self._roster.live.values():
                if live.session.overlaps != found.get(live.session.id, []) and not self._is_closed:
                    live.session.overlaps = found.get(live.session.id, [])
                    live.changed()


def _chosen(timeline: Timeline, turn: str) -> Span:
    if turn != "last" and not (turn.isascii() and turn.isdecimal() and len(turn) < 10):
        raise Invalid(f"{turn[:40]!r} is not a turn. Give its number, or `last`.")
    if not timeline.spans:
        raise NotFound("Roost has seen no turn of this session yet.")
    first, last = timeline.spans[0].number, timeline.spans[-1].number
    if not first <= (number := last if turn == "last" else int(turn)) <= last:
        raise NotFound(f"There is no snapshot of turn {number}. Roost has turns {first} to {last}.")
    return timeline.spans[number - first]


async def _checkout(session: Session) -> Path:
    if root := await _run(root_of, session.cwd):
        return root
    raise Conflict("This session's folder is not in a git repository. Run `git init` there.")


async def _run(work: Callable[..., T], *arguments: object) -> T:
    return await asyncio.wrap_future(_threads.submit(work, *arguments))
