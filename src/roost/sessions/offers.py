"""The models and modes that a new session can be given: an agent's fixed lists, or what it last told here."""

import asyncio
import shutil
import time

from roost.model.errors import Invalid
from roost.model.history import Filter
from roost.model.launching import Offers
from roost.model.requests import NewSession
from roost.model.session import Session, Setting
from roost.providers.base import Provider
from roost.sessions.hosting.environment import LoginEnvironment
from roost.sessions.roster import Roster

_PAST_SESSIONS = 50
_LISTED_SECONDS = 600


class Offering:
    """Finds the models and modes of an agent on this machine, before it runs."""

    def __init__(self, roster: Roster, login: LoginEnvironment) -> None:
        self._roster, self._login = roster, login
        self._listed: dict[str, tuple[float, asyncio.Future[list[Setting]]]] = {}

    async def of(self, provider: Provider) -> Offers:
        if provider.info.takes_command:  # each command has its own
            return Offers()
        if provider.models:
            return Offers(list(provider.models), list(provider.modes))
        told = self._told(provider.info.name)
        models = next((s.models for s in told if s.models), None) or await self._list(provider)
        return Offers(models, next((s.modes for s in told if s.modes), list(provider.modes)))

    def _told(self, name: str) -> list[Session]:
        """The agent's sessions on this machine, newest first."""
        table, machine = self._roster.log.tables.sessions, self._roster.machine
        past = table.history(Filter(provider=name, machine=machine), None, _PAST_SESSIONS).sessions
        own = [session for session in table.active(machine) if session.provider == name]
        return sorted([*own, *past], key=lambda session: session.active_at, reverse=True)

    async def _list(self, provider: Provider) -> list[Setting]:
        env, name = await self._login.get(), provider.info.name
        program = shutil.which(provider.info.command or "", path=env.get("PATH"))
        if not program:
            return []
        if name not in self._listed or time.monotonic() > self._listed[name][0] + _LISTED_SECONDS:
            listing = asyncio.ensure_future(asyncio.to_thread(provider.list_models, program, env))
            self._listed[name] = time.monotonic(), listing
        return await asyncio.shield(self._listed[name][1])


def choose(provider: Provider, session: Session, request: NewSession) -> None:
    """Make the request's model and mode pending, so that no message goes before them.

    Only an agent with fixed lists can be refused one here. Any other judges for itself once it runs.
    """
    title, is_chosen = provider.info.title, request.model or request.mode
    if (request.model and "models" not in session.capabilities) or (
        request.mode and "modes" not in session.capabilities
    ):
        raise Invalid(f"Roost cannot set that for {title}. Give it among the agent's own arguments.")
    may_prompt = provider.flags.may_prompt(request.args) and not provider.info.takes_command
    if is_chosen and (may_prompt or provider.is_headless(request.args)):
        raise Invalid(
            "With these arguments the agent could begin before its model or mode is set. "
            "Give the first message with --prompt, or use the agent's own options after --."
        )
    for wanted, offered in ((request.model, provider.models), (request.mode, provider.modes)):
        if wanted and provider.models and wanted not in (ids := [setting.id for setting in offered]):
            raise Invalid(f"Roost cannot choose {wanted!r} for {title}. It offers: {', '.join(ids)}.")
    session.pending_model, session.pending_mode = request.model or None, request.mode or None
