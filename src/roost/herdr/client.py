"""Read and drive the panes of a Herdr server. Replies are untrusted: bounded, type-checked and cleaned."""

import asyncio
import contextlib
import os
import re
import stat
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from roost.herdr import protocol
from roost.herdr.protocol import HerdrError

MAX_REPLY_BYTES = 8 * 1024 * 1024  # a thousand wide lines, coloured cell by cell
MAX_TEXT_CHARS = 512
PANE_EVENTS = (
    *("pane.created", "pane.updated", "pane.moved", "pane.closed", "pane.exited", "pane.agent_detected"),
    *("tab.closed", "workspace.closed"),
)
NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # controls other than tab and newline

ReadSource = Literal["visible", "recent", "recent_unwrapped", "detection"]


@dataclass(frozen=True)
class Pane:
    """One pane of a Herdr server, and the agent in it."""

    pane_id: str
    terminal_id: str | None  # follows the terminal when its pane moves
    status: str  # idle, working, blocked, done (idle and not yet looked at) or unknown
    agent: str | None
    display_agent: str | None
    title: str | None
    label: str | None  # the agent's own words for this status
    cwd: str | None
    session_id: str | None
    session_path: str | None  # well-formed, but it may name any file


@dataclass(frozen=True)
class Event:
    """A reason to read the pane again. Herdr replays old events to a new subscriber, so it is no more."""

    kind: str  # as subscribed to, such as `pane.closed`
    pane_id: str | None


def config_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_CONFIG_HOME") or Path(env.get("HOME") or Path.home(), ".config"), "herdr")


def find_servers(env: Mapping[str, str] | None = None) -> list[Path]:
    """This user's Herdr sockets: the surrounding pane's, the default one and each named session's.

    Nothing is connected to, so a socket that a dead server left behind is listed too.
    """
    env = os.environ if env is None else env
    config = config_folder(env)
    candidates = [Path(path)] if (path := env.get("HERDR_SOCKET_PATH")) else []
    candidates.append(config / "herdr.sock")
    with contextlib.suppress(OSError):
        candidates += sorted(config.glob("sessions/*/herdr.sock"))
    found: dict[tuple[int, int], Path] = {}
    for candidate in candidates:
        with contextlib.suppress(OSError):
            info = candidate.stat()
            if stat.S_ISSOCK(info.st_mode) and info.st_uid == os.getuid():
                found.setdefault((info.st_dev, info.st_ino), candidate)
    return list(found.values())


