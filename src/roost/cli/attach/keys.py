"""Finding Ctrl-\\ and Ctrl-Z, in whichever way the program has asked the terminal to send keys."""

import re
from collections.abc import Callable
from typing import Literal

Leaving = Literal["detach", "suspend"]

_BY_BYTE: dict[bytes, Leaving] = {b"\x1c": "detach", b"\x1a": "suspend"}
_BY_CODE: dict[bytes, Leaving] = {b"92": "detach", b"122": "suspend"}
_CONTROL = 4
_LOCKS = 64 | 128  # Caps Lock and Num Lock
_RELEASE = b"3"

_NOTABLE = re.compile(
    rb"""[\x1c\x1a] | \x1b\[ (?:
        (?P<paste>20[01])~
      | 27;(?P<xterm>\d{1,3});(?P<code>\d+)~                                  # modifyOtherKeys
      | (?P<codes>[\d:]+);(?P<kitty>\d{1,3})(?::(?P<event>\d))?(?:;[\d:]*)?u  # the kitty protocol
    )""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(rb"\x1b\[[\d:;]{1,32}\Z")  # no key ends like this, so waiting delays none
_PASTE_END = b"\x1b[201~"


class Keys:
    """Filters what is typed for the keys that detach or suspend."""

    def __init__(self, suspends: Callable[[], bool] = lambda: False) -> None:
        """`suspends` is asked whether a Ctrl-Z is for this terminal, and not for the program."""
        self._suspends = suspends
        self._held = b""
        self._pasting = False

    def feed(self, data: bytes) -> tuple[bytes, Leaving | None]:
        """What to pass on, and the key for leaving that came after it."""
        data = self._held + data
        end = len(data)
        for found in _NOTABLE.finditer(data):
            if found["paste"]:
                self._pasting = found[0] != _PASTE_END
            elif not self._pasting and (way := _meaning(found)) and (way == "detach" or self._suspends()):
                return data[: found.start()], way
        if unfinished := _UNFINISHED.search(data):
            end = unfinished.start()
        elif self._pasting and data.endswith((b"\x1b", b"\x1b[")):
            end = data.rindex(b"\x1b")
        self._held = data[end:]
        return data[:end], None


def _meaning(key: re.Match[bytes]) -> Leaving | None:
    if (modifiers := key["xterm"] or key["kitty"]) is None:
        return _BY_BYTE[key[0]]
    if (int(modifiers) - 1) & ~_LOCKS != _CONTROL or key["event"] == _RELEASE:
        return None
    return next(filter(None, map(_BY_CODE.get, (key["code"] or key["codes"]).split(b":"))), None)
