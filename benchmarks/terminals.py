"""Echo, throughput and the state report, beside ttyd and a bare PTY."""

import json
import multiprocessing
import random
import shlex
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from websockets.frames import Opcode

from benchmarks.ends import BarePty, End, Hosted, Ttyd, WebSocket, ttyd_server
from benchmarks.figures import Figure, medians, ms, seconds
from roost.terminal.screen import Screen
from tests.rig.roost import Roost

KEYS = 2000
ROUNDS = 7
KEY_GAP_SECONDS = 0.002
REPORTER = """
import base64, os, time
while os.read(0, 1):
    os.write(1, b"\\x1b]7501;state=blocked:msg=%s\\x1b\\\\" % base64.b64encode(b"%d" % time.monotonic_ns()))
"""


def coloured_text(path: Path, size: int, coloured: int = 12) -> bytes:
    """Lines of twelve words, of which the first `coloured` each have a colour of their own."""
    dice = random.Random(1)
    words = ["build", "한글", "출력", "passed", "src/app.py:42", "경고", "0x7f3a", "테스트", "error", "done"]

    def word(place: int) -> str:
        text = dice.choice(words)
        return f"\x1b[{dice.randint(31, 36)}m{text}\x1b[0m" if place < coloured else text

    lines = (" ".join(map(word, range(12))) for _ in range(500))
    block = "".join(f"{line}\r\n" for line in lines).encode()
    path.write_bytes(data := block * (size // len(block) + 1))
    return data


def measure(roost: Roost) -> Iterator[Figure]:
    text = roost.folder / "text"
    coloured_text(text, 20_000_000)
    with ttyd_server(roost) as url, ExitStack() as stack:
        openers = [partial(BarePty, roost), partial(Ttyd, url), partial(Hosted, roost)]
        cats = [stack.enter_context(closing(opener("exec cat"))) for opener in openers]
        bare, ttyd, own = medians(KEYS, *(cat.echo for cat in cats))
        measured = f"{ms(own)}; ttyd {ms(ttyd)}; bare PTY {ms(bare)}"
        yield Figure("Keystroke echo, median", measured, own / ttyd, "× ttyd", at_most=2.5)

        flood = f"head -c 1; while cat {shlex.quote(str(text))}; do :; done"
        ttyd_busy, own_busy = (_echo_beside(cats[n], openers[n](flood)) for n in (1, 2))
        measured = f"{ms(own_busy)}; ttyd {ms(ttyd_busy)}"
        yield Figure(
            "The same while another session floods", measured, own_busy / ttyd_busy, "× ttyd", at_most=10
        )

        script = f'while [ "$(head -c 1)" ]; do cat {shlex.quote(str(text))}; done'
        ends = [stack.enter_context(closing(opener(script))) for opener in openers]
        for name, coloured in {"every word coloured": 12, "two coloured words a line": 2}.items():
            data = coloured_text(text, 20_000_000, coloured)
            actions = [*(partial(_read, end, data) for end in ends), partial(_emulate, data)]
            rates = [len(data) / 1e6 / took for took in medians(ROUNDS, *actions)]
            measured = "{2:.0f} MB/s; ttyd {1:.0f}; bare PTY {0:.0f}; screen model alone {3:.0f}".format(
                *rates
            )
            name = f"20 MB with Korean, byte-exact, {name}"
            yield Figure(name, measured, rates[2] / rates[1], "× ttyd", at_least=0.8)

    report = _state_report(roost)
    yield Figure(
        "State report to the event socket, median", ms(report), report / ttyd, "× ttyd's echo", at_most=10
    )


def _emulate(data: bytes) -> None:
    screen = Screen(120, 36)
    for start in range(0, len(data), 1 << 16):
        screen.feed(data[start : start + (1 << 16)])


def _read(end: End, expected: bytes) -> None:
    end.send(b"g")
    got = bytearray()
    while len(got) < len(expected):
        got += end.receive()
    if got != expected:
        raise AssertionError(f"{type(end).__name__} changed the output")


def _echo_beside(cat: End, flooding: End) -> float:
    with closing(flooding), _drained(flooding):
        flooding.send(b"g")
        time.sleep(0.5)
        times = []
        for _ in range(KEYS // 2):
            times.append(seconds(cat.echo))
            time.sleep(KEY_GAP_SECONDS)
    return statistics.median(times)


@contextmanager
def _drained(end: End) -> Iterator[None]:
    """By another process, so that reading the flood does not hold up the typist."""

    def drain() -> None:
        while True:
            end.receive()

    reader = multiprocessing.get_context("fork").Process(target=drain)
    reader.start()
    try:
        yield
    finally:
        reader.kill()
        reader.join()


def _state_report(roost: Roost) -> float:
    """The program puts the time of its report into the report."""
    program = Hosted(roost, shlex.join([sys.executable, "-c", REPORTER]))
    events = WebSocket(roost.client.socket_url("events"), roost.client.headers)
    delays, last = [], None
    with closing(program), closing(events):
        for _ in range(KEYS // 4):
            program.send(b"k")
            while True:
                frame, arrived = events.receive(Opcode.TEXT), time.monotonic_ns()
                event = json.loads(frame)
                if event["type"] == "session" and (label := event["session"]["label"]) not in (None, last):
                    break
            delays.append((arrived - int(last := label)) / 1e9)
            time.sleep(KEY_GAP_SECONDS)
    return statistics.median(delays)
