"""Finding the detach key, Ctrl-\\, in whichever way the program has asked the terminal to send keys."""

import re

_BACKSLASH = b"92"
_CONTROL = 4
_LOCKS = 64 | 128  # Caps Lock and Num Lock
_RELEASE = b"3"

_NOTABLE = re.compile(
    rb"""\x1c | \x1b\[ (?:
        (?P<paste>20[01])~
      | 27;(?P<xterm>\d{1,3});92~                                             # modifyOtherKeys
      | (?P<codes>[\d:]+);(?P<kitty>\d{1,3})(?::(?P<event>\d))?(?:;[\d:]*)?u  # the kitty protocol
    )""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(rb"\x1b\[[\d:;]{1,32}\Z")  # no key ends like this, so waiting delays none
_PASTE_END = b"\x1b[201~"


class Keys:
    def __init__(self) -> None:
        self._held = b""
        self._pasting = False

    def feed(self, data: bytes) -> tuple[bytes, bool]:
        """What to pass on, and whether the detach key came after it."""
        data = self._held + data
        end = len(data)
        for found in _NOTABLE.finditer(data):
            if found["paste"]:
                self._pasting = found[0] != _PASTE_END
            elif not self._pasting and _is_detach(found):
                return data[: found.start()], True
        if unfinished := _UNFINISHED.search(data):
            end = unfinished.start()
        elif self._pasting and data.endswith((b"\x1b", b"\x1b[")):
            end = data.rindex(b"\x1b")
        self._held = data[end:]
        return data[:end], False


def _is_detach(key: re.Match[bytes]) -> bool:
    if key["codes"] and (_BACKSLASH not in key["codes"].split(b":") or key["event"] == _RELEASE):
        return False
    modifiers = key["xterm"] or key["kitty"]
    return modifiers is None or (int(modifiers) - 1) & ~_LOCKS == _CONTROL
