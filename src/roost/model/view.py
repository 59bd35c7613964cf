"""What a viewer may do in a remote view. Nothing else reaches the window."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, json, structs

from roost.model import limits

Fraction = Annotated[float, Meta(ge=0, le=1)]
Pixels = Annotated[float, Meta(ge=-100_000, le=100_000)]
Name = Annotated[str, Meta(max_length=40)]
Words = Annotated[str, Meta(max_length=limits.MESSAGE_BYTES)]
Modifier = Literal["alt", "control", "meta", "shift", "command"]
"""`command` is the key for shortcuts where the window is: ⌘ on a Mac, and Ctrl elsewhere."""


class Pointer(Struct, tag="pointer"):
    """A press, release or move of the mouse. Its place is a fraction of the picture's width and height."""

    action: Literal["down", "up", "move"]
    x: Fraction
    y: Fraction
    button: Literal["none", "left", "middle", "right"] = "none"
    clicks: Annotated[int, Meta(ge=0, le=3)] = 1
    modifiers: tuple[Modifier, ...] = ()


class Wheel(Struct, tag="wheel"):
    x: Fraction
    y: Fraction
    dx: Pixels
    dy: Pixels
    modifiers: tuple[Modifier, ...] = ()


class Key(Struct, tag="key"):
    """One press and release, named as a browser's keyboard event names it."""

    key: Name
    code: Name = ""
    key_code: Annotated[int, Meta(ge=0, le=255)] = 0
    modifiers: tuple[Modifier, ...] = ()


class Text(Struct, tag="text"):
    """Finished text, which ends a composition."""

    text: Words


class Compose(Struct, tag="compose"):
    """What an input method has so far."""

    text: Words


class Paste(Struct, tag="paste"):
    text: Words


class Size(Struct, tag="size"):
    """How many pixels across the viewer has use for. The window keeps its own size."""

    width: Annotated[int, Meta(ge=100, le=8192)]


class Next(Struct, tag="next"):
    """The viewer is ready for one more picture."""


Input = Pointer | Wheel | Key | Text | Compose | Paste | Size

_DECODER = json.Decoder(Input | Next)


def decode(frame: bytes | str) -> Input | Next:
    message: Input | Next = _DECODER.decode(frame)
    return message


def coalesced(inputs: list[Input]) -> list[Input]:
    """The inputs, with each run of moves or of scrolls as one: a mouse is faster than a busy window."""
    kept: list[Input] = []
    for given in inputs:
        match kept[-1:], given:
            case [Pointer(action="move")], Pointer(action="move"):
                kept[-1] = given
            case [Wheel() as last], Wheel() if last.modifiers == given.modifiers:
                kept[-1] = structs.replace(given, dx=last.dx + given.dx, dy=last.dy + given.dy)
            case _:
                kept.append(given)
    return kept
