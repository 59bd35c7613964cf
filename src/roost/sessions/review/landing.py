"""What a person does with a session's work: commit it, merge it or push it. Each runs as a `job`."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from pathlib import Path

from roost.model.errors import Conflict, Invalid
from roost.model.landing import (
    LISTED_FILES,
    Commit,
    GitRequest,
    Merge,
    Outcome,
    Push,
    Standing,
    UncommittedFile,
)
from roost.model.requests import NewMessage
from roost.model.session import Session
from roost.model.wire import whole_characters
from roost.sessions import commands
from roost.sessions.folders import existing_folder
from roost.sessions.live import LiveSession
from roost.sessions.review import committing, job, merging, pushing, repository, scratch, squashes
from roost.sessions.review.git import Git
from roost.sessions.review.origin import Origin
from roost.sessions.review.reviewer import Reviewer
from roost.sessions.review.worktrees import Worktrees
from roost.sessions.roster import Roster


class Landing:
    """Tells what a session has to commit, merge or push, and starts those jobs."""

    def __init__(
        self,
        folder: Path,
        roster: Roster,
        worktrees: Worktrees,
        login: Callable[[], Awaitable[dict[str, str]]],
        review: Reviewer,
    ) -> None:
        self._scratch, self._roster, self._worktrees = folder, roster, worktrees
        self._login, self._review = login, review

    async def tidy(self) -> None:
        await asyncio.to_thread(scratch.sweep, self._scratch)

    async def standing(self, session: Session) -> Standing:
        if not os.path.isdir(session.cwd):
            return Standing(discarded=self._worktrees.in_trash(session.cwd) is not None)
        trusted = self._review.turns.timeline(session.id).trusted or ()
        standing = await asyncio.to_thread(_standing, Path(session.cwd), trusted)
        if standing.uncommitted and not standing.in_worktree:
            own = await self._review.own_files(session)
            marked = (UncommittedFile(file.path, file.path in own) for file in standing.uncommitted)
            standing.uncommitted = sorted(marked, key=lambda file: not file.by_agent)
        standing.more_files = len(standing.uncommitted) > LISTED_FILES
        del standing.uncommitted[LISTED_FILES:]
        return standing

    async def commit(self, session: Session, request: Commit) -> Outcome:
        if not request.message.strip():
            raise Invalid("A commit needs a message. Write one.")
        git = await self._git(session, request)
        self._refuse_in_mid_turn(session)
        paths = None if request.all else request.paths
        if paths is None and not request.all and not await asyncio.to_thread(_is_worktree, git):
            paths = sorted(await self._review.own_files(session))
        return await job.run(committing.commit, git, request.message, paths)

    async def merge(self, live: LiveSession, request: Merge) -> Outcome:
        if "\0" in (request.into or ""):
            raise Invalid("That is not the name of a branch. Correct it.")
        git = await self._git(live.session, request)
        self._refuse_in_mid_turn(live.session)
        outcome = await job.run(merging.merge, git, request, self._scratch)
        if not (outcome.result == "conflict" and request.hand_over):
            return outcome
        target = await asyncio.to_thread(merging.target_of, git, request.into)
        self._refuse_in_mid_turn(live.session)  # as after the first of two clicks
        text = _request_to_resolve(target, outcome.files)
        if all(waiting.text != text for waiting in live.outbox.pending):
            commands.send(live, NewMessage(text))
        text = "The agent was asked to resolve the conflicts in these files. Merge again when it is done."
        return replace(outcome, result="handed_over", text=text)

    async def push(self, session: Session, request: Push) -> Outcome:
        return await job.run(pushing.push, await self._git(session, request), request.pull_request)

    async def _git(self, session: Session, request: GitRequest) -> Git:
        self._worktrees.refuse_if_going(session.cwd)
        login, given = await self._login(), request.env or {}
        folders = (folder for env in (given, login) for folder in env.get("PATH", "").split(os.pathsep))
        env = login | given | {"PATH": os.pathsep.join(dict.fromkeys(filter(None, folders)))}
        return job.user_git(existing_folder(session.cwd), env)

    def _refuse_in_mid_turn(self, session: Session) -> None:
        """Refuse while it, or a session in its worktree, is in a turn: files may be half written."""
        others = (live.session for live in self._roster.live.values())
        for each in (session, *(o for o in others if session.worktree and o.worktree == session.worktree)):
            if each.state in ("working", "blocked") or each.sending:
                name = each.name or each.id
                raise Conflict(f"“{name}” is in the middle of a turn. Wait for it, or interrupt it.")


def _is_worktree(git: Git) -> bool:
    return Origin.read(repository.at_root(git)) is not None


def _request_to_resolve(target: str, files: list[str]) -> str:
    listed = "\n".join(f"- {file}" for file in files[:100])
    return (
        f"Your branch conflicts with {target} in these files:\n\n{listed}\n\n"
        f"Merge {target} into your branch, in this worktree. Resolve the conflicts so that both sides keep "
        f"their intent, check that the result works, and commit it. Do not change {target} itself."
    )


def _standing(folder: Path, trusted: Collection[str]) -> Standing:
    if (root := Git.looking(folder).root()) is None:
        return Standing()
    git = Git.looking(root, trusted)
    origin, branch = Origin.read(git), repository.current_branch(git)
    standing = Standing(str(root), branch, origin is not None, origin.parent if origin else None)
    standing.uncommitted = [
        UncommittedFile(whole_characters(path), True) for path in repository.uncommitted(git)
    ]
    standing.remote = branch and pushing.remote_of(git, branch, standing.target)
    if origin and (tip := repository.commit_of(git, "HEAD")):
        standing.branches = [each for each in repository.recent_branches(git, "refs/heads") if each != branch]
        target = (origin.parent and repository.tip_of(git, origin.parent)) or origin.commit
        merged = filter(None, (target, origin.commit, squashes.last_squashed(git, tip, target)))
        count = int(git.line("rev-list", "--count", tip, "--not", *merged, "--"))
        standing.unmerged = 0 if not count or squashes.is_squashed(git, tip, target) else count
        standing.merged = not standing.unmerged and tip != origin.commit
    return standing
