"""This machine in a fleet: its connection, and the links to the others."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

from roost.machines.errors import LinkError
from roost.machines.fleet import calls
from roost.machines.fleet.connection import Connection, checked, without_secret
from roost.machines.fleet.publisher import Publisher
from roost.machines.fleet.watcher import POSITION, Watcher, ensure_stream
from roost.machines.known import KnownMachines
from roost.machines.link import pause_after
from roost.machines.multiplexer import Multiplexer
from roost.machines.peer import Peer
from roost.machines.protocol import SILENCE_SECONDS, Origin
from roost.model.events import MachineChanged
from roost.model.machine import JoinFleet, Machine, Membership
from roost.store.log import Write
from roost.system.tasks import end, first_to_end, keep_running, within

log = logging.getLogger(__name__)

_IGNORED = ("fleet", "fleet:ignored")
_DRAIN_SECONDS = 10.0


class Fleet:
    """This machine's membership of a fleet: it publishes the log, answers calls and watches the others.

    Its connection is tried for as long as the daemon runs, because nobody can dial in to a worker.
    """

    def __init__(self, machines: KnownMachines, settings: JoinFleet) -> None:
        self.settings = checked(settings, machines.local.name)
        self.status = Membership(without_secret(self.settings.url), self.settings.name or "")
        self._connection: Connection | None = None
        self._hurry = asyncio.Event()
        self._tried = asyncio.Event()
        self._machines = machines
        self._records = machines.log.tables.records
        self._address = f"{self.settings.name}.{machines.id}"
        self._ignored: set[str] = set()
        self._task: asyncio.Task[None] | None = None

    def link(self, machine: Machine) -> "FleetLink":
        return FleetLink(self, f"{machine.address}.{machine.id}")

    async def try_out(self) -> None:
        """Connect once, before anything is kept, and raise what the user has to put right."""
        async with self._connected() as connection:
            await self._check_name(connection)
            if not self.settings.worker and await Watcher(self._machines.log, lambda *_: None).listen(
                connection
            ):
                await ensure_stream(connection)

    def start(self) -> None:
        self._ignored = set(self._records.get(*_IGNORED, list[str]) or ())
        self._publisher = Publisher(self._machines.source, self._address)
        self._report()
        self._task = keep_running("the fleet", self._keep_up)

    def renew(self) -> None:
        if self._connection is None:
            self._tried.clear()
            self._hurry.set()

    async def connection(self) -> Connection:
        """The connection to the server, once a try that was asked for has ended."""
        await self._tried.wait()
        if self._connection is None:
            raise LinkError(self.status.problem or "The connection to the fleet was lost.")
        return self._connection

    async def drain(self) -> None:
        """Wait until all that this machine has is in the stream, as a worker does before it goes."""
        self.renew()
        await first_to_end((await self.connection()).until_lost(), self._publisher.drain())

    async def stop(self) -> None:
        if self._task:
            with suppress(TimeoutError, LinkError):
                await within(self.drain(), _DRAIN_SECONDS)
            await end(self._task)

    def ignore(self, machine: str) -> None:
        self._ignored.add(machine)
        self._machines.log.append(partial(self._records.put, *_IGNORED, sorted(self._ignored)))

    def forgetting(self) -> list[Write]:
        """The writes after which all is published again, and the stream is read from its start."""
        published = Publisher(self._machines.source, self._address).bookmark.erasing()
        return [published, partial(self._records.remove, *_IGNORED), partial(self._records.remove, *POSITION)]

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Connection]:
        connection = Connection(self.settings)
        try:
            await connection.open()
            with connection.explained():
                yield connection
        finally:
            await connection.close()

    async def _check_name(self, connection: Connection) -> None:
        probe = await connection.nats.subscribe(f"roost.call.{self._address}")
        await probe.unsubscribe()
        await connection.nats.publish(f"roost.reply.{self._address}.probe")
        if not await connection.was_allowed():
            cure = "Join with the --name that the server's permissions give them"
            raise LinkError(f"These credentials may not act as the machine {self.settings.name!r}. {cure}.")

    async def _keep_up(self) -> None:
        failures = 0
        while True:
            self._hurry.clear()
            try:
                async with self._connected() as connection:
                    await self._serve(connection)
            except LinkError as error:
                problem = str(error)
            except Exception as error:
                log.exception("The fleet's connection failed")
                problem = f"The connection failed with {type(error).__name__}. See daemon.log."
            finally:
                self._connection = None
            failures = 0 if self.status.connected else failures + 1
            self._report(connected=False, problem=problem)
            self._tried.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(pause_after(failures)):
                    await self._hurry.wait()

    async def _serve(self, connection: Connection) -> NoReturn:
        publisher = self._publisher
        await self._check_name(connection)
        watcher = Watcher(self._machines.log, self._peer_for)
        if watching := not self.settings.worker and await watcher.listen(connection):
            await watcher.read_stream(connection)
        await calls.Answering(
            connection, self._address, self._machines.gateway, publisher.repeat_tails
        ).listen()
        await publisher.announce(connection)
        self._connection = connection
        self._report(connected=True, watching=watching, problem=None)
        self._tried.set()
        for peer in self._machines.peers.values():
            if peer.machine.link == "nats":
                peer.renew()
        await first_to_end(connection.until_lost(), self._publish(connection))
        raise AssertionError

    async def _publish(self, connection: Connection) -> NoReturn:
        """Keep publishing the log. Without a stream the machine is still watched, by asking it directly."""
        failures, known = 0, self._publisher.bookmark.cursor
        while True:
            before = known.seq
            try:
                await self._publisher.run(connection, lambda: self._report(problem=None))
            except LinkError as error:
                self._report(problem=str(error))
            failures = failures + 1 if known.seq == before else 0
            await asyncio.sleep(pause_after(failures))
            if self.status.watching:
                await ensure_stream(connection)

    def _peer_for(self, name: str, origin: Origin) -> Peer | None:
        """The peer for a machine that is heard under this name, or None if it is to be passed over.

        A machine belongs to the name under which it was first heard, so no other can speak for it.
        """
        if origin.id == self._machines.id or origin.id in self._ignored:
            return None
        if peer := self._machines.peers.get(origin.id):
            return peer if (peer.machine.link, peer.machine.address) == ("nats", name) else None
        machine = Machine(origin.id, name, origin.version, origin.home, "connecting", "nats", name)
        return self._machines.watch(machine, self.link(machine))

    def _report(self, **changes: Any) -> None:
        status = replace(self.status, **changes)
        if status != self.status or not changes:
            self.status = status
            self._machines.log.append(MachineChanged(replace(self._machines.local, fleet=status)))


class FleetLink:
    """The `Link` to one machine of the fleet."""

    streamed = True
    patience = SILENCE_SECONDS

    def __init__(self, fleet: Fleet, address: str) -> None:
        self._fleet = fleet
        self._address = address

    async def carry(self, multiplexer: Multiplexer) -> NoReturn:
        connection = await self._fleet.connection()
        if not self._fleet.status.watching:
            raise LinkError("This machine joined as a worker. Join again as a watcher.", final=True)
        await calls.call(connection, self._address, multiplexer)

    def renew(self) -> None:
        self._fleet.renew()
