"""Keeps a connection to every debug port that is found or named."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from roost.model import wire
from roost.model.errors import Conflict, Invalid, NotFound, Unavailable
from roost.model.health import Check
from roost.model.ide import Ide, IdeWindow
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.providers.base import Directory
from roost.providers.ide import catalog, launch
from roost.providers.ide.discovery import Port, Processes
from roost.providers.ide.endpoint import Endpoint
from roost.system.files import write_private

if TYPE_CHECKING:
    from roost.providers.ide.channel import Channel

# No system tells of a new process or an opened port, so this is the one thing that an idle daemon looks for.
_LOOK_SECONDS = 5.0
_START_SECONDS = 60.0
_IDENTIFY_SECONDS = 5.0
_ADDRESS = re.compile(r"(?:https?://)?(?:([a-z0-9][a-z0-9.-]{0,252}|\[[0-9a-f:]+\])?:)?([0-9]{1,5})/?")


class Watcher:
    def __init__(self) -> None:
        self.directories: dict[str, Directory] = {}
        """By provider."""
        self._endpoints: dict[str, Endpoint] = {}
        self._added: list[str] = []
        self._settings: dict[Path, int | None] = {}
        """The user's files that channels were made from, and when each was written."""

    async def run(self) -> None:
        await asyncio.sleep(0)  # every provider has given its directory
        with suppress(OSError, wire.DecodeError):
            self._added = wire.decode(self._added_file.read_bytes(), list[str])
        processes = Processes()
        try:
            while True:
                await self._connect_to(await asyncio.to_thread(processes.ports))
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            await asyncio.gather(*(endpoint.close() for endpoint in self._endpoints.values()))
            self._endpoints = {}

    def channels(self, provider: str) -> list["Channel"]:
        windows = (window for endpoint in self._endpoints.values() for window in endpoint.windows)
        return [channel for window in windows for channel in window.channels if channel.info.name == provider]

    def depend_on(self, path: Path) -> None:
        """Every channel starts afresh when this file of the user's appears, changes or goes."""
        self._settings[path] = _written_at(path)

    async def ides(self) -> list[Ide]:
        return [
            self._describe(e)
            for address, e in self._endpoints.items()
            if e.connected or address in self._added
        ]

    async def add(self, given: str) -> Ide:
        address = _checked(given)
        known = self._endpoints.get(address)
        endpoint = known if known and known.connected else await self._replace(Port(address))
        if not await endpoint.attempt():
            raise Unavailable(
                f"{endpoint.problem} Start the IDE with --remote-debugging-port, and name that port."
            )
        if not endpoint.windows:
            if endpoint is not known:
                await endpoint.close()
            raise Conflict(f"The browser at {address} shows no IDE window. Open one in it, then add it.")
        if address not in self._added:
            self._remember([*self._added, address])
        return await self._introduce(endpoint)

    async def remove(self, given: str) -> None:
        address = _checked(given)
        if address not in self._added:
            raise NotFound(f"{address} was not added. An IDE that Roost found is watched until it closes.")
        self._remember([other for other in self._added if other != address])
        if endpoint := self._endpoints.pop(address, None):
            await endpoint.close()

    async def launch(self, name: str, folder: Path | None, env: Mapping[str, str]) -> Ide:
        """One that has its port open already gets a window for the folder."""
        app, args = launch.app_named(name), [str(folder)] if folder else []
        running = [ide for ide in await asyncio.to_thread(Processes().ides) if ide.app is app]
        ports = filter(None, (ide.debug_port for ide in running))
        port = next(iter([port for port in ports if await self._endpoint(port).attempt()]), None)
        if port is None:
            if running:
                raise launch.running_without_port(app)
            port = Port(f"127.0.0.1:{(number := launch.free_port())}")
            args.insert(0, f"--remote-debugging-port={number}")
        log = self.directories[app.info.name].folder / "launch.log"
        command = launch.start(app, args, env, log)
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_SECONDS):
                while not command.poll():
                    if await (endpoint := self._endpoint(port)).attempt():
                        return await self._introduce(endpoint)
                    await asyncio.sleep(0.25)
        raise launch.failure(app, command.returncode, log)

    async def reopen(self, session: Session) -> None:
        channels = [each for each in self.channels(session.provider) if each.window.folder == session.cwd]
        if not channels:
            raise Conflict(f"No IDE window has {session.cwd} open with its chat. Open one, then resume.")
        await channels[0].open(session.native_id)

    async def checks(self, info: ProviderInfo) -> list[Check]:
        checks = [check for channel in self.channels(info.name) for check in await channel.checks()]
        if info is catalog.VSCODE:
            cure = "Start it with that debug port, or forget it with `roost ide remove`."
            checks += [Check("ide", "warning", ide.problem, cure) for ide in await self.ides() if ide.problem]
        return checks

    @property
    def _added_file(self) -> Path:
        return self.directories[catalog.VSCODE.name].folder / "addresses.json"

    def _remember(self, added: list[str]) -> None:
        write_private(self._added_file, wire.encode(added))
        self._added = added

    async def _connect_to(self, found: set[Port]) -> None:
        if any(_written_at(path) != written for path, written in self._settings.items()):
            self._settings = {}
            for endpoint in [each for each in self._endpoints.values() if each.connected]:
                await endpoint.close()
                endpoint.ensure()
        wanted = {port.address: port for port in [*found, *map(Port, self._added)]}
        for address, endpoint in list(self._endpoints.items()):
            if endpoint.is_resting and endpoint.port != wanted.get(address):
                del self._endpoints[address]
        for port in wanted.values():
            self._endpoint(port).ensure()

    def _endpoint(self, port: Port) -> Endpoint:
        return self._endpoints.setdefault(port.address, Endpoint(self, port))

    async def _replace(self, port: Port) -> Endpoint:
        if earlier := self._endpoints.get(port.address):
            await earlier.close()
        endpoint = self._endpoints[port.address] = Endpoint(self, port)
        return endpoint

    async def _introduce(self, endpoint: Endpoint) -> Ide:
        with suppress(TimeoutError):
            async with asyncio.timeout(_IDENTIFY_SECONDS):
                for window in endpoint.windows:
                    await window.identified.wait()
        return self._describe(endpoint)

    def _describe(self, endpoint: Endpoint) -> Ide:
        windows = [IdeWindow(each.app.info.name, each.folder) for each in endpoint.windows if each.app]
        address = endpoint.port.address
        return Ide(address, address in self._added, endpoint.connected, endpoint.problem, windows)


def _checked(given: str) -> str:
    found = _ADDRESS.fullmatch(given.strip().lower())
    if found is None or not 0 < int(found[2]) < 65536 or ".." in given:
        raise Invalid(f"{given[:80]!r} is no address. Give HOST:PORT, such as 127.0.0.1:9222.")
    return f"{'127.0.0.1' if found[1] in (None, 'localhost') else found[1]}:{int(found[2])}"


def _written_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None
