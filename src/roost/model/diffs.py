"""Unified diffs for edits that an agent describes as old and new text."""

import difflib
import re

# Matching lines is quadratic at worst; past this the old text is shown as replaced whole.
_MATCHED_LINES = 2000
_CONTEXT_LINES = 3
_HUNK = re.compile(r"\n@@ .*")
_START = re.compile(r"(?<= [-+])\d+")


def unified(path: str, old: str, new: str) -> str:
    """The unified diff of two texts. They may be long: their shared start and end are left out first."""
    before, after = old.splitlines(), new.splitlines()
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    removed, added = before[head : len(before) - tail], after[head : len(after) - tail]
    if not (removed or added):
        return ""
    start, end = max(head - _CONTEXT_LINES, 0), max(tail - _CONTEXT_LINES, 0)
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    if max(len(before), len(after)) <= _MATCHED_LINES and not set(removed).isdisjoint(added):
        diff = "\n".join(difflib.unified_diff(before, after, path, path, lineterm=""))
        return _HUNK.sub(lambda hunk: _START.sub(lambda row: str(int(row[0]) + start), hunk[0]), diff)
    leading, trailing = before[: head - start], before[head - start + len(removed) :]
    runs = (" ", leading), ("-", removed), ("+", added), (" ", trailing)
    hunk = f"--- {path}\n+++ {path}\n@@ -{_range(start, before)} +{_range(start, after)} @@"
    return hunk + "".join([f"\n{sign}".join(["", *lines]) for sign, lines in runs])


def _shared(one: list[str], other: list[str]) -> int:
    shorter = min(len(one), len(other))
    return next((row for row in range(shorter) if one[row] != other[row]), shorter)


def _range(skipped: int, lines: list[str]) -> str:
    return str(skipped + 1) if len(lines) == 1 else f"{skipped + bool(lines)},{len(lines)}"


def excerpt(path: str, old: str, new: str) -> str:
    """The diff of a piece of a file. Its hunks have no line numbers, since its place is not known."""
    diff = unified(path, old, new)
    return _HUNK.sub("\n@@", diff) if old else diff
