"""Unified diffs for edits that an agent describes as old and new text."""

import difflib

# Matching lines is quadratic at worst; past this the old text is shown as replaced whole.
_MATCHED_LINES = 2000


def unified(path: str, old: str, new: str) -> str:
    before, after = old.splitlines(), new.splitlines()
    if max(len(before), len(after)) <= _MATCHED_LINES:
        return "\n".join(difflib.unified_diff(before, after, path, path, lineterm=""))
    header = [f"--- {path}", f"+++ {path}", f"@@ -1,{len(before)} +1,{len(after)} @@"]
    return "\n".join([*header, *(f"-{line}" for line in before), *(f"+{line}" for line in after)])
