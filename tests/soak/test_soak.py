"""Messages to ten sessions while the daemon is killed, sockets drop and viewers stall.

`make soak` runs it long. The seed fixes what is done and in which order; the timing is the machine's.
"""

import json
import os
import random
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from roost.client.transport import route
from roost.model.approval import Answer
from roost.model.errors import Conflict, Unavailable
from roost.model.requests import NewMessage
from roost.system import daemon
from tests.rig.waiting import until
from tests.soak.follower import Follower

MESSAGES = int(os.environ.get("SOAK_MESSAGES", "1000"))
SEED = int(os.environ.get("SOAK_SEED", "1"))
MESSAGES_A_KILL = 100
MOST_WAITING = 60
SPARE_MEMORY = 15 * 2**20

pytestmark = [pytest.mark.slow, pytest.mark.timeout(MESSAGES)]


class Soak:
    def __init__(self, roost, pool):
        self.roost, self.pool = roost, pool
        self.dice = random.Random(SEED)
        self.claude = roost.new("claude")
        self.sessions = [self.claude, *(roost.new("demo") for _ in range(9))]
        self.sent = {session: [] for session in self.sessions}
        self.followers = [Follower(roost) for _ in range(3)]
        self.terminals = []
        self.count = self.asked = self.kills = self.retried = 0

    def run(self, messages, *, killing):
        for _ in range(messages):
            self.send(kill=killing and self.dice.random() < 1 / MESSAGES_A_KILL)
            self.disturb()
            if self.count % 5 == 0:
                self.until(lambda: self.attend() < MOST_WAITING)
        self.until(lambda: self.attend() == 0)
        while self.terminals:
            self.terminals.pop().close_socket()
        for follower in self.followers:
            follower.catch_up()

    def until(self, condition):
        def stuck():
            busy = [s.id for s in self.roost.client.sessions() if s.queue_length or s.state != "idle"]
            return self.roost.describe(busy[0])

        until(condition, stuck, timeout=180)

    def send(self, kill):
        self.count += 1
        [session] = self.dice.choices(self.sessions, [1, *[3] * 9])
        word, asks = f"m{self.count}x", self.dice.random() < 0.15
        if session == self.claude:
            text = f"@@sh touch {word} ;; @@say No." if asks else f"1\nyes {word}"
        else:
            text = f"approve touch {word}" if asks else f"say 1\nyes {word}"
        message = NewMessage(text, id=word)
        attempt = self.pool.submit(self.roost.client.send, session, message)
        if kill:
            self.roost.kill()
            self.roost.start()
            self.kills += 1
        try:
            attempt.result()
        except Unavailable:
            self.roost.client.send(session, message)
        self.sent[session].append(word)
        self.asked += asks

    def disturb(self):
        roll, session = self.dice.random(), self.dice.choice(self.sessions)
        [follower] = self.dice.choices(self.followers, [20, 5, 1])
        if roll < 0.05:
            follower.drop()
        elif roll < 0.25:
            follower.catch_up()
        elif roll < 0.30:  # never read
            self.terminals.append(
                self.roost.client.socket(route("sessions", session, "terminal")).__enter__()
            )
            if len(self.terminals) > 5:
                self.terminals.pop(0).close_socket()

    def attend(self):
        """Do what a person would, and say how much is still going on."""
        sessions = self.roost.client.sessions()
        for session in sessions:
            for approval in session.approvals:
                self.deny_from_two_sides(session.id, approval.id)
            for message in (
                self.roost.client.queue(session.id) if session.hold and session.hold.stalled else ()
            ):
                if message.status == "unconfirmed":
                    assert message.id not in self.received(session.id), "it arrived, and was not confirmed"
                    self.roost.client.retry(session.id, message.id)
                    self.retried += 1
        return sum(s.queue_length + (s.state != "idle" or s.sending) for s in sessions)

    def deny_from_two_sides(self, session, approval):
        def from_a_device():
            with suppress(Conflict):
                return self.roost.client.answer(session, approval, Answer("deny"))
            return None

        other = from_a_device if session == self.claude else lambda: self.roost.type(session, "3")
        answers = [self.pool.submit(side) for side in (from_a_device, other)]
        assert sum(answer.result() is not None for answer in answers) <= 1

    def received(self, session):
        """The messages in the agent's own file."""
        path = Path(self.roost.client.session(session).transcript_path)
        records = map(json.loads, path.read_text().split("\n")[:-1] if path.exists() else [])
        said = (
            r.get("text") or r["message"]["content"]
            for r in records
            if "user" in (r.get("kind"), r.get("type"))
        )
        return [re.search(r"m\d+x", text)[0] for text in said if isinstance(text, str)]

    def footprint(self):
        pids = [daemon.running(self.roost.home).pid, *map(self.roost.holder_pid, self.sessions)]
        own = list(map(psutil.Process, pids))
        return {
            "descriptors": sum(process.num_fds() for process in own),
            "processes": sum(len(process.children(recursive=True)) for process in own),
            "memory": sum(process.memory_info().rss for process in own),
        }


def test_no_message_is_lost_doubled_reordered_or_taken_for_an_answer(roost):
    with ThreadPoolExecutor(2) as pool:
        soak = Soak(roost, pool)
        pids = [roost.client.session(session).pid for session in soak.sessions]
        soak.run(MESSAGES * 6 // 10, killing=True)
        soak.run(MESSAGES // 10, killing=False)
        warm = soak.footprint()
        soak.run(MESSAGES * 3 // 10, killing=False)
    print(f"{soak.count} messages, {soak.asked} approvals, {soak.kills} kills, {soak.retried} retried")
    assert soak.kills and [roost.client.session(session).pid for session in soak.sessions] == pids

    calls = []
    for session, sent in soak.sent.items():
        assert soak.received(session) == sent
        assert [re.search(r"m\d+x", text)[0] for text in roost.texts(session, "user")] == sent
        calls += [item.tool.status for item in roost.items(session, "tool")]
    assert calls == ["denied"] * soak.asked and not list(roost.work.iterdir())

    def converged(follower):
        follower.catch_up()
        return follower.sessions == {each["id"]: each for each in roost.client.call(list, "GET", "sessions")}

    chats = {s: {item.position: item.text for item in roost.items(s)} for s in soak.sessions}
    for follower in soak.followers:
        until(lambda follower=follower: converged(follower))
        assert follower.items == chats and not follower.waiting

    bound = warm | {"memory": warm["memory"] + SPARE_MEMORY}
    until(
        lambda: all(size <= bound[name] for name, size in soak.footprint().items()),
        lambda: (warm, soak.footprint()),
    )
