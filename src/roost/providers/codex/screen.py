"""What only the TUI knows."""

import re

_THREAD = re.compile(r"([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f-]{10,22})(?:\.\.\.)?[^|]*$")
_KEYS = re.compile(
    r"\benter (?:to )?(?:select|continue|confirm|resume|fork|submit|save)\b"
    r"|\besc (?:to )?(?:back|go back|cancel|close|start new)\b",
    re.I,
)
_FIRST_OPTION = re.compile(r"\s*[›>]?\s*1\. ")


def thread_in(title: str) -> str | None:
    """The start of the id of the thread on show; the TUI cuts off the rest."""
    found = _THREAD.search(title)
    return found[1] if found else None


def asks_for_subagent(lines: list[str]) -> bool:
    """The TUI leaves such a dialog up after another client has answered it, so it proves nothing."""
    return "to open thread" in " ".join(" ".join(lines).split()[-12:])


def menu_in(lines: list[str]) -> str | None:
    """The heading of the open menu. Its key hints take the place of the composer's footer."""
    filled = [line for line in lines if line.strip()]
    if not any(_KEYS.search(line) and not line.startswith("›") for line in filled[-2:]):
        return None
    first = max((row for row, line in enumerate(lines) if _FIRST_OPTION.match(line)), default=0)
    paragraph = "\n".join(line.strip() for line in lines[:first]).strip().rpartition("\n\n")[2]
    heading, mark, _ = paragraph.partition("\n")[0].partition("?")
    return heading + mark or "A menu is open in the terminal"
