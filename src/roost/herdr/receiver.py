"""The server's side of Herdr's reports, for one pane. No I/O: lines and the time come in as arguments.

It differs from Herdr on purpose in that no source is special: state and identity count from all.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from roost.herdr import metadata, protocol
from roost.herdr.fields import Fields, invalid
from roost.herdr.protocol import HerdrError, State

# Ours, so that the stored state is bounded. Herdr bounds only the line.
MAX_SOURCES = 64
MAX_NAME_CHARS = 256

SESSION_STARTS = ("startup", "resume", "clear", "compact", "branch", "new", "fork", "select")


@dataclass(frozen=True)
class PaneState:
    """All that has been reported of a pane, as plain data that survives a round trip through JSON."""

    state: State | None = None  # None before the first state report and after a release
    message: str | None = None
    source: str | None = None
    agent: str | None = None
    session_id: str | None = None
    session_path: str | None = None
    session_start: str | None = None
    session_source: str | None = None
    # Agents send a session report and a state report over concurrent connections, and either may
    # arrive first. With a mark for each kind of fact, neither makes the other stale.
    state_seqs: dict[str, int] = field(default_factory=dict)
    session_seqs: dict[str, int] = field(default_factory=dict)
    stored_metadata: metadata.Stored = field(default_factory=metadata.empty)

    def shown(self, now: float) -> metadata.Metadata:
        """The metadata that applies to the pane's holder and has not expired."""
        return metadata.shown(self.stored_metadata, self.source, self.agent, now)


class Receiver:
    """Answers requests about one pane. `pane` is replaced, never changed, so old values can be compared."""

    def __init__(self, pane_id: str, pane: PaneState | None = None) -> None:
        self.pane_id = pane_id
        self.pane = pane or PaneState()

    def handle(self, line: bytes, now: float) -> bytes | None:
        """Take a connection's first line, with its newline, and return the reply. `now` is in seconds.

        None means close without a reply: the line is blank, unfinished, over 1 MiB or not UTF-8.
        """
        if not line.endswith(b"\n") or len(line) > protocol.MAX_LINE_BYTES + 1:
            return None
        try:
            if not line.decode().strip():
                return None
        except UnicodeDecodeError:
            return None
        request_id = ""
        try:
            request = Fields(protocol.decode(line))
            request_id = request.text("id")
            result = self._call(request.text("method"), request.nested("params"), now)
        except HerdrError as error:
            request_id = "" if error.code == "invalid_request" else request_id
            return protocol.encode(
                {"id": request_id, "error": {"code": error.code, "message": error.message}}
            )
        return protocol.encode({"id": request_id, "result": result})

    def _call(self, method: str, params: Fields, now: float) -> dict[str, Any]:
        match method:
            case "ping":
                return {"type": "pong", "version": protocol.VERSION, "protocol": protocol.PROTOCOL}
            case "pane.report_agent":
                self.pane = self._report_state(params)
            case "pane.report_agent_session":
                self.pane = self._report_session(params)
            case "pane.release_agent":
                self.pane = self._release(params)
            case "pane.report_metadata":
                report, agent = metadata.Report(params), params.optional_text("agent")
                self._check_pane(params)
                stored = report.apply(
                    self.pane.stored_metadata, None if agent is None else _label(agent), now
                )
                self.pane = replace(self.pane, stored_metadata=stored)
            case _:
                raise invalid(f"unknown variant `{method[:MAX_NAME_CHARS]}`")
        return {"type": "ok"}

    def _report_state(self, params: Fields) -> PaneState:
        state, message, identity = params.text("state"), params.optional_text("message"), _identity(params)
        if state not in protocol.STATES:
            raise invalid(f"`state` must be one of {', '.join(protocol.STATES)}")
        source, agent, seq = self._sender(params)
        if (seqs := _advance(self.pane.state_seqs, source, seq)) is None:
            return self.pane
        message = message[: protocol.MAX_MESSAGE_CHARS] if message else None
        pane = replace(self.pane, state=state, message=message, source=source, agent=agent, state_seqs=seqs)
        return _identify(pane, source, seq, *identity)

    def _report_session(self, params: Fields) -> PaneState:
        identity, start = _identity(params), (params.optional_text("session_start_source") or "").strip()
        source, agent, seq = self._sender(params)
        pane = _identify(self.pane, source, seq, *identity)
        if pane is self.pane:
            return pane
        if start in SESSION_STARTS:
            pane = replace(pane, session_start=start)
        return pane if pane.state else replace(pane, source=source, agent=agent)

    def _release(self, params: Fields) -> PaneState:
        source, agent, seq = self._sender(params)
        pane = self.pane
        if (source, agent) != (pane.source, pane.agent):
            return pane
        if (seqs := _advance(pane.state_seqs, source, seq)) is None:
            return pane
        pane = replace(pane, state=None, message=None, source=None, agent=None, state_seqs=seqs)
        if (seqs := _advance(pane.session_seqs, source, seq)) is None:
            return pane  # a successor has already named its session
        if pane.session_source == source:
            pane = replace(pane, session_id=None, session_path=None, session_start=None, session_source=None)
        return replace(pane, session_seqs=seqs)

    def _sender(self, params: Fields) -> tuple[str, str, int | None]:
        source, agent, seq = params.text("source"), params.text("agent"), params.number("seq")
        self._check_pane(params)
        if len(source) > MAX_NAME_CHARS:
            raise invalid(f"`source` is longer than {MAX_NAME_CHARS} characters")
        return source, _label(agent), seq

    def _check_pane(self, params: Fields) -> None:
        if (pane_id := params.text("pane_id")) != self.pane_id:
            raise HerdrError("pane_not_found", f"pane {pane_id[:MAX_NAME_CHARS]} not found")


def _label(agent: str) -> str:
    if not (label := protocol.display_text(agent, MAX_NAME_CHARS)):
        raise HerdrError("invalid_agent", "agent label must not be empty")
    return label


def _identity(params: Fields) -> tuple[str | None, str | None]:
    return (
        protocol.session_id(params.optional_text("agent_session_id")),
        protocol.session_path(params.optional_text("agent_session_path")),
    )


def _advance(seqs: dict[str, int], source: str, seq: int | None) -> dict[str, int] | None:
    """The marks after this report, or None if it is stale. Once a source uses `seq`, it always must."""
    if seq is None:
        return None if source in seqs else seqs
    if seq <= seqs.get(source, -1):
        return None
    if source not in seqs and len(seqs) >= MAX_SOURCES:
        raise invalid(f"a pane tracks at most {MAX_SOURCES} sources")
    return seqs | {source: seq}


def _identify(pane: PaneState, source: str, seq: int | None, id: str | None, path: str | None) -> PaneState:
    if not (id or path) or (seqs := _advance(pane.session_seqs, source, seq)) is None:
        return pane
    pairs = ((id, pane.session_id), (path, pane.session_path))
    if source == pane.session_source and not any(new and old and new != old for new, old in pairs):
        # The same conversation: a report that gives half of the identity leaves the other half.
        id, path, start = id or pane.session_id, path or pane.session_path, pane.session_start
    else:
        start = None
    return replace(
        pane, session_id=id, session_path=path, session_start=start, session_source=source, session_seqs=seqs
    )
