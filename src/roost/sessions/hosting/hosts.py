"""The runtimes' folders, and the sessions that are joined to a runtime now."""

import asyncio
from weakref import WeakValueDictionary

from roost.providers.base import Provider
from roost.sessions.hosting.hosted import Hosted
from roost.sessions.live import LiveSession
from roost.sessions.saved import Saved
from roost.system.home import Home
from roost.terminal.folder import RuntimeFolder
from roost.terminal.runtime import Runtime

_TYPING_SECONDS = 2.0
_LOOK_SECONDS = 1.5
_LOOK_SECONDS_EACH = 0.2  # with many sessions each is looked at less often, to keep the idle cost level


class Hosts:
    """This daemon's hosted sessions, and the place of each one's runtime."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.hosted: dict[str, Hosted] = {}
        """By session id, until the runtime has been let go."""
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def folder(self, session_id: str) -> RuntimeFolder:
        return RuntimeFolder(self.home.runtimes / session_id)

    def runtime_ids(self) -> list[str]:
        return [path.name for path in self.home.runtimes.glob("*") if path.is_dir()]

    def turn(self, session_id: str) -> asyncio.Lock:
        """The lock that is held while a session's runtime is being started, taken up or stopped."""
        return self._turns.setdefault(session_id, asyncio.Lock())

    def running(self, live: LiveSession) -> Hosted | None:
        return self.hosted.get(live.session.id) if live.session.state != "ended" else None

    def join(self, live: LiveSession, provider: Provider, runtime: Runtime, saved: Saved) -> Hosted:
        hosted = self.hosted[live.session.id] = Hosted(live, provider, runtime, saved)
        hosted.released.add_done_callback(lambda _: self._forget(hosted))
        return hosted

    def is_someone_typing(self) -> bool:
        since = asyncio.get_running_loop().time() - _TYPING_SECONDS
        return any(hosted.runtime.last_typed_at > since for hosted in self.hosted.values())

    async def watch_for_freezing(self) -> None:
        """Look at each agent now and then: only a process's parent is told when that is stopped."""
        while True:
            await asyncio.sleep(max(_LOOK_SECONDS, _LOOK_SECONDS_EACH * len(self.hosted)))
            for hosted in list(self.hosted.values()):
                hosted.freezing.look()

    async def detach_all(self) -> None:
        await asyncio.gather(*(h.detach() for h in self.hosted.values() if h.live.session.state != "ended"))

    def _forget(self, hosted: Hosted) -> None:
        if self.hosted.get(hosted.live.session.id) is hosted:
            del self.hosted[hosted.live.session.id]
