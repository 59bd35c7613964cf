"""Framing, limits and value rules of Herdr 0.8.2's socket protocol."""

import json
import re
from typing import Any, Literal, get_args

VERSION = "0.8.2"
PROTOCOL = 20
ROOST = "roost"  # the source and the label under which an attached terminal reports

State = Literal["idle", "working", "blocked", "unknown"]
STATES: tuple[State, ...] = get_args(State)
STATUSES = (*STATES, "done")  # readers also get `done`: idle, and not yet looked at

MAX_LINE_BYTES = 1024 * 1024
MAX_DISPLAY_CHARS = 80
MAX_MESSAGE_CHARS = 4096  # ours: Herdr bounds only the line

METADATA_SOURCE = re.compile(r"[A-Za-z0-9:._-]{1,80}")
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
SURROGATE = re.compile(r"[\ud800-\udfff]")


class HerdrError(Exception):
    """A request failed. `code` is stable; `message` is for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


def encode(message: dict[str, Any]) -> bytes:
    # Herdr refuses a whole request over one escaped lone surrogate, so those become "?".
    return json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"


def decode(line: bytes) -> dict[str, Any] | None:
    """The JSON object on this line, or None if it holds anything else."""
    try:
        message = json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None


def display_text(text: str | None, limit: int = MAX_DISPLAY_CHARS) -> str | None:
    """Text as Herdr keeps it for display, or None if nothing is left."""
    return CONTROL.sub("", (text or "").strip())[:limit].strip() or None


def session_id(value: str | None) -> str | None:
    return value if value and _is_plain(value, 512) else None


def session_path(value: str | None) -> str | None:
    return value if value and value.startswith("/") and _is_plain(value, 4096) else None


def _is_plain(value: str, max_bytes: int) -> bool:
    return not CONTROL.search(value) and not SURROGATE.search(value) and len(value.encode()) <= max_bytes
