"""Keeps a connection to every debug port that is found or named."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.errors import Conflict, Invalid, NotFound, Unavailable
from roost.model.health import Check
from roost.model.ide import Ide, IdeWindow
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.providers.ide import catalog, launch
from roost.providers.ide.channel import Watched, written_at
from roost.providers.ide.discovery import Port, Processes
from roost.providers.ide.endpoint import Endpoint
from roost.system.files import write_private

# No system tells of a new process or an opened port, so this is the one thing that an idle daemon looks for.
_LOOK_SECONDS = 5.0
_START_SECONDS = 60.0
_IDENTIFY_SECONDS = 5.0
_SAVED: Any = dict[str, list[str]] | list[str]  # format 1 has no folders
_ADDRESS = re.compile(r"(?:https?://)?(?:([a-z0-9][a-z0-9.-]{0,252}|\[[0-9a-f:]+\])?:)?([0-9]{1,5})/?")


class Watcher(Watched):
    """Finds the debugging ports of running IDEs, and keeps an `Endpoint` for each."""

    def __init__(self) -> None:
        super().__init__()
        self._endpoints: dict[str, Endpoint] = {}
        self._added: dict[str, list[str]] = {}
        """The addresses that the user has named, each with the folders that its windows have had."""

    async def run(self) -> None:
        await asyncio.sleep(0)  # every provider has given its directory
        with suppress(OSError, wire.DecodeError):
            saved = wire.decode(self._added_file.read_bytes(), _SAVED)
            self._added = saved if isinstance(saved, dict) else {address: [] for address in saved}
        processes = Processes()
        try:
            while True:
                await self._connect_to(await asyncio.to_thread(processes.ports))
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            await asyncio.gather(*(endpoint.close() for endpoint in self._endpoints.values()))
            self._endpoints = {}

    async def ides(self) -> list[Ide]:
        listed = (e for address, e in self._endpoints.items() if e.connected or address in self._added)
        return list(map(self._describe, listed))

    async def add(self, given: str) -> Ide:
        address = _checked(given)
        endpoint = self._endpoint(Port(address))
        if is_new := not endpoint.connected:
            await endpoint.close()
            endpoint.port = Port(address)  # one that was found may name a run that is over
        if not await endpoint.attempt():
            raise Unavailable(
                f"{endpoint.problem} Start the IDE with --remote-debugging-port, and name that port."
            )
        if not endpoint.windows:
            if is_new:
                await endpoint.close()
            raise Conflict(f"The browser at {address} shows no IDE window. Open one in it, then add it.")
        self._remember(address)
        return await self._introduce(endpoint)

    async def remove(self, given: str) -> None:
        address = _checked(given)
        if address not in self._added:
            raise NotFound(f"{address} was not added. An IDE that Roost found is watched until it closes.")
        self._remember(address)
        folders = self._added.pop(address)
        write_private(self._added_file, wire.encode(self._added))
        if endpoint := self._endpoints.pop(address, None):
            await endpoint.close()
        for provider, directory in self.directories.items():  # its chats are not expected back
            for session in directory.disconnected(directory.providers[provider].info):
                if session.cwd in folders:
                    directory.end(provider, session.native_id or "")

    async def launch(self, name: str, folder: Path | None, env: Mapping[str, str]) -> Ide:
        """Start an IDE with its port open. One that has it open already gets a window for the folder."""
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
        channels = [each for each in self.channels_of(session.provider) if each.folder == session.cwd]
        if not channels:
            raise Conflict(f"No IDE window has {session.cwd} open with its chat. Open one, then resume.")
        await channels[0].open(session.native_id)

    async def checks(self, info: ProviderInfo) -> list[Check]:
        checks = [check for channel in self.channels_of(info.name) for check in await channel.checks()]
        if info is catalog.VSCODE:
            cure = "Start it with that debug port, or forget it with `roost ide remove`."
            checks += [Check("ide", "warning", ide.problem, cure) for ide in await self.ides() if ide.problem]
        return checks

    @property
    def _added_file(self) -> Path:
        return self.directories[catalog.VSCODE.name].folder / "addresses.json"

    def _remember(self, address: str) -> None:
        windows = self._describe(self._endpoint(Port(address))).windows
        folders = sorted({*self._added.get(address, ()), *(window.folder for window in windows)})
        if folders != self._added.get(address):
            write_private(self._added_file, wire.encode(self._added | {address: folders}))
            self._added[address] = folders

    async def _connect_to(self, found: set[Port]) -> None:
        if any(written_at(path) != written for path, written in self.settings.items()):
            self.settings = {}
            for endpoint in [each for each in self._endpoints.values() if each.connected]:
                await endpoint.close()
                endpoint.ensure()
        wanted = {port.address: port for port in [*found, *map(Port, self._added)]}
        for address, endpoint in list(self._endpoints.items()):
            if endpoint.is_resting and endpoint.port != wanted.get(address):
                del self._endpoints[address]
        for port in wanted.values():
            self._endpoint(port).ensure()
        for address in self._added:
            with suppress(OSError):  # a full disk must not end the watch
                self._remember(address)

    def _endpoint(self, port: Port) -> Endpoint:
        return self._endpoints.setdefault(port.address, Endpoint(self, port))

    async def _introduce(self, endpoint: Endpoint) -> Ide:
        with suppress(TimeoutError):
            async with asyncio.timeout(_IDENTIFY_SECONDS):
                for window in endpoint.windows:
                    await window.identified.wait()
        return self._describe(endpoint)

    def _describe(self, endpoint: Endpoint) -> Ide:
        windows = [IdeWindow(w.app.info.name, w.workbench.folder) for w in endpoint.windows if w.app]
        address = endpoint.port.address
        return Ide(address, address in self._added, endpoint.connected, endpoint.problem, windows)


def _checked(given: str) -> str:
    found = _ADDRESS.fullmatch(given.strip().lower())
    if found is None or not 0 < int(found[2]) < 65536 or ".." in given:
        raise Invalid(f"{given[:80]!r} is no address. Give HOST:PORT, such as 127.0.0.1:9222.")
    return f"{'127.0.0.1' if found[1] in (None, 'localhost') else found[1]}:{int(found[2])}"
