"""What Gemini CLI's title and screen tell: its state, its input box, its mode and its dialogs."""

import re
from dataclasses import dataclass
from itertools import takewhile

from roost.model.session import State

_GLYPHS: dict[str, State] = {"◇": "idle", "✦": "working", "⏲": "working", "✋": "blocked"}
_PROMPT = re.compile(r" [>*!]( |$)")  # plain, YOLO and shell mode
_NORMAL_MODE = "  Press 'i' for INSERT"
_PLACEHOLDERS = ("  Type your message", "  Press 'Esc' for NORMAL", _NORMAL_MODE)
_RETRY = re.compile(r" [\u2800-\u28ff] (?:.*Retrying in|Trying to reach|This is taking a bit longer)")
_BROWSER = re.compile(r"\s*(Chat Sessions) \(\d+ total")  # the one picker without a frame
_CHOICE = re.compile(r"(●| ) (\d)\. +(.+)")
_COUNTER = re.compile(r"\s+(\d+) of (\d+)$")
_MODE = re.compile(
    r" (?:(?P<default>\S+ to accept edits)|(?P<auto_edit>auto-accept edits)"
    r"|(?P<plan>plan \S+ to)|(?P<yolo>YOLO))"
)


@dataclass
class Dialog:
    """A framed dialog, as the screen shows it."""

    heading: str
    place: tuple[int, int] | None
    """Which of how many tool calls it asks about, where there are several."""
    body: list[str]
    """What comes before the choices."""
    choices: dict[str, str]
    """Each label by the digit that picks it."""
    rows: list[str]


def state(title: str) -> State | None:
    return _GLYPHS.get(title[:1])


def draft(lines: list[str]) -> str | None:
    """The text in the input box, with every row that it takes; None if no input box is on the screen."""
    top = _input_row(lines)
    if top is None:
        return None
    rest = takewhile(lambda line: line.startswith("   ") or not line.strip(), lines[top + 1 :])
    text = "\n".join(line[3:].rstrip() for line in (lines[top], *rest))
    if lines[top][1] == "!":
        return f"!{text}"
    return "" if text.startswith(_PLACEHOLDERS) else text or " "


def is_in_normal_mode(lines: list[str]) -> bool:
    """Whether the box is in vim's normal mode, as its placeholder or the footer says."""
    below = lines[top:] if (top := _input_row(lines)) is not None else []
    return any(line.startswith(" [NORMAL]") or line[3:].startswith(_NORMAL_MODE) for line in below)


def is_retrying(lines: list[str]) -> bool:
    """Whether the spinner's line says that a request has failed and is tried again."""
    return any(map(_RETRY.match, lines))


def mode(lines: list[str]) -> str | None:
    top = _input_row(lines)
    above = reversed(lines[max(top - 4, 0) : top]) if top else ()
    return next((found.lastgroup for line in above if (found := _MODE.match(line))), None)


def dialog(lines: list[str]) -> Dialog | None:
    """The lowest frame, once it is drawn to its end."""
    if _input_row(lines) is None and (browser := next(filter(None, map(_BROWSER.match, lines)), None)):
        return Dialog(browser[1], None, [], {}, [])
    lines = [line[1:] if line.startswith((" ╭", " │", " ╰")) else line for line in lines]  # as that for trust
    bottom = _last(lines, "╰")
    if bottom is None or any(line.startswith(("╭", "│", "✦")) for line in lines[bottom + 1 :]):
        return None
    top = _last(lines[:bottom], "╭")
    rows = list(map(_inside_frame, lines[top + 1 if top is not None else 0 : bottom]))
    heading = next(filter(None, rows), "") if top is not None else ""
    # A command or a plan may hold a numbered list of its own, so the choices start at the lowest "1.".
    menu = [(at, found) for at, row in enumerate(rows) if (found := _CHOICE.fullmatch(row))]
    first = max((at for at, found in menu if found[2] == "1"), default=len(rows))
    body = (row for row in rows[bool(heading) : first] if not row.startswith(("╭", "╰")))
    counter = _COUNTER.search(heading)
    return Dialog(
        heading=_COUNTER.sub("", heading).removeprefix("? "),
        place=(int(counter[1]), int(counter[2])) if counter else None,
        body=[_inside_frame(row) if row.startswith("│") else row for row in body],
        choices={found[2]: found[3] for at, found in menu if at >= first},
        rows=rows,
    )


def _inside_frame(row: str) -> str:
    return row.rstrip()[2:].removesuffix("│").rstrip()


def _input_row(lines: list[str]) -> int | None:
    """The first row of the input box. Earlier prompts look alike, but have a reply or a frame below them."""
    for row in reversed(range(len(lines))):
        if _PROMPT.match(lines[row]):
            return row
        if lines[row].startswith(("╰", "│", "✦", "ℹ", "✕")) or _BROWSER.match(lines[row]):
            break
    return None


def _last(lines: list[str], start: str) -> int | None:
    return next((row for row in reversed(range(len(lines))) if lines[row].startswith(start)), None)
