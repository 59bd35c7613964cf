"""Two Roosts, one watching the other over SSH, and the faults that befall them while messages are sent."""

import os
import random
import signal
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

from roost.client import machines
from roost.model.errors import Unavailable
from roost.model.machine import NewMachine
from roost.system import daemon
from tests.machines.pair import Pair
from tests.machines.servers import Cable, Sshd, introduce
from tests.rig.disk import Disk
from tests.rig.roost import Roost
from tests.rig.waiting import has_ended, until
from tests.soak import agents

KINDS = ("kill", "far kill", "stopped holder", "cut link", "full disk", "far full disk")
_DECK = ("kill", "stopped holder", *KINDS)


@contextmanager
def two_machines(folder, megabytes):
    """Gives the pair, and the disk of each Roost."""
    with ExitStack() as stack:
        unmounting = stack.enter_context(ExitStack())
        far, near = (stack.enter_context(Roost(folder / name)) for name in ("far", "near"))
        disks = {roost: Disk(roost, megabytes) for roost in (near, far)}  # before sshd, which must see them
        for roost, disk in disks.items():
            unmounting.callback(disk.close)
            agents.prepare(roost)
        sshd = stack.enter_context(Sshd(folder / "sshd", far))
        cable = stack.enter_context(Cable(sshd.port))
        introduce(near, "far", sshd, port=cable.port)
        far.start()
        machines.add(near.start().client, NewMachine("far", "box"))
        pair = Pair("ssh", near, far, sshd, cable)
        pair.wait("online")
        yield pair, disks


class Faults:
    """Each runs in a thread, so faults overlap with messages and with each other.

    They are dealt from a shuffled deck, so that a short run has every kind.
    """

    def __init__(self, pair, disks, holders, seed, *, longest):
        """`longest`: the seconds that one stop or cut in eight lasts. Other faults last up to a second."""
        self.counts = Counter()
        self._pair, self._disks, self._holders, self._longest = pair, disks, holders, longest
        self._dice, self._deck = random.Random(seed), []
        self._pool, self._running = ThreadPoolExecutor(len(_DECK)), []
        self._turns = defaultdict(threading.Lock)

    def deal(self):
        dice = self._dice
        self._deck = self._deck or dice.sample(_DECK, len(_DECK))
        kind, holder, delay = self._deck.pop(), dice.choice(self._holders), dice.random() / 2
        is_long = kind in ("stopped holder", "cut link") and dice.random() < 1 / 8
        seconds = self._longest if is_long else dice.random()
        turn = self._turns[holder if kind == "stopped holder" else kind]
        self._running.append(self._pool.submit(self._befall, kind, turn, holder, delay, seconds))

    def are_over(self):
        """Raises the error of one that could not be carried out."""
        for done in [each for each in self._running if each.done()]:
            self._running.remove(done)
            done.result()
        return not self._running

    def close(self):
        self._pool.shutdown(cancel_futures=True)

    def _befall(self, kind, turn, holder, delay, seconds):
        pair = self._pair
        with turn:
            time.sleep(delay)  # so that it may come at any step of a hand-over
            if kind == "kill":
                pair.near.kill()
                pair.near.start()
            elif kind == "far kill":  # the link starts it again
                os.kill(
                    pid := until(lambda: daemon.running(pair.far.home), pair.describe).pid, signal.SIGKILL
                )
                until(lambda: has_ended(pid))
            elif kind == "stopped holder":
                os.kill(holder, signal.SIGSTOP)
                time.sleep(seconds)
                os.kill(holder, signal.SIGCONT)
            elif kind == "cut link":
                self._cut(seconds)
            else:
                disk = self._disks[pair.near if kind == "full disk" else pair.far]
                disk.fill()
                time.sleep(seconds)
                disk.free()
            self.counts[kind] += 1

    def _cut(self, seconds):
        """Replies are lost first, so that the far machine has messages of which the near one is unsure."""
        cable = self._pair.cable
        cable.stall("back")
        time.sleep(0.3)
        cable.cut()
        time.sleep(seconds)
        cable.mend()
        with suppress(Unavailable):
            machines.reconnect(self._pair.near.client, "box")
