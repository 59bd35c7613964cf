"""Text and named keys as the bytes that a terminal sends."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f](?:(?<=\x1b)\[[0-?]*[ -/]*[@-~])?")
_PLAIN = b"\t\n" + bytes(range(0x20, 0x7F))
_INVISIBLE = re.compile("[\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_SLASH_COMMAND = re.compile(r"\s*/[^\s/]+(\s|$)")
_CHARACTERS = {"enter": "\r", "return": "\r", "escape": "\x1b", "esc": "\x1b", "tab": "\t", "space": " "}
_CHARACTERS["backspace"] = "\x7f"
_CURSOR_KEYS = {"up": "A", "down": "B", "right": "C", "left": "D", "end": "F", "home": "H"}
_MODIFIERS = {"shift": 1, "alt": 2, "opt": 2, "option": 2, "meta": 2, "ctrl": 4, "control": 4}
_MODIFIERS |= dict.fromkeys(("cmd", "command", "super"), 8)


def as_text(text: str) -> str:
    """A text without anything that a terminal would take for a key, or for the end of a paste."""
    if text.isascii() and not text.encode().translate(None, _PLAIN):  # a sixth of the pattern's time
        return text
    return _CONTROLS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def as_visible_text(text: str) -> str:
    """`as_text`, less the characters that an agent draws as damage, or for which it holds a message back."""
    return as_text(_INVISIBLE.sub("", text))


def is_slash_command(typed: str) -> bool:
    """Whether a text begins with a slash command. `/etc/hosts` is none."""
    return _SLASH_COMMAND.match(typed) is not None


def paste(text: str) -> bytes:
    return b"\x1b[200~" + as_text(text).encode() + b"\x1b[201~"


def encode(keys: str) -> bytes:
    """The bytes for keys by name, such as `ctrl+x enter`. Raises LookupError for an unknown name."""
    return "".join(map(_sequence, keys.split())).encode()


def _sequence(key: str) -> str:
    """What one key sends. A combination that old terminals cannot send is in the kitty keyboard protocol."""
    *held, name = key.split("+")
    modifiers = sum({_MODIFIERS[each.lower()] for each in held})
    if final := _CURSOR_KEYS.get(name.lower()):
        return f"\x1b[1;{modifiers + 1}{final}" if modifiers else f"\x1b[{final}"
    character = (name.lower() if held else name) if len(name) == 1 else _CHARACTERS[name.lower()]
    if modifiers in (0, 2):
        return "\x1b" * bool(modifiers) + character
    if modifiers == 4 and character in "abcdefgklnopqrstuvwxyz":  # the others are Backspace, Tab and Enter
        return chr(ord(character) & 0x1F)
    return "\x1b[Z" if (modifiers, character) == (1, "\t") else f"\x1b[{ord(character)};{modifiers + 1}u"
