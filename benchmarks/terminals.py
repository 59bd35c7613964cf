"""Echo, throughput and the state report, beside ttyd and a bare PTY."""

import json
import random
import shlex
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from websockets.frames import Opcode

from benchmarks.ends import BarePty, End, Hosted, Ttyd, WebSocket, meanwhile, ttyd_server
from benchmarks.figures import Figure, medians, ms, seconds
from benchmarks.growing import Growing, growing
from roost.terminal.screen import Screen
from tests.rig.roost import Roost

KEYS = 2000
ROUNDS = 7
FLOOD_BYTES = 20_000_000
TRANSCRIPTS = 10
SETTLE_SECONDS = 5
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


def redrawn_text(path: Path, size: int) -> bytes:
    """The same lines, each written to a row of its own choosing, as a full-screen program does."""
    lines = coloured_text(path, size).splitlines()
    path.write_bytes(
        data := b"".join(b"\x1b[%dH%b\x1b[K" % (n % 36 + 1, line) for n, line in enumerate(lines))
    )
    return data


def measure(roost: Roost) -> Iterator[Figure]:
    with ttyd_server(roost) as url, ExitStack() as stack:
        openers = [partial(BarePty, roost), partial(Ttyd, url), partial(Hosted, roost)]
        cats = [stack.enter_context(closing(opener("exec cat"))) for opener in openers]
        bare, ttyd, own = medians(KEYS, *(cat.echo for cat in cats))
        measured = f"{ms(own)}; ttyd {ms(ttyd)}; bare PTY {ms(bare)}"
        yield Figure("Keystroke echo, median", measured, own / ttyd, "× ttyd", at_most=2.5)

        report = _state_report(roost)
        name = "State report to the event socket, median"
        yield Figure(name, ms(report), report / ttyd, "× ttyd's echo", at_most=10)

        coloured_text(text := roost.folder / "text", FLOOD_BYTES)
        flood = f"head -c 1; while cat {shlex.quote(str(text))}; do :; done"
        ttyd_busy, own_busy = (_echo_beside(cats[n], openers[n](flood)) for n in (1, 2))
        measured = f"{ms(own_busy)}; ttyd {ms(ttyd_busy)}"
        yield Figure(
            "Echo while another session floods", measured, own_busy / ttyd_busy, "× ttyd", at_most=10
        )

        yield from _output(text, openers)
        yield _echo_with_transcripts(roost, url)


def _output(text: Path, openers: list[Callable[[str], End]]) -> Iterator[Figure]:
    kinds = {
        "every word coloured": coloured_text,
        "two coloured words a line": partial(coloured_text, coloured=2),
        "redrawing the screen": redrawn_text,
    }
    with ExitStack() as stack:
        script = f'while [ "$(head -c 1)" ]; do cat {shlex.quote(str(text))}; done'
        ends = [stack.enter_context(closing(opener(script))) for opener in openers]
        for name, write in kinds.items():
            data = write(text, FLOOD_BYTES)
            # Reading the screen waits for its model, which so has no work left in another's turn.
            actions = [partial(_read, end, data) for end in ends]
            *times, behind, model = medians(ROUNDS, *actions, ends[2].read_screen, partial(_emulate, data))
            bare, ttyd, own, alone = (len(data) / 1e6 / took for took in (*times, model))
            measured = (
                f"{own:.0f} MB/s, and the screen {ms(behind)} later; ttyd {ttyd:.0f}; bare PTY {bare:.0f}; "
                f"screen model alone {alone:.0f}"
            )
            yield Figure(
                f"20 MB with Korean, byte-exact, {name}", measured, own / ttyd, "× ttyd", at_least=0.9
            )


def _echo_with_transcripts(roost: Roost, url: str) -> Figure:
    sessions = [Growing(roost) for _ in range(TRANSCRIPTS)]
    before = [session.item_count() for session in sessions]
    time.sleep(SETTLE_SECONDS)
    with ExitStack() as stack:
        ends = [*(Ttyd(url, "exec cat") for _ in range(TRANSCRIPTS + 1)), Hosted(roost, "exec cat")]
        for end in ends:
            stack.callback(end.close)
        stack.enter_context(growing(roost, sessions, peers=ends[:-2]))
        time.sleep(1)
        began = time.monotonic()
        ttyd, own = _paced_echoes(ends[-2:], KEYS)
        took = time.monotonic() - began + 1
    grown = [session.item_count() - count for session, count in zip(sessions, before, strict=True)]
    if min(grown) < took:
        raise AssertionError(f"Some transcripts were not followed: {grown} new items in {took:.0f} s")
    ttyd_slow, own_slow = (statistics.quantiles(times, n=100)[-1] for times in (ttyd, own))
    ttyd_usual, own_usual = statistics.median(ttyd), statistics.median(own)
    measured = (
        f"{ms(own_usual)}; ttyd {ms(ttyd_usual)}; 99th percentiles {ms(own_slow)} and {ms(ttyd_slow)}; "
        f"{sum(grown) / took:.0f} new items a second"
    )
    name = "Echo with ten transcripts growing, median"
    return Figure(name, measured, own_usual / ttyd_usual, "× ttyd", at_most=3)


def _emulate(data: bytes) -> None:
    screen = Screen(120, 36)
    for start in range(0, len(data), 1 << 16):
        screen.feed(data[start : start + (1 << 16)])
    screen.text()


def _read(end: End, expected: bytes) -> None:
    end.send(b"g")
    got = bytearray()
    while len(got) < len(expected):
        got += end.receive()
    if got != expected:
        raise AssertionError(f"{type(end).__name__} changed the output")


def _paced_echoes(cats: list[End], keys: int) -> list[list[float]]:
    """The times of each. They take turns, with a gap after every key."""
    times: list[list[float]] = [[] for _ in cats]
    for _ in range(keys):
        for cat, own in zip(cats, times, strict=True):
            own.append(seconds(cat.echo))
            time.sleep(KEY_GAP_SECONDS)
    return times


def _echo_beside(cat: End, flooding: End) -> float:
    def drain() -> None:
        while True:
            flooding.receive()

    with closing(flooding), meanwhile(drain):
        flooding.send(b"g")
        time.sleep(0.5)
        return statistics.median(_paced_echoes([cat], KEYS // 2)[0])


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
