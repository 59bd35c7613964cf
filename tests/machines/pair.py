"""Two real daemons, `near` watching `far` as "box", over either link."""

from contextlib import ExitStack, contextmanager

from roost.client import machines
from roost.model.machine import JoinFleet, NewMachine
from roost.model.requests import NewSession
from roost.system import daemon
from tests.machines.servers import Cable, Nats, Sshd, introduce
from tests.rig.roost import Roost
from tests.rig.waiting import until

SMALL_PAYLOAD = "jetstream {}\nmax_payload: 16KB"


class Pair:
    def __init__(self, link, near, far, server, cable):
        self.link, self.near, self.far, self.server, self.cable = link, near, far, server, cable

    @property
    def box(self):
        return machines.find(self.near.client, "box")

    def wait(self, *states):
        def reached():
            return any(m.name == "box" and m.state in states for m in machines.machines(self.near.client))

        until(reached, self.describe)

    def describe(self):
        logs = (roost.home.log.read_text() for roost in (self.near, self.far))
        return "\n".join([str(machines.machines(self.near.client)), *logs])

    def new(self, provider="demo", *args):
        """Start a session on the far machine, from the near one."""
        request = NewSession(provider=provider, cwd=str(self.far.work), args=list(args))
        session = machines.start(self.near.client, "box", request).id
        self.near.wait(session, "idle")
        return session

    def cut(self):
        self.cable.cut()
        self.wait("connecting", "offline")

    def mend(self):
        self.cable.mend()
        machines.reconnect(self.near.client, "box")
        self.wait("online")

    def bring_far_back(self):
        """An SSH link starts the far daemon by itself."""
        if self.link == "nats":
            self.far.start()
        until(lambda: daemon.running(self.far.home), self.describe)
        self.wait("online")

    def assert_replica_equals_source(self):
        assert_same(self.near, self.far)


def everything(roost, machine):
    client = roost.client
    sessions = [session for session in client.sessions(history=True) if session.machine == machine]
    return {s.id: (s, client.queue(s.id), list(client.items(s.id))) for s in sessions}


def assert_same(near, far):
    machine = machines.machines(far.client)[0].id

    def differences():
        replica, source = everything(near, machine), everything(far, machine)
        ids = replica.keys() | source.keys()
        return [(replica.get(id), source.get(id)) for id in ids if replica.get(id) != source.get(id)]

    until(lambda: not differences(), lambda: str(differences())[:20000])


@contextmanager
def linked(link, folder, **near_env):
    with ExitStack() as stack:
        far = stack.enter_context(Roost(folder / "far"))
        server = Sshd(folder / "sshd", far) if link == "ssh" else Nats(folder / "nats", SMALL_PAYLOAD)
        cable = stack.enter_context(Cable(stack.enter_context(server).port))
        near = stack.enter_context(Roost(folder / "near"))  # last, so that it cannot start `far` again
        near.env |= near_env
        far.start()
        if link == "ssh":
            introduce(near, "far", server, port=cable.port)
            machines.add(near.start().client, NewMachine("far", "box"))
        else:
            machines.join(near.start().client, JoinFleet(server.url(port=cable.port), "desk"))
            machines.join(far.client, JoinFleet(server.url(), "box", worker=True))
        pair = Pair(link, near, far, server, cable)
        pair.wait("online")
        yield pair
