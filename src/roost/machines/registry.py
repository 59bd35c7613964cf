"""What a person does with machines: add, rename and remove them, and join or leave a fleet."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from starlette.types import ASGIApp

from roost.machines import ssh
from roost.machines.errors import LinkError
from roost.machines.far_usage import FarUsage
from roost.machines.fleet.member import Fleet
from roost.machines.known import KnownMachines
from roost.machines.multiplexer import Multiplexer
from roost.machines.peer import Peer
from roost.machines.sync import take_pulse
from roost.model import events
from roost.model.errors import Conflict, Invalid
from roost.model.machine import JoinFleet, Machine, NewMachine
from roost.providers.base import Provider
from roost.sessions.commands import checked_name
from roost.store.feed import Feed
from roost.system.tasks import first_to_end, within

_SSH = "ssh"
_FLEET = ("fleet", "fleet:")
_SETTLE_SECONDS = 30.0


class Machines(KnownMachines):
    """The known machines, with the changes that a person can make to them."""

    def __init__(
        self,
        feed: Feed,
        api: ASGIApp,
        login: Callable[[], Awaitable[Mapping[str, str]]],
        providers: Mapping[str, Provider],
    ) -> None:
        super().__init__(feed, api, providers)
        self.usage = FarUsage(self.log, self.peers)
        self._login = login
        self._fleet: Fleet | None = None
        self._changing = asyncio.Lock()

    def start(self) -> None:
        if joined := self._records.get(*_FLEET, JoinFleet):
            self._fleet = Fleet(self, joined)
            self._fleet.start()
        for machine in self._records.all("machine", Machine).values():
            if given := self._records.get(_SSH, f"{_SSH}:{machine.id}", NewMachine):
                self.watch(machine, ssh.SshLink(given, self._login))
            elif machine.link == "nats" and self._fleet:
                self.watch(machine, self._fleet.link(machine))

    async def close(self) -> None:
        self.usage.close()
        await asyncio.gather(*(peer.stop() for peer in self.peers.values()))
        if self._fleet:
            await self._fleet.stop()

    async def add(self, request: NewMachine) -> Machine:
        """Watch a machine over SSH. Nothing is kept unless it answers."""
        request = ssh.checked(request)
        name = self._free_name(request.name) if request.name else None
        link, multiplexer = ssh.SshLink(request, self._login), Multiplexer()
        origin = (await first_to_end(take_pulse(multiplexer, link.patience), link.carry(multiplexer))).origin
        if known := next((machine for machine in self.all() if machine.id == origin.id), None):
            raise Conflict(
                f"{request.target} is {'this machine' if known.id == self.id else 'listed already'}, as "
                f"{known.name}. If it is a copy of that one, give it a ROOST_HOME of its own."
            )
        taken = {machine.name for machine in self.all()}
        name = name or (origin.name if origin.name and origin.name not in taken else request.target)
        machine = Machine(origin.id, name, origin.version, origin.home, "connecting", "ssh", request.target)
        keep = partial(self._records.put, _SSH, f"{_SSH}:{machine.id}", request)
        self.log.commit(keep, events.MachineChanged(machine), durable=True)
        return await self._settled(self.watch(machine, link))

    def rename(self, reference: str, name: str) -> Machine:
        """Give a machine a name, which only this dashboard uses."""
        machine = self.find(reference)
        name = self._free_name(name, machine.id)
        if peer := self.peers.get(machine.id):
            peer.replica.describe(name=name)
        else:
            self.log.commit(events.MachineChanged(replace(machine, name=name)))
        return self.find(machine.id)

    async def reconnect(self, reference: str) -> Machine:
        peer = self._peer(reference)
        peer.link.renew()
        peer.renew()
        return await self._settled(peer)

    async def remove(self, reference: str, *, force: bool) -> None:
        """Stop watching a machine, and forget its replica. Nothing changes on the machine itself."""
        async with self._changing:
            peer = self._peer(reference)
            _check_nothing_waits([peer], force)
            if self._fleet and peer.machine.link == "nats":
                self._fleet.ignore(peer.machine.id)
            await self._forget(peer)

    async def join(self, request: JoinFleet) -> Machine:
        """Join a fleet. Joining again changes the credentials or the server, and keeps the replicas."""
        async with self._changing:
            name = self._free_name(request.name, self.id) if request.name else None
            fleet = Fleet(self, request)
            await fleet.try_out()
            if self._fleet:
                await self._fleet.stop()
            self._fleet = fleet
            renamed = events.MachineChanged(replace(self.local, name=name or self.local.name))
            keep = partial(self._records.put, *_FLEET, fleet.settings)
            self.log.commit(keep, renamed, *fleet.forgetting(), durable=True)
            fleet.start()
            for peer in self._in_fleet():
                peer.link = fleet.link(peer.machine)
                peer.renew()
            with suppress(LinkError):  # its status says so
                await fleet.connection()
            return self.local

    async def leave(self, *, force: bool) -> None:
        async with self._changing:
            if self._fleet is None:
                raise Conflict("This machine is in no fleet. `roost machine join` joins one.")
            _check_nothing_waits(self._in_fleet(), force)
            fleet, self._fleet = self._fleet, None
            await fleet.stop()
            for peer in self._in_fleet():
                await self._forget(peer)
            left = events.MachineChanged(replace(self.local, fleet=None))
            self.log.commit(partial(self._records.remove, *_FLEET), left, *fleet.forgetting())

    def _in_fleet(self) -> list[Peer]:
        return [peer for peer in self.peers.values() if peer.machine.link == "nats"]

    def _peer(self, reference: str) -> Peer:
        if (peer := self.peers.get(self.find(reference).id)) is None:
            raise Conflict("That is this machine. Name another one; `roost machine` lists them.")
        return peer

    async def _forget(self, peer: Peer) -> None:
        await peer.stop()
        peer.replica.describe(state="offline")
        del self.peers[peer.machine.id], self.couriers[peer.machine.id]
        self.log.append(partial(self._records.remove, _SSH, f"{_SSH}:{peer.machine.id}"))
        peer.replica.erase()

    async def _settled(self, peer: Peer) -> Machine:
        """The machine once it is online, or as it is after the next failed try."""
        with suppress(TimeoutError):
            await within(peer.outcome(), _SETTLE_SECONDS)
        return self.find(peer.machine.id)

    def _free_name(self, name: str, own: str | None = None) -> str:
        if not (name := checked_name(name)):
            raise Invalid("The name is empty. Give the machine one.")
        if any(machine.name == name and machine.id != own for machine in self.all()):
            raise Conflict(f"Another machine is called {name!r}. Choose another name.")
        return name


def _check_nothing_waits(peers: list[Peer], force: bool) -> None:
    for peer in peers:
        if (count := peer.replica.sessions.held()) and not force:
            raise Conflict(f"{count} message(s) wait for {peer.machine.name}. Cancel them, or use --force.")
