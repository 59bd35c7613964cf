"""What a program has changed about a terminal, so that exactly that can be changed back."""

import re

_CHANGE = re.compile(
    rb"""\x1b(?:
        \[\? (?P<modes>[\d;]{1,200}) (?P<switch>[hl])
      | \[ (?P<kitty>[<>=]) (?P<count>\d{0,4}) [\d;]* u
      | (?P<other_keys> \[>4;[12]m ) | (?P<keypad> = ) | (?P<insert> \[4h ) | (?P<charset> \(0 )
      | (?P<shape> \[[1-6]\ q ) | (?P<region> \[\d+;\d+r ) | (?P<progress> \]9;4;[1-4] )
      | (?P<link> \]8; )
    )""",
    re.VERBOSE,
)
_UNDO = {
    "other_keys": b"\x1b[>4m",
    "keypad": b"\x1b>",
    "insert": b"\x1b[4l",
    "charset": b"\x1b(B",
    "shape": b"\x1b[0 q",
    "region": b"\x1b7\x1b[r\x1b8",
    "progress": b"\x1b]9;4;0\x07",
    "link": b"\x1b]8;;\x1b\\",
}
_ALTERNATE = (47, 1047, 1049)
_USUALLY_ON = (7, 8, 25)  # wrapping, key repeat, the cursor
_LEFT_ALONE = (3, 1048)  # resetting these clears the screen or moves the cursor


class Modes:
    """Follows a program's output for the modes that it sets, and gives the sequences that undo them."""

    def __init__(self) -> None:
        self.alternate: int | None = None
        """The mode by which the alternate screen was entered, while it is shown."""
        self._switched: set[int] = set()
        self._changed: set[str] = set()
        # Each screen has a stack of keyboard modes: by whether it is the alternate one, how many are ours.
        self._pushed: dict[bool, int] = {}

    def follow(self, output: bytes) -> None:
        for change in _CHANGE.finditer(output):
            if change["modes"]:
                for mode in filter(None, change["modes"].split(b";")):
                    self._switch(int(mode), change["switch"] == b"h")
            elif change["kitty"]:
                step = {b">": 1, b"<": -int(change["count"] or 1), b"=": 0}[change["kitty"]]
                screen = self.alternate is not None
                self._pushed[screen] = max(0, self._pushed.get(screen, 0) + step)
            else:
                self._changed.add(str(change.lastgroup))

    def undoing(self) -> bytes:
        parts = [b"\x1b[0m"]
        if self.alternate:
            parts += [self._plain_keys(True), b"\x1b[?%dl" % self.alternate]
        parts.append(self._plain_keys(False))
        parts += [b"\x1b[?%d%b" % (mode, b"h" if mode in _USUALLY_ON else b"l") for mode in self._switched]
        return b"".join([*parts, *(_UNDO[name] for name in self._changed)])

    def _switch(self, mode: int, on: bool) -> None:
        if mode in _ALTERNATE:
            self.alternate = mode if on else None
        elif on == (mode in _USUALLY_ON):
            self._switched.discard(mode)
        elif mode not in _LEFT_ALONE:
            self._switched.add(mode)

    def _plain_keys(self, screen: bool) -> bytes:
        if screen not in self._pushed:
            return b""
        return (b"\x1b[<%du" % self._pushed[screen] if self._pushed[screen] else b"") + b"\x1b[=0;1u"
