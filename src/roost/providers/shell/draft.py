"""Whether a person has typed something and not submitted it, judged from their keys alone.

Roost cannot read an unknown program's input line, so whatever may have left text there counts as a draft.
"""

import re
from dataclasses import dataclass

_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\x1b[^\x1b]|[^\x00-\x1f\x7f]+|.", re.S)
# The second of each is the key in the kitty keyboard protocol.
_ENTER = ("\r", "\x1b[13u")
_ABANDON = ("\x03", "\x1b[99;5u")
_KILL_LINE = ("\x15", "\x1b[117;5u")
_BACKSPACE = ("\x7f", "\x1b[127u", "\x08")
_WRITES_NOTHING = re.compile(r"\x1b|\x0c|\x1b\[(27u|[IO]|<[\d;]+[Mm]|[\d;:]+:3[u~A-Z])")


@dataclass
class Draft:
    """What is known of the line that a person is typing."""

    length: int | None = 0
    """None after a key, such as an arrow or a tab, whose effect only the program knows."""
    pasting: bool = False
    continued: bool = False
    """The last key was a backslash, after which Enter begins another line."""

    @property
    def exists(self) -> bool:
        return self.length != 0

    def take(self, keys: bytes) -> bool:
        """Note a person's keys. Says whether they submitted or abandoned a line."""
        ended = False
        for key in _KEY.findall(keys.decode(errors="replace")):
            if key in ("\x1b[200~", "\x1b[201~"):
                self.pasting, self.length = key == "\x1b[200~", None
            elif self.pasting or _WRITES_NOTHING.fullmatch(key):
                continue
            elif key in _ABANDON or (key in _ENTER and not self.continued):
                self.length, ended = 0, True
            elif self.length is not None:
                self.length = _length_after(key, self.length)
            self.continued = key.endswith("\\")
        return ended


def _length_after(key: str, length: int) -> int | None:
    if key in _KILL_LINE:
        return 0
    if key in _BACKSPACE:
        return max(0, length - 1)
    return length + len(key) if key.isprintable() else None
