import random

import pytest

from roost.terminal.screen import Cell, Screen

HISTORY = "".join(f"\x1b[3{n % 8}mline {n}\x1b[0m\r\n" for n in range(400))
CASES = {
    "empty": "",
    "wrapped Korean": "가나다라마바사" * 9 + " 🙂",
    "history above blank rows": HISTORY + "\x1b[4A\x1b[Jprompt",
    "history above a cleared screen": HISTORY + "\x1b[H\x1b[2J",
    "alternate screen": HISTORY + "$ app\x1b[?1049h\x1b[?2004h\x1b[?1002h\x1b[3;4H\x1b[7mmenu\x1b]2;제목\x07",
    "margins": HISTORY + "\x1b[2;5r\x1b[5;1Hinside",
    "pending wrap": "x" * 30,
    "inside a sequence": "text\x1b[3",
    "history like a mode": "\x1b[?2004h" + "h\r\n" * 12,
    "blank history": "\x1b[?2004h" + "\r\n" * 20 + "x\x1b[2A",
    "coloured blank rows": HISTORY + "\x1b[44m   \x1b[0m\r\n\x1b[41m\x1b[K\x1b[0m\r\n",
    "gap after a style": "\x1b[7mab\x1b[0m\x1b[5Ccd\x1b[3m한\x1b[0m\x1b[2C.",
    "wrapping off": "x" * 50 + "\x1b[?7l",
    "old alternate screen": "shell\x1b[?1047hmenu",
    "empty alternate screen": HISTORY + "\x1b[?1049h",
    "rows of spaces": HISTORY + "   \r\n   \r\n",
}


def screen_of(text, cols=30, rows=8):
    screen = Screen(cols, rows)
    screen.feed(text.encode())
    return screen


def state(screen):
    cells = [screen.cells(row) for row in range(screen.size[1])]
    return screen.contents(), cells, screen.cursor, screen.title, screen.bracketed_paste


@pytest.mark.parametrize("way", ["snapshot", "background", "save"])
@pytest.mark.parametrize("case", CASES)
async def test_a_copy_looks_and_goes_on_like_the_original(case, way):
    original, copy = screen_of(CASES[case]), Screen(30, 8)
    if way == "save":
        copy = Screen.load(original.save())
    else:
        copy.feed(original.snapshot() if way == "snapshot" else await original.snapshot_in_background())
    for more in (b"", b"2mmore\r\n" * 3, b"\x1b[?1047l\x1b[H!" if "old" in case else b"\x1b[?1049l!"):
        original.feed(more)
        copy.feed(more)
        assert state(copy) == state(original)


def test_cells_tell_a_placeholder_from_a_draft():
    screen = screen_of("a\x1b[2mb\x1b[0;7mc\x1b[0;3;90m한\x1b[0me\u0301")
    assert screen.cells(0)[:7] == [
        Cell("a", False, False, False, True),
        Cell("b", True, False, False, True),
        Cell("c", False, True, False, True),
        Cell("한", False, False, True, False),
        Cell("", False, False, True, False),
        Cell("e\u0301", False, False, False, True),
        Cell(" ", False, False, False, True),
    ]


def test_a_snapshot_keeps_the_colour_of_erased_rows():
    snapshot = screen_of("\x1b[48;2;1;2;3m\x1b[2K\r\n\x1b[44m\x1b[4X\x1b[0m").snapshot()
    assert b"\x1b[1;1H\x1b[0;48;2;1;2;3m\x1b[30X\x1b[2;1H\x1b[0;48;5;4m\x1b[4X" in snapshot


def test_lines_match_rows():
    screen = screen_of("\x1b[3;2Hx", rows=4)
    assert (screen.lines(), screen.cursor) == (["", "", " x", ""], (2, 2))


def test_a_long_history_survives_compression_and_saving():
    screen = screen_of("".join(f"line {n}\r\n" for n in range(9000)), 120, 40)
    screen.compress()
    screen = Screen.load(screen.save())
    screen.feed(b"more\r\n" * 500)
    assert screen.contents().startswith("line 0\n")


def test_a_wide_character_cut_by_a_resize_still_gives_a_snapshot():
    screen, copy = screen_of("\x1b[?1049h가나다라", 10), Screen(5, 8)
    screen.resize(5, 8)
    copy.feed(screen.snapshot())
    assert copy.text().startswith("가나")


def test_queries_are_answered_after_loading_too():
    screen = Screen.load(screen_of("ab").save())
    assert screen.feed(b"\x1b[6n\x1b[18t") == b"\x1b[1;3R\x1b[8;8;30t"
    assert screen.feed(b"\x1b]11;?\x07") == b"\x1b]11;rgb:1010/1010/1010\x07"
    assert screen.feed(b"\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\") == b""


def test_a_snapshot_makes_its_reader_answer_nothing():
    assert Screen(30, 8).feed(screen_of("\x1b[?2048h\x1b[?1004h\x1b[?2031hx").snapshot()) == b""


def test_other_bytes_do_not_load():
    with pytest.raises(ValueError, match="not a saved screen"):
        Screen.load(b"nonsense")


def test_any_output_leaves_a_screen_that_can_be_read():
    chance = random.Random(7)
    parts = [
        "\x1b[",
        "\x1b]",
        "\x1b",
        "?1049",
        "?47",
        "h",
        "l",
        "2",
        ";",
        "J",
        "r",
        "m",
        "\r\n",
        "한",
        "\x07",
    ]
    for _ in range(100):
        screen = Screen(12, 4)
        for _ in range(4):
            screen.feed("".join(chance.choices(parts, k=60)).encode() + chance.randbytes(8))
            screen.resize(chance.randint(2, 20), chance.randint(1, 6))
            assert len(screen.lines()) == len(state(screen)[1]) == screen.size[1]
            Screen(*screen.size).feed(screen.snapshot() + screen.outline())


def test_text_that_was_read_before_follows_each_change():
    screen = Screen(10, 3)
    screen.feed("a한e\u0301\x1b[2mb\x1b[0m cdefg".encode())
    assert screen.text() == "a한e\u0301b cdef\ng"
    assert [(cell.text, cell.faint) for cell in screen.cells(0)[:6]] == [
        *(("a", False), ("한", False), ("", False), ("e\u0301", False), ("b", True), (" ", False))
    ]
    screen.resize(20, 3)
    assert screen.text() == "a한e\u0301b cdefg"
    screen.feed(b"h")
    assert screen.text().endswith("gh")
