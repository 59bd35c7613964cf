"""One task for several agents: each gets a worktree of its own, and all begin at the same commit."""

import asyncio
import os
from pathlib import Path

from roost.model import outbox
from roost.model.errors import Invalid, RoostError
from roost.model.launching import Comparison, Entrant, NewComparison, NotStarted
from roost.model.requests import NewSession
from roost.sessions.folders import existing_folder
from roost.sessions.hosting.supervisor import Supervisor
from roost.sessions.live import LiveSession
from roost.sessions.review.git import Git
from roost.sessions.review.repository import commit_of

MOST_AGENTS = 6


async def start(supervisor: Supervisor, request: NewComparison) -> Comparison:
    """Start the agents of a comparison.

    One that does not start costs the others nothing. If none does, the first error is raised.
    """
    if not 2 <= len(request.agents) <= MOST_AGENTS:
        raise Invalid(f"A comparison takes from 2 to {MOST_AGENTS} agents.")
    outbox.checked_text(request.prompt)
    commit = await asyncio.to_thread(_commit, existing_folder(request.cwd), request.base)

    async def enter(agent: Entrant) -> LiveSession | RoostError:
        shared = {name: value for name, value in vars(request).items() if name != "agents"}
        try:
            return await supervisor.start(NewSession(**shared, **vars(agent), worktree=True, commit=commit))
        except RoostError as error:
            return error

    outcomes = await asyncio.gather(*map(enter, request.agents))
    started = [each for each in outcomes if isinstance(each, LiveSession)]
    failed = [(a, e) for a, e in zip(request.agents, outcomes, strict=True) if isinstance(e, RoostError)]
    if not started:
        raise failed[0][1]
    for live in started:
        live.session.compared = [each.session.id for each in started]
        live.changed()
    return Comparison(
        [live.settled() for live in started], [NotStarted(a.provider, str(e)) for a, e in failed]
    )


def _commit(folder: Path, base: str | None) -> str | None:
    """The commit that all begin at, or None if there is no such one. Making a worktree then says why."""
    if "\0" in (base or ""):
        return None
    return commit_of(Git.as_user(folder, os.environ, Git.seconds), base or "HEAD")
