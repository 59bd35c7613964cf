"""Keeps the chosen way in open."""

import asyncio
import importlib
import logging
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import cast, get_args

import uvicorn

from roost.model.errors import Conflict
from roost.model.ways import Via, WayIn, WayOffer
from roost.server.site import Site
from roost.server.ways.door import Door, Opening, Way
from roost.system import way as stored
from roost.system.home import Home
from roost.system.tasks import end, keep_running

log = logging.getLogger(__name__)

_OFFERED: tuple[Via, ...] = tuple(via for via in get_args(Via) if via != "none")


def _way(via: Via) -> Way:
    return cast(Way, importlib.import_module(f"roost.server.ways.{via}"))


class _Held:
    """A way, and the task that opens it again and again."""

    task: asyncio.Task[None]

    def __init__(self, via: Via, place: str | None) -> None:
        self.via = via
        self.place = place
        self.opening: Opening | None = None
        self.problem: str | None = None
        self.tried = asyncio.Event()


class WayKeeper:
    """Remembers the chosen way in, and opens it again whenever it is lost."""

    def __init__(self, home: Home, site: Site, env: Callable[[], Awaitable[dict[str, str]]]) -> None:
        self._home = home
        self._site = site
        self._env = env
        self._held: _Held | None = None
        self._changing = asyncio.Lock()

    def start(self, config: uvicorn.Config) -> None:
        """Open the way that was chosen before, if any. `config` is that of the daemon's own listener."""
        self._config = config
        record = stored.read(self._home)
        if record.via in _OFFERED:
            self._held = self._hold(record.via, record.place)

    async def close(self) -> None:
        if self._held:
            await end(self._held.task)

    @property
    def chosen(self) -> WayIn:
        return self._describe(self._held) if self._held else WayIn()

    async def settled(self) -> WayIn:
        """The chosen way, once the first try to open it is over."""
        async with self._changing:
            if self._held:
                await self._held.tried.wait()
            return self.chosen

    async def offers(self) -> list[WayOffer]:
        env, offers = await self._env(), []
        for via in _OFFERED:
            offers.append(offer := WayOffer(via, _way(via).OFFER, None))
            try:
                await _way(via).check(env)
            except Conflict as error:
                offer.obstacle = str(error)
        return offers

    async def choose(self, via: Via) -> WayIn:
        """Open this way and close the earlier one. If it does not open, the earlier choice stands."""
        async with self._changing:
            earlier = self._held
            if via == "none":
                stored.forget(self._home)
                self._held = None
            elif earlier and earlier.via == via:
                if earlier.opening:
                    return self.chosen
                await end(earlier.task)  # two tries at one way would be in each other's way
                try:
                    self._held = await self._open(via)
                except (Conflict, OSError):
                    self._held = self._hold(via, earlier.place)
                    raise
            else:
                self._held = await self._open(via)
            if earlier:
                await end(earlier.task)
            log.info("The way in for phones is now: %s", via)
            return self.chosen

    async def _open(self, via: Via) -> _Held:
        held = self._hold(via, None)
        try:
            await held.tried.wait()
            if held.opening is None:
                raise Conflict(held.problem)
            self._save(held)
        except BaseException:
            await end(held.task)
            raise
        return held

    def _hold(self, via: Via, place: str | None) -> _Held:
        held = _Held(via, place)
        held.task = keep_running("the way in", lambda: self._keep_open(held))
        return held

    async def _keep_open(self, held: _Held) -> None:
        way, pause = _way(held.via), 0.5

        def opened(opening: Opening) -> None:
            held.place = opening.place
            self._note(held, opening, opening.doubt)

        while True:
            began_at = time.monotonic()
            door = Door(self._home, await self._env(), self._site.port, held.place, self._config, opened)
            try:
                await way.keep_open(door)
            except Conflict as error:
                self._note(held, None, str(error))
            except OSError as error:
                self._note(held, None, f"The way in cannot be opened ({error}).")
            except Exception:
                self._note(held, None, "The way in has failed. Roost's daemon.log has the details.")
                raise
            lasted = time.monotonic() - began_at > way.LONGEST_PAUSE
            pause = 1 if lasted else min(pause * 2, way.LONGEST_PAUSE)
            await asyncio.sleep(pause)

    def _note(self, held: _Held, opening: Opening | None, problem: str | None) -> None:
        is_news = (opening, problem) != (held.opening, held.problem)
        held.opening, held.problem = opening, problem
        held.tried.set()
        if is_news and held is self._held:
            if problem:
                log.warning("The way in by %s: %s", held.via, problem)
            with suppress(OSError):  # the choice itself is saved already
                self._save(held)

    def _save(self, held: _Held) -> None:
        now = self._describe(held)
        stored.write(
            self._home, stored.Record(now.via, held.place, os.getpid(), now.url, now.fingerprint, now.problem)
        )

    def _describe(self, held: _Held) -> WayIn:
        if held.opening is None:
            return WayIn(held.via, problem=held.problem)
        way, url = _way(held.via), f"{held.opening.origin}{self._site.base_path}"
        return WayIn(held.via, url, held.opening.fingerprint, held.problem, [way.OFFER, *way.NOTES])
