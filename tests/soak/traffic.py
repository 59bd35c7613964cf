"""A person who keeps every session's queue filled through the near Roost, and denies every approval."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

import psutil
from websockets.exceptions import ConnectionClosed

from roost.model.approval import Answer
from roost.model.errors import Conflict, Unavailable
from roost.model.requests import NewMessage
from roost.system import daemon
from tests.rig.roost import Roost
from tests.rig.waiting import PATIENCE, until
from tests.soak import agents

_MOST_WAITING = 8
_REPEATS = 0.02
_SPARE_MEMORY = 15 * 2**20


@dataclass
class Tab:
    """One session, and what it was sent."""

    number: int
    agent: str
    roost: Roost
    """The one that hosts it."""
    id: str
    asking: float
    """The share of its messages that lead to an approval."""
    goal: int = 0
    sent: list[str] = field(default_factory=list)
    asked: int = 0
    unanswered: NewMessage | None = None
    """The next message, which may have been tried already."""
    unconfirmed: set[tuple[str, float]] = field(default_factory=set)
    """The hand-overs that were seen so."""
    answering: list = field(default_factory=list)
    moved_at: float = 0.0
    """When it last took a message, or had nothing to do."""


class Traffic:
    def __init__(self, pair, seed):
        self.pair, self.tabs, self.counts = pair, [], Counter()
        self._client, self._dice = pair.near.client, random.Random(seed)
        self._pool = ThreadPoolExecutor(8)
        self._model = agents.ModelRecord()
        for roost in (pair.near, pair.far):
            roost.model.server.observe = self._model.observe

    def open(self, agent, *, far, asking):
        roost = self.pair.far if far else self.pair.near
        self.tabs.append(tab := Tab(len(self.tabs), agent, roost, roost.new(agent), asking))
        until(lambda: tab.id in {each.id for each in self._client.sessions()}, self.pair.describe)
        return tab

    def close(self):
        self._pool.shutdown(wait=False, cancel_futures=True)

    def run(self, after_each=lambda: None, is_calm=lambda: True):
        """Send until each tab has its goal, all is delivered, and `is_calm`."""
        for tab in self.tabs:
            tab.moved_at = time.monotonic()
        while True:
            was_calm = is_calm()
            with suppress(Unavailable):
                sessions = {each.id: each for each in self._client.sessions()}
                busy = [tab for tab in self.tabs if self._attend(tab, sessions[tab.id], after_each)]
                if was_calm and not busy:
                    return
            for tab in self.tabs:
                assert time.monotonic() - tab.moved_at < 4 * PATIENCE, self._describe(tab)
            time.sleep(0.1)

    def wind_down(self):
        """Begin no further message."""
        for tab in self.tabs:
            tab.goal = len(tab.sent) + bool(tab.unanswered)

    def received(self, tab):
        if tab.agent == "demo":
            return agents.in_demo_file(tab.roost.client.session(tab.id).transcript_path)
        return self._model.received[tab.number]

    def check(self):
        """The agents got just what was sent, the chats show just that, and nothing was allowed."""
        for tab in self.tabs:
            _assert_same(self.received(tab), tab.sent, f"what {tab.agent} received")
            items = list(tab.roost.client.items(tab.id))
            prompts = [item.text.strip() for item in items if item.kind == "user"]
            _assert_same(prompts, tab.sent, f"the chat of {tab.agent}")
            calls = Counter(item.tool.status for item in items if item.tool)
            assert calls.total() == tab.asked and calls.keys() <= {"denied", "failed"}, (tab.agent, calls)
            assert not list(tab.roost.work.iterdir()), "a command was allowed"
            if tab.roost is self.pair.far:
                until(
                    lambda tab=tab, items=items: list(self._client.items(tab.id)) == items, lambda: "Replica"
                )

    def footprint(self):
        """What the daemons and holders use."""
        daemons = [daemon.running(roost.home).pid for roost in (self.pair.near, self.pair.far)]
        own = list(map(psutil.Process, [*daemons, *self.holders()]))
        return {
            "descriptors": sum(process.num_fds() for process in own),
            "processes": len({child.pid for process in own for child in process.children(recursive=True)}),
            "memory": sum(process.memory_info().rss for process in own),
        }

    def assert_not_grown(self, warm):
        bound = warm | {"memory": warm["memory"] + 2 * _SPARE_MEMORY}
        until(
            lambda: all(size <= bound[name] for name, size in self.footprint().items()),
            lambda: (warm, self.footprint()),
        )

    def holders(self):
        return [tab.roost.holder_pid(tab.id) for tab in self.tabs]

    def _attend(self, tab, session, after_each):
        """Do what a person would, and say whether the session has more to do."""
        assert session.state != "ended", tab.roost.describe(tab.id)
        if tab.agent != "demo":  # so that a long run fails early
            found = self.received(tab)[: len(tab.sent)]
            _assert_same(found, tab.sent[: len(found)], f"what {tab.agent} received")
        self._deny(tab, session)
        is_done = len(tab.sent) == tab.goal and session.state == "idle"
        with suppress(Unavailable):
            if session.hold and session.hold.stalled:
                self._unblock(tab, session)
            for _ in range(_MOST_WAITING - session.queue_length):
                if len(tab.sent) < tab.goal:
                    self._send(tab)
                    after_each()
        is_busy = not is_done or session.sending or session.queue_length or tab.answering
        if not is_busy:
            tab.moved_at = time.monotonic()
        return is_busy

    def _send(self, tab):
        """A message that is refused, or gets no answer, is tried again with its id."""
        dice, number = self._dice, len(tab.sent)
        if tab.unanswered is None:
            tab.asked += (asks := dice.random() < tab.asking)
            tab.unanswered = NewMessage(
                agents.text_for(tab.agent, tab.number, number, asks=asks), str(number)
            )
        else:
            self.counts["tried again"] += 1
        self._client.send(tab.id, tab.unanswered)
        tab.sent.append(tab.unanswered.text)
        tab.unanswered, tab.moved_at = None, time.monotonic()
        self.counts["messages"] += 1
        if dice.random() < _REPEATS:
            with suppress(Unavailable):
                earlier = max(0, number - dice.randrange(500))
                self._client.send(tab.id, NewMessage(tab.sent[earlier], str(earlier)))
                self.counts["repeated"] += 1

    def _unblock(self, tab, session):
        for message in self._client.queue(tab.id):
            assert message.status != "failed", message
            if message.status == "unconfirmed":
                tab.unconfirmed.add((message.id, message.sent_at))
                if message.text not in self.received(tab):  # one that has arrived is Roost's to settle
                    with suppress(Conflict):
                        self._client.retry(tab.id, message.id)
        if session.paused:  # some agents take a denial as an interrupt
            self._client.resume_queue(tab.id, skip=True)

    def _deny(self, tab, session):
        """From two sides at once, of which at most one may be told that it has answered."""
        if tab.answering and all(side.done() for side in tab.answering):
            assert sum(bool(side.result()) for side in tab.answering) <= 1
            tab.answering = []
        elif session.approvals and not tab.answering:
            other = self._deny_in_terminal if tab.agent == "demo" else self._deny_by_request
            sides = (self._deny_by_request, other)
            tab.answering = [self._pool.submit(side, tab, session.approvals[0]) for side in sides]

    def _deny_by_request(self, tab, approval):
        choice = next(choice.id for choice in approval.choices if choice.effect == "deny")
        with suppress(Conflict, Unavailable):
            return self._client.answer(tab.id, approval.id, Answer(choice))

    def _deny_in_terminal(self, tab, approval):
        with suppress(Conflict, Unavailable, ConnectionClosed, OSError):
            tab.roost.type(tab.id, "3")

    def _describe(self, tab):
        told = [self.pair.describe()[-6000:], tab.unconfirmed]
        for client in (self._client, tab.roost.client):
            told += [client.session(tab.id), *client.queue(tab.id)[:2]]
        with suppress(Conflict):
            told.append(tab.roost.client.screen(tab.id))
        return "\n".join(map(str, told))


def _assert_same(found, sent, what):
    """Names the first difference, as the whole lists are too long to show."""
    at = next((n for n, (one, other) in enumerate(zip(found, sent, strict=False)) if one != other), None)
    at = min(len(found), len(sent)) if at is None else at
    assert (len(found), at) == (len(sent), len(sent)), (
        f"{what}: {found[at : at + 3]}, not {sent[at : at + 3]}"
    )
