"""Item ids for a chat whose own records have none that last."""

import zlib
from collections import Counter


def letters(text: str) -> str:
    """What is left of a text whether it is shown as Markdown or rendered."""
    return "".join(filter(str.isalnum, text)) or "".join(text.split())


def fingerprint(text: str) -> str:
    return f"{zlib.crc32(letters(text).encode()):08x}"


class Turns:
    """Makes ids for entries that have none.

    Counts within each turn and names the turn after its prompt, so a gap shifts no other turn's ids.
    """

    def __init__(self) -> None:
        self._turn = "start"
        self._counts: Counter[str] = Counter()

    def begin(self, prompt_fingerprint: str) -> str:
        self._turn = self._numbered(prompt_fingerprint)
        return self._turn

    def next(self, kind: str) -> str:
        return self._numbered(f"{self._turn}:{kind}")

    def _numbered(self, name: str) -> str:
        self._counts[name] += 1
        return f"{name}.{self._counts[name]}"
