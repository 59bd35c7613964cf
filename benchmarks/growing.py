"""Sessions of real Claude Code whose transcripts grow, without the processor time of ten working agents.

Each agent makes real turns and then rests. Another process repeats the records of its last turn under new
ids, and writes to its terminal as a spinner does, so that Roost's driver follows the file at its full pace.
"""

import itertools
import json
import os
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from websockets.frames import Opcode

from benchmarks.ends import End, WebSocket, meanwhile
from tests.rig.roost import Roost

SPINS_A_SECOND = 10
SPINS_A_RECORD = 2
_SPIN = b"\x1b7\x1b[H*\x1b8"
_TURN = "@@think {words} @@say {words} @@sh seq 400 ;; @@say {words}".format(words="Some 한글 words. " * 30)
_IDS = re.compile(r'"(?:uuid|promptId|requestId|id)": ?"([\w-]{16,})"')


class Growing:
    def __init__(self, roost: Roost) -> None:
        self._roost = roost
        self.session = roost.new("claude")
        roost.ask(self.session, "@@say Hello.")
        session = roost.ask(self.session, _TURN)
        self._path = Path(session.transcript_path)
        self._terminal = os.readlink(f"/proc/{session.pid}/fd/0")

    def item_count(self) -> int:
        return len(self._roost.items(self.session))

    def steps(self) -> Iterator[None]:
        """Each step spins, and some add a record."""
        with self._path.open("ab", buffering=0) as transcript:
            terminal = os.open(self._terminal, os.O_WRONLY | os.O_NOCTTY)
            for record in self._records():
                transcript.write(record.encode() + b"\n")
                for _ in range(SPINS_A_RECORD):
                    os.write(terminal, _SPIN)
                    yield

    def _records(self) -> Iterator[str]:
        chain = [line for line in self._path.read_text().splitlines() if "uuid" in json.loads(line)]
        turn = chain[next(number for number, line in enumerate(chain) if "@@think" in line) :]
        parent, last = json.loads(turn[0])["parentUuid"], json.loads(turn[-1])["uuid"]
        while True:
            text = (original := "\n".join(turn)).replace(parent, "\0")
            for old in set(_IDS.findall(original)):
                text = text.replace(old, str(uuid.uuid4()))
            yield from (lines := text.replace("\0", last).split("\n"))
            last = json.loads(lines[-1])["uuid"]


@contextmanager
def growing(roost: Roost, sessions: list[Growing], peers: list[End]) -> Iterator[None]:
    """Meanwhile a dashboard follows the events, and each of `peers` echoes the same spinner."""

    def grow() -> None:
        for steps, peer in itertools.cycle(zip([each.steps() for each in sessions], peers, strict=True)):
            next(steps)
            peer.send(_SPIN)
            peer.receive()
            time.sleep(1 / SPINS_A_SECOND / len(sessions))

    def follow() -> None:
        with closing(WebSocket(roost.client.socket_url("events"), roost.client.headers)) as events:
            while True:
                events.receive(Opcode.TEXT)

    with meanwhile(grow), meanwhile(follow):
        yield
