"""Machines inside the test's own process: Roost's log and links, with no daemon and no agent."""

import asyncio
import secrets
import time

from roost.machines.errors import LinkError
from roost.machines.registry import Machines
from roost.model import events
from roost.model.item import Item
from roost.model.machine import Machine
from roost.model.session import Session
from roost.store.feed import Feed
from roost.store.log import Log
from roost.system.tasks import first_to_end
from tests.rig.waiting import PATIENCE


async def eventually(condition):
    async with asyncio.timeout(PATIENCE):
        while not (value := condition()):
            await asyncio.sleep(0.01)
    return value


def fail_once(monkeypatch, owner, name):
    def fail(*_):
        monkeypatch.setattr(owner, name, sound)
        raise RuntimeError("it fails once")

    sound = getattr(owner, name)
    monkeypatch.setattr(owner, name, fail)


class Simulated:
    def __init__(self, path, name, machine_id=None):
        self.log = Log(path, machine_id or secrets.token_hex(6))
        self.tables, self.id = self.log.tables, self.log.tables.identity.machine
        if not self.log.seq:
            self.log.commit(events.MachineChanged(Machine(self.id, name)))
        self.feed = Feed(self.log)
        self.requests = []
        self.machines = Machines(self.feed, self._api, None, {})
        self.machines.start()
        self.is_closed = False

    async def close(self):
        if not self.is_closed:
            self.is_closed = True
            await self.machines.close()
            self.log.close()

    def session(self, *texts, **fields):
        session = Session(secrets.token_hex(6), "demo", self.id, "/work", **{"state": "working"} | fields)
        self.log.commit(events.SessionChanged(session))
        self.say(session.id, *texts)
        return session.id

    def say(self, session, *texts):
        items = (Item(secrets.token_hex(4), time.time(), "assistant", text) for text in texts)
        self.log.commit(*(events.ItemChanged(session, item) for item in items))

    def items(self, session):
        items = []
        while page := self.tables.items.after(
            session, items[-1].position if items else 0, 1000, whole=True
        ).items:
            items += page
        return items

    def texts(self, session):
        return [item.text for item in self.items(session)]

    def copy_of(self, machine):
        ids = self.tables.sessions.ids_of(machine)
        return {
            id: (self.tables.sessions.get(id), self.items(id), self.tables.messages.waiting(id)) for id in ids
        }

    async def equals(self, source):
        await eventually(lambda: self.copy_of(source.id) == source.copy_of(source.id))

    def watch(self, source):
        known = self.tables.records.get("machine", source.id, Machine)
        return self.machines.watch(
            known or Machine(source.id, "box", state="connecting", link="ssh"), Wire(source)
        )

    async def _api(self, scope, receive, send):
        self.requests.append((scope["method"], scope["path"]))
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": b"{}"})


class Wire:
    """The simplest link."""

    streamed, patience = False, PATIENCE

    def __init__(self, far):
        self.far = far

    def renew(self):
        pass

    async def carry(self, multiplexer):
        far = self.far.machines.gateway.multiplexer()
        try:
            await first_to_end(self._pass(multiplexer, far), self._pass(far, multiplexer))
        finally:
            far.fail(LinkError("closed"))

    async def _pass(self, source, sink):
        while True:
            sink.feed(await source.drain(5000))
            await asyncio.sleep(0)