class Client:
    """A client of one Herdr server. Every failure is a `HerdrError`, with Herdr's code or one of these:

    - `unreachable`, `invalid_text`, `too_large`: nothing was sent.
    - `no_reply`, `bad_reply`: the request may have been carried out. It is never sent again.
    """

    def __init__(self, socket_path: str | os.PathLike[str], *, timeout: float = 10.0) -> None:
        self._socket_path = os.fspath(socket_path)
        self._timeout = timeout

    async def agents(self) -> list[Pane]:
        """The panes that hold an agent. One malformed record does not hide the others."""
        records = (await self._call("agent.list", {})).get("agents")
        if not isinstance(records, list):
            raise _bad_reply("has no list of agents")
        return [pane for record in records if (pane := _pane(record))]

    async def agent(self, target: str) -> Pane:
        return _required_pane((await self._call("agent.get", {"target": target})).get("agent"))

    async def pane(self, pane_id: str) -> Pane:
        return _required_pane((await self._call("pane.get", {"pane_id": pane_id})).get("pane"))

    async def read_pane(
        self, pane_id: str, source: ReadSource = "visible", *, lines: int | None = None, ansi: bool = False
    ) -> str:
        """The screen's text. With `ansi` it keeps its escapes, and is fit only for a screen model."""
        form = {"format": "ansi" if ansi else "text", "strip_ansi": not ansi}
        result = await self._call("pane.read", {"pane_id": pane_id, "source": source, "lines": lines, **form})
        if (text := _string(result.get("read"), "text")) is None:
            raise _bad_reply("has no text")
        return text if ansi else NOT_TEXT.sub("", text)

    async def prompt(self, target: str, text: str) -> None:
        """Paste the text. Herdr presses Enter 300 ms after it answers, whatever is on the screen by then."""
        await self._call("agent.prompt", {"target": target, "text": _pasteable(text)})

    async def send_input(self, pane_id: str, text: str = "", keys: Sequence[str] = ()) -> None:
        """Paste the text, then press the keys (`enter`, `esc`, `ctrl+c`), whatever the pane's state."""
        await self._call(
            "pane.send_input", {"pane_id": pane_id, "text": _pasteable(text), "keys": list(keys)}
        )

    @contextlib.asynccontextmanager
    async def subscribe(self, pane_ids: Iterable[str] = ()) -> AsyncIterator[AsyncIterator[Event]]:
        """Events about all panes, and status changes of the given ones, until the server goes away.

        The subscription stands once this is entered: read the panes then, and no change is missed.
        """
        subscriptions = [{"type": kind} for kind in PANE_EVENTS]
        subscriptions += [{"type": "pane.agent_status_changed", "pane_id": pane_id} for pane_id in pane_ids]
        async with self._request("events.subscribe", {"subscriptions": subscriptions}) as (_, reader):
            yield _events(reader)

    async def _call(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        async with self._request(method, params) as (result, _):
            return result

    @contextlib.asynccontextmanager
    async def _request(
        self, method: str, params: dict[str, Any]
    ) -> AsyncIterator[tuple[dict[str, Any], asyncio.StreamReader]]:
        request = protocol.encode({"id": "roost", "method": method, "params": params})
        if len(request) > protocol.MAX_LINE_BYTES:
            raise HerdrError("too_large", "Herdr takes at most 1 MiB in one request")
        try:
            async with asyncio.timeout(self._timeout):
                reader, writer = await asyncio.open_unix_connection(self._socket_path, limit=MAX_REPLY_BYTES)
        except (OSError, ValueError) as error:
            raise HerdrError("unreachable", f"no Herdr server at {self._socket_path}: {error}") from error
        try:
            writer.write(request)
            try:
                async with asyncio.timeout(self._timeout):
                    line = await _line(reader)
            except TimeoutError:
                line = None
            if line is None:
                raise HerdrError("no_reply", f"Herdr did not answer {method}")
            yield _result(line), reader
        finally:
            writer.transport.abort()


async def _line(reader: asyncio.StreamReader) -> bytes | None:
    try:
        return await reader.readuntil(b"\n")
    except (OSError, asyncio.IncompleteReadError):
        return None
    except asyncio.LimitOverrunError:
        raise _bad_reply("is over 8 MiB") from None


async def _events(reader: asyncio.StreamReader) -> AsyncIterator[Event]:
    while line := await _line(reader):
        message = protocol.decode(line) or {}
        if (kind := _text(message, "event")) is None:
            raise _bad_reply("is not an event")
        data = message.get("data")
        pane_id = _id(data, "pane_id") or _id(_get(data, "pane"), "pane_id")
        # Herdr spells most of them `pane_closed`, but status changes `pane.agent_status_changed`.
        yield Event(re.sub(r"^pane_", "pane.", kind), pane_id)


def _result(line: bytes) -> dict[str, Any]:
    reply = protocol.decode(line) or {}
    if code := _text(reply.get("error"), "code"):
        raise HerdrError(code, _text(reply["error"], "message") or "Herdr refused the request")
    if not isinstance(result := reply.get("result"), dict):
        raise _bad_reply("is not a result or an error")
    return result


def _pane(record: object) -> Pane | None:
    if (pane_id := _id(record, "pane_id")) is None:
        return None
    status = _string(record, "agent_status") or "unknown"
    session = _get(record, "agent_session")
    kind, value = _get(session, "kind"), _string(session, "value")
    return Pane(
        pane_id=pane_id,
        terminal_id=_id(record, "terminal_id"),
        status=status if status in protocol.STATUSES else "unknown",
        agent=_text(record, "agent"),
        display_agent=_text(record, "display_agent"),
        title=_text(record, "title") or _text(record, "terminal_title_stripped"),
        label=_text(_get(record, "state_labels"), status),
        cwd=protocol.session_path(_string(record, "foreground_cwd") or _string(record, "cwd")),
        session_id=protocol.session_id(value) if kind == "id" else None,
        session_path=protocol.session_path(value) if kind == "path" else None,
    )


def _required_pane(record: object) -> Pane:
    if (pane := _pane(record)) is None:
        raise _bad_reply("describes no pane")
    return pane


def _get(record: object, key: str) -> object:
    return record.get(key) if isinstance(record, dict) else None


def _string(record: object, key: str) -> str | None:
    value = _get(record, key)
    return protocol.SURROGATE.sub("\ufffd", value) if isinstance(value, str) else None


def _text(record: object, key: str) -> str | None:
    return protocol.display_text(_string(record, key), MAX_TEXT_CHARS)


def _id(record: object, key: str) -> str | None:
    return protocol.session_id(_string(record, key))


def _pasteable(text: str) -> str:
    # Herdr does not escape a paste: an ESC could end it, and what follows would be keys.
    text = text.replace("\r\n", "\n")
    if found := NOT_TEXT.search(text):
        raise HerdrError("invalid_text", f"the text holds the control character {found[0]!r}: remove it")
    return text


def _bad_reply(reason: str) -> HerdrError:
    return HerdrError("bad_reply", f"Herdr's reply {reason}")
