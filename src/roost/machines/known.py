"""This machine and those that it watches."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from starlette.types import ASGIApp

from roost.machines import screening
from roost.machines.far_sessions import FarSessions
from roost.machines.gateway import Gateway
from roost.machines.link import Link
from roost.machines.peer import Peer
from roost.machines.remote_courier import RemoteCourier
from roost.machines.replica import Replica
from roost.machines.source import Source
from roost.model.errors import Invalid, NotFound, TooMany
from roost.model.machine import Machine
from roost.providers.base import Provider
from roost.store.feed import Feed


class KnownMachines:
    """This machine, and a peer and a courier for each one that it watches."""

    def __init__(self, feed: Feed, api: ASGIApp, providers: Mapping[str, Provider]) -> None:
        self.log = feed.log
        self.id = self.log.tables.identity.machine
        self.peers: dict[str, Peer] = {}
        self.couriers: dict[str, RemoteCourier] = {}
        self._feed = feed
        self._api = api
        self._providers = providers
        self._records = self.log.tables.records

    @cached_property
    def source(self) -> Source:
        """This machine's log for others. It is made on first use, so a machine on its own pays nothing."""
        return Source(self._feed)

    @cached_property
    def gateway(self) -> Gateway:
        return Gateway(self.source, self._api)

    @property
    def local(self) -> Machine:
        return self._records.get("machine", self.id, Machine) or Machine(self.id, "")

    def all(self) -> list[Machine]:
        peers = sorted(self.peers.values(), key=lambda peer: peer.machine.name)
        return [self.local, *(replace(p.machine, latency=p.sync.latency, lag=p.sync.lag) for p in peers)]

    def find(self, reference: str) -> Machine:
        """The machine with this id or name."""
        machines = self.all()
        match [m for m in machines if m.id == reference] or [m for m in machines if m.name == reference]:
            case [machine]:
                return machine
            case []:
                raise NotFound(f"There is no machine {reference!r}. `roost machine` lists them.")
            case several:
                ids = ", ".join(machine.id for machine in several)
                raise Invalid(f"Several machines are called {reference!r} ({ids}). Use one of these ids.")

    def watch(self, machine: Machine, link: Link) -> Peer:
        if len(self.peers) >= screening.MACHINES:
            raise TooMany(f"{screening.MACHINES} machines are listed already. Remove some.")
        replica = Replica(self.log, FarSessions(self.log, machine, self._providers))
        peer = self.peers[machine.id] = Peer(replica, link)
        self.couriers[machine.id] = RemoteCourier(peer)
        peer.start()
        return peer
