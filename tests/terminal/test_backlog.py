"""A screen that skips a flood ends up like one that takes every byte."""

import random

import pytest

from roost.terminal import backlog
from roost.terminal.screen import PROMPT_BYTES, SCROLLBACK_LINES, Screen
from tests.terminal.support import python, until

PLAIN = [
    "word ",
    "한글",
    "e\u0301",
    "👩‍💻",
    "\t",
    "\x07",
    "\x1b[K",
    "\x1b[1K",
    "\u009b2J",
    "\u008e",
    "\x0b",
    "\r",
]
COLOURS = ["\x1b[31m", "\x1b[1;44m", "\x1b[4:3m", "\x1b[38;2;1;2;3m", "\x1b[0m", "\x1b[m"]
FULL = b"\r\n".join(b"old %d" % row + b"." * 30 for row in range(20))
STATES = {
    "fresh": b"",
    "cursor above old text": FULL + b"\x1b[H",
    "alternate screen": FULL + b"\x1b[?1049h",
    "scrolling region": FULL + b"\x1b[3;5r",
    "below the region": FULL + b"\x1b[1;3r\x1b[6H",
    "side margins": FULL + b"\x1b[?69h\x1b[5;20s\x1b[1;30H",
    "no wrapping, inserting": FULL + b"\x1b[?7l\x1b[4h",
    "inside a string": FULL + b"\x1bP$q",
    "inside a query": FULL + b"\x1b[6",
}


def flood(dice, parts, ending="\r\n"):
    lines = ["".join(dice.choices(parts, k=dice.randrange(6))) for _ in range(200)]
    return [f"{number} {dice.choice(lines)}{ending}".encode() for number in range(SCROLLBACK_LINES + 3000)]


def assert_same(lines, state=b""):
    skipping, exact = Screen(40, 8), Screen(40, 8)
    pieces = [b"".join(lines[start : start + 700]) for start in range(0, len(lines), 700)]
    answers = b"".join(map(skipping.feed, [state, *pieces[:2]]))
    skipping.catch_up(1000)
    answers += b"".join(map(skipping.feed, [*pieces[2:], b"end"]))
    data = state + b"".join(lines) + b"end"
    slices = (data[start : start + PROMPT_BYTES] for start in range(0, len(data), PROMPT_BYTES))
    assert answers == b"".join(map(exact.feed, slices)) and not exact.is_behind
    assert skipping.outline() == exact.outline()
    # The library lets go of scrollback by the page, so one may have a little more than the other.
    shorter, longer = sorted((screen.contents().partition("\n")[2] for screen in (skipping, exact)), key=len)
    assert longer.endswith(shorter) and len(shorter) >= 0.7 * len(longer)


@pytest.mark.parametrize("state", STATES)
def test_a_flood_in_any_state(state):
    assert_same([b"n first and long" * 2, *flood(random.Random(1), PLAIN + COLOURS)], STATES[state])


@pytest.mark.parametrize(
    "early",
    [b"\x1b[7m", b"\x1b[0m\x1b[35m", b"\x1b)0\x0e", b"\x1b[c", b"\x05", b"\x1b]2;title\x07", b"\xc2\x9b7m"],
)
def test_what_lasts_of_a_skipped_part_is_kept(early):
    lines = flood(random.Random(2), PLAIN)
    lines[1500] += early
    assert_same(lines)


def test_lines_that_do_not_return_to_the_margin():
    assert_same([b"x" * 3 + b"\n" * (number % 2 + 1) for number in range(SCROLLBACK_LINES + 3000)])


@pytest.mark.parametrize("seed", range(4))
def test_a_flood_cut_anywhere_then_resized_and_saved(seed):
    dice = random.Random(seed)
    data = b"\x1b[35m" + b"".join(flood(dice, PLAIN + COLOURS if seed % 2 else PLAIN[:6]))
    skipping, exact = Screen(40, 8), Screen(40, 8)
    while data:
        size = dice.choice([1, 7, 3000, 9000])
        piece, data = data[:size], data[size:]
        skipping.feed(piece)
        exact.feed(piece)
        exact.catch_up()
    skipping = Screen.load(skipping.save()) if seed < 2 else skipping
    for screen in (skipping, exact):
        screen.resize(25, 12)
        screen.feed(b"end")
    assert skipping.cursor == exact.cursor
    assert [*map(skipping.cells, range(12))] == [*map(exact.cells, range(12))]


def test_most_of_a_flood_is_skipped_and_little_waits():
    waiting, taken = backlog.Backlog(), 0
    for _ in range(200):
        taken += sum(map(len, waiting.add(b"\x1b[31mline\x1b[0m\r\n" * 1000, SCROLLBACK_LINES)))
    assert taken < 2000 and waiting.size < 200_000
    for _ in range(200):
        list(waiting.add(b"x" * 65536, SCROLLBACK_LINES))
    assert waiting.size <= backlog.LIMIT


async def test_the_screen_catches_up_by_itself_and_answers_a_query_after_a_flood(host):
    runtime, _ = await host.launch(
        python("""
out(b"line\\r\\n" * 50_000 + b"abc\\x1b[6n")
answer = read_until(b"R")
out(b"line\\r\\n" * 50_000 + answer[2:])
wait_for("never")
""")
    )
    answer = f"{runtime.screen.size[1]};4R"
    await until(lambda: runtime.progress.output >= 600_007 + len(answer) and not runtime.screen.is_behind)
    assert runtime.screen.lines()[-1] == answer
