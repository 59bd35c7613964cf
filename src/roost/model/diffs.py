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
    head, tail = max(head - _CONTEXT_LINES, 0), max(tail - _CONTEXT_LINES, 0)
    lines = _lines(path, before[head : len(before) - tail], after[head : len(after) - tail])
    for row, line in enumerate(lines) if head else ():
        if line.startswith("@@"):
            lines[row] = _START.sub(lambda start: str(int(start[0]) + head), line)
    return "\n".join(lines)


def _shared(one: list[str], other: list[str]) -> int:
    shorter = min(len(one), len(other))
    return next((row for row in range(shorter) if one[row] != other[row]), shorter)


def _lines(path: str, before: list[str], after: list[str]) -> list[str]:
    if after and not before:  # a new file: there is nothing to match
        ranges = f"-0,0 +1,{len(after)}" if len(after) > 1 else "-0,0 +1"
    elif max(len(before), len(after)) <= _MATCHED_LINES:
        return list(difflib.unified_diff(before, after, path, path, lineterm=""))
    else:
        ranges = f"-1,{len(before)} +1,{len(after)}"
    removed, added = [f"-{line}" for line in before], [f"+{line}" for line in after]
    return [f"--- {path}", f"+++ {path}", f"@@ {ranges} @@", *removed, *added]


def excerpt(path: str, old: str, new: str) -> str:
    """The diff of a piece of a file. Its hunks have no line numbers, since its place is not known."""
    diff = unified(path, old, new)
    return _HUNK.sub("\n@@", diff) if old else diff
