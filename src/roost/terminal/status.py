"""OSC 7501, the Program Status Protocol: `ESC ] 7501 ; key=value:key=value ST`.

https://www.superlogical.com/rex/docs/build/program-status
"""

import base64
import re
from dataclasses import dataclass

STATES = ("idle", "working", "done", "blocked", "error", "clear")
KINDS = ("permission", "question", "auth")
PROBE_REPLY = b"\x1b]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth\x1b\\"

MAX_SEQUENCE = 4096
MAX_MESSAGE = 2048
MAX_RECORDS = 256

_START = b"\x1b]7501;"
_SEQUENCE = re.compile(rb"\x1b\]7501;([^\x07\x18\x1a\x1b]{0,%d})(?:\x07|\x1b\\)" % (MAX_SEQUENCE - 9))
_UNFINISHED = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*|[\]P][^\x07\x18\x1a\x1b]*\x1b?)?")
_NAME = re.compile(r"[\w.+-]{1,32}", re.ASCII)
# The specification limits a part to 32 bytes. A longer one still names its record beyond doubt.
_ID = re.compile(r"[\w.+-]+(/[\w.+-]+){0,7}", re.ASCII)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


@dataclass(frozen=True)
class Status:
    """One report. It replaces the record with its id; no id means the program itself."""

    state: str
    kind: str = ""
    message: str = ""
    id: str = ""
    app: str = ""


@dataclass(frozen=True)
class Sequence:
    """An OSC 7501 sequence of `length` bytes: a report, a probe, or neither if it is malformed."""

    length: int
    status: Status | None
    is_probe: bool


class StatusParser:
    """Cuts a stream, however it was split, into OSC 7501 sequences and the bytes between them.

    An unfinished escape sequence of any kind waits for its end. It would show nothing yet, and so each
    piece can be searched alone, and a new parser can take over after any piece.
    """

    def __init__(self) -> None:
        self.held = b""

    def feed(self, data: bytes) -> list[bytes | Sequence]:
        data = self.held + data
        if data and b"\x1b" not in data:  # as the echo of a key is
            return [data]
        end = _finished_length(data)
        data, self.held = data[:end], data[end:]
        pieces: list[bytes | Sequence] = []
        done = 0
        if b"]" in data and (first := data.find(_START)) >= 0:  # one byte is found ten times as fast
            for match in _SEQUENCE.finditer(data, first):
                if match.start() > done:
                    pieces.append(data[done : match.start()])
                pieces.append(Sequence(len(match[0]), _parse(match[1]), match[1] == b"?"))
                done = match.end()
        if done < end:
            pieces.append(data[done:])
        return pieces


def _finished_length(data: bytes) -> int:
    earliest = max(0, len(data) - MAX_SEQUENCE)
    # A final ESC may be the first half of a terminator, so look before it first.
    for start in (data.rfind(b"\x1b", earliest, -1), len(data) - 1):
        if start >= 0 and _UNFINISHED.fullmatch(data, start):
            return start
    return len(data)


def _parse(body: bytes) -> Status | None:
    pairs = (pair.partition("=") for pair in body.decode("latin-1").split(":"))
    fields = {key.strip(): value.strip() for key, equals, value in pairs if equals}
    state, kind, app, record = (fields.get(key, "") for key in ("state", "kind", "app", "id"))
    if state not in STATES or ("id" in fields and not (len(record) <= 128 and _ID.fullmatch(record))):
        return None
    encoded = fields.get("msg", "").rstrip("=")
    try:
        message = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True).decode()
    except ValueError:
        return None
    if len(message.encode()) > MAX_MESSAGE or _CONTROLS.search(message):
        return None
    kind = kind if state == "blocked" and kind in KINDS else ""
    return Status(state, kind, message, record, app if _NAME.fullmatch(app) else "")


def encode(status: Status) -> bytes:
    """The report as a program writes it. The message is made one line and cut to the limit."""
    line = _CONTROLS.sub(" ", status.message).encode(errors="replace")[:MAX_MESSAGE]
    message = base64.b64encode(line.decode(errors="ignore").encode()).decode()
    fields = {"state": status.state, "kind": status.kind, "id": status.id, "app": status.app, "msg": message}
    body = ":".join(f"{key}={value}" for key, value in fields.items() if value)
    return _START + _CONTROLS.sub("", body).encode() + b"\x1b\\"


def apply(records: dict[str, Status], status: Status) -> dict[str, Status]:
    """The records after a report. `clear` removes a record and those beneath it; without an id, all."""
    if status.state == "clear":
        beneath = f"{status.id}/" if status.id else ""
        return {key: kept for key, kept in records.items() if not f"{key}/".startswith(beneath)}
    records = {key: kept for key, kept in records.items() if key != status.id} | {status.id: status}
    if len(records) > MAX_RECORDS:
        del records[next(key for key in records if key)]
    return records
