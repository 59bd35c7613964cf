"""Conversations that a process outside Roost has open. Each is a watch-only session until that ends."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from functools import partial

from roost.model.errors import RoostError
from roost.model.session import State
from roost.providers.base import Provider
from roost.providers.transcript import Facts
from roost.sessions.conversations import Conversations
from roost.sessions.history.parts import Part
from roost.sessions.history.reading import Agent, Reading
from roost.sessions.history.source import in_thread
from roost.sessions.hosting.environment import LoginEnvironment
from roost.sessions.hosting.hosts import Hosts
from roost.sessions.live import LiveSession
from roost.system.tasks import spawn
from roost.terminal.processes import group_of, program_processes

log = logging.getLogger(__name__)

WATCH_ONLY = "Watch only: it runs outside Roost. Once it ends there, it can be resumed here"
_WATCHED = "watched"
_RECHECK_SECONDS = 5.0  # a process that is killed changes no file

Key = tuple[str, str]
"""A provider's name and a native id."""


class WatchOnly:
    """Finds the conversations that are open outside Roost, and follows their state and transcripts."""

    def __init__(
        self, conversations: Conversations, hosts: Hosts, login: LoginEnvironment, on_end: Callable[[], None]
    ) -> None:
        self.running: dict[Key, State] = {}
        self._conversations, self._hosts, self._login, self._on_end = conversations, hosts, login, on_end
        self._roster = conversations.roster
        self._log, self._providers = self._roster.log, self._roster.providers
        self._hosted: set[Key] = set()
        self._watched: dict[Key, LiveSession] = {}
        self._followers: dict[Key, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self._looking = asyncio.Lock()
        self._news = asyncio.Event()

    def restore(self) -> None:
        """Watch again those from before a restart. They were not cut off, so they are not disconnected."""
        for session_id in self._log.tables.records.all(_WATCHED, bool):
            live = self._roster.live.get(session_id)
            if live and live.session.external and live.session.state == "disconnected":
                self._watched[live.session.provider, live.session.native_id or ""] = live
                live.limit(WATCH_ONLY, without=live.declared)
                live.decide()

    def nudge(self) -> None:
        self._news.set()

    async def run(self) -> None:
        try:
            while True:
                self._news.clear()
                await self.look()
                timer = asyncio.get_running_loop().call_later(_RECHECK_SECONDS, self._recheck)
                await self._news.wait()
                timer.cancel()
        finally:
            followers = [task for task, _ in self._followers.values()]
            for task in followers:
                task.cancel()
            await asyncio.gather(*followers, return_exceptions=True)

    def may_be_hosted(self, provider: str, native_id: str | None, cwd: str | None, at: float) -> bool:
        """Whether a conversation may be a hosted agent's, which may write its file before it tells its id."""
        if self._conversations.driven(native_id) or (provider, native_id) in self._hosted:
            return True
        return (provider, native_id) not in self.running and any(
            (s.provider, s.cwd, s.native_id) == (provider, cwd, None)
            and s.state != "ended"
            and s.created_at <= at
            for s in (hosted.live.session for hosted in self._hosts.hosted.values())
        )

    async def look(self) -> None:
        """Bring every watch-only session's state up to date."""
        async with self._looking:
            env, hosted = await self._login.get(), self._hosted_groups()
            driven = {live.session.native_id for live in self._roster.live.values() if live.driver}
            running, pids = await asyncio.to_thread(_survey, dict(self._providers), env)
            hosted |= self._hosted_groups()  # before and after, for one that has just ended or begun
            pids = {key: pid for key, pid in pids.items() if key[1] not in driven}
            self._hosted = _hosted_among(pids, hosted) if pids else set()
            self.running = {
                key: state
                for key, state in running.items()
                if not (key in self._hosted or key[1] in driven or self._conversations.driven(key[1]))
            }
            for key in self._watched.keys() - self.running.keys():
                self._release(key)
            for key in self._followers.keys() - self.running.keys():
                self._followers[key][1].set()
            for key in self.running:
                self.show(key)
                if key not in self._followers:
                    self._followers[key] = (spawn(self._follow(key, env)), asyncio.Event())
                self._followers[key][1].set()

    def show(self, key: Key) -> None:
        live = self._watched.get(key) or self._roster.by_native_id(*key)
        if live is None or live.driver or live.is_removed or key not in self.running:
            return
        if key not in self._watched:
            if live.session.state != "ended" or self._hosts.turn(live.session.id).locked():
                return  # another provider expects it back, or it is being resumed
            live.become(self._providers[key[0]].info)
            live.begin(external=True)
            live.limit(WATCH_ONLY, without=live.declared)
            self._watched[key] = live
            self._log.append(partial(self._log.tables.records.put, _WATCHED, live.session.id, True))
        live.state(self.running[key], "status_file")

    def _release(self, key: Key) -> None:
        live = self._watched.pop(key)
        if live.is_removed:  # a tab has taken it over
            return
        self._log.append(partial(self._log.tables.records.remove, _WATCHED, live.session.id))
        if live.driver:  # a provider that can do more with it has taken it over
            live.state(None, "status_file")
        elif live.session.limitation == WATCH_ONLY:
            live.end("exited")

    def _recheck(self) -> None:
        if self.running:
            self.nudge()

    def _hosted_groups(self) -> set[tuple[str, int]]:
        hosted = self._hosts.hosted.values()
        return {
            (h.live.session.provider, group) for h in hosted for group in (h.runtime.pid, *h.runtime.groups)
        }

    async def _follow(self, key: Key, env: Mapping[str, str]) -> None:
        provider, news = self._providers[key[0]], self._followers[key][1]
        location: str | None = None
        assert provider.history
        agent, is_first = Agent(provider, provider.history, env), True
        try:
            while key in self.running:
                news.clear()
                began_at = time.time()
                try:
                    if location := location or await in_thread(agent.history.locate, key[1], env):
                        await _Following(self, self._conversations, agent, location, key).run()
                        self._settle_calls(key, began_at, is_first=is_first)
                        is_first = False
                except (OSError, RoostError) as error:
                    log.debug("Cannot follow %s: %s", location, error)
                    location = None
                await news.wait()
        finally:
            del self._followers[key]
            self._on_end()

    def _settle_calls(self, key: Key, began_at: float, *, is_first: bool) -> None:
        """Make the calls agree with the state, which comes from another source than the transcript."""
        live = self._watched.get(key)
        if live is None or live.driver or live.is_removed:
            return
        if live.session.state == "idle":
            live.chat.mark_open_calls("interrupted", lambda call: call.at > began_at - _RECHECK_SECONDS)
        elif is_first and live.session.state in ("working", "blocked"):  # it was taken for ended too soon
            last = self._log.tables.items.last(live.session.id)
            if last and last.tool and last.tool.status in ("interrupted", "unknown") and not last.text:
                live.chat.reopen(last.id)


class _Following(Reading):
    def __init__(
        self, watch_only: WatchOnly, conversations: Conversations, agent: Agent, location: str, key: Key
    ) -> None:
        super().__init__(conversations, agent, location, key[1])
        self._watch_only, self._key = watch_only, key

    def must_wait(self, facts: Facts) -> bool:
        return super().must_wait(facts) or self._key not in self._watch_only.running

    def on_step(self, part: Part) -> None:
        if (session := self.session()) and session.state == "ended":
            self._watch_only.show(self._key)


def _hosted_among(pids: Mapping[Key, int], groups: set[tuple[str, int]]) -> set[Key]:
    """The conversations whose process is an agent that Roost hosts, be it under a launcher."""
    own = {process.pid for process in program_processes({group for _, group in groups})}
    return {
        key
        for key, pid in pids.items()
        if (key[0], pid) in groups or (pid in own and (key[0], group_of(pid)) in groups)
    }


def _survey(
    providers: Mapping[str, Provider], env: Mapping[str, str]
) -> tuple[dict[Key, State], dict[Key, int]]:
    running: dict[Key, State] = {}
    processes: dict[Key, int] = {}
    for name, provider in providers.items():
        try:
            if provider.history and (states := provider.history.running(env)):
                running |= {(name, native_id): state for native_id, state in states.items()}
                processes |= {(name, native_id): pid for native_id, pid in provider.history.pids(env).items()}
        except Exception:  # one provider's fault must not end the others' sessions
            log.exception("Cannot tell which conversations of %s are open", name)
    return running, processes
