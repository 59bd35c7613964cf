"""The diffs that Roost makes of an agent's old and new text."""

import random
import re

import pytest

from roost.model import diffs


def applied(diff, lines):
    """The lines after the diff. Every hunk must stand where it says, on both sides."""
    _, *hunks = re.split(r"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", diff)
    made, done = [], 0
    for old_start, old_count, new_start, new_count, body in zip(*[iter(hunks)] * 5, strict=True):
        old, new = ([line[1:] for line in body.split("\n")[1:] if line[0] != sign] for sign in "+-")
        start = int(old_start) - bool(old)
        made += lines[done:start]
        assert lines[start : start + int(old_count or 1)] == old
        assert (int(new_start) - bool(new), int(new_count or 1)) == (len(made), len(new))
        made, done = made + new, start + len(old)
    return made + lines[done:]


@pytest.mark.parametrize("matched_lines", [2000, 4])
def test_a_diff_turns_the_old_text_into_the_new(monkeypatch, matched_lines):
    monkeypatch.setattr(diffs, "_MATCHED_LINES", matched_lines)
    dice = random.Random(0)
    for _ in range(2000):
        head, old, new, tail = (
            dice.choices(["", "@@ -1 +1 @@", *"abcdefg"], k=dice.choice([0, 1, 2, 9])) for _ in range(4)
        )
        before, after = head + old + tail, head + new + tail
        diff = diffs.unified("f", *("".join(f"{line}\n" for line in lines) for lines in (before, after)))
        assert applied(diff, before) == after and bool(diff) == (before != after)


def test_a_change_has_three_lines_of_context():
    diff = diffs.unified("f", "\n".join("123456789"), "\n".join("1234x6789"))
    assert diff == "--- f\n+++ f\n@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+x\n 6\n 7\n 8"
