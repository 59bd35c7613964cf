"""Opening an ACP session: a new one, or the one to resume."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from acp import PROTOCOL_VERSION, schema

from roost import __version__
from roost.model.session import Capability, Failure
from roost.providers.acp.rpc import Peer, error_text, failure
from roost.providers.acp.settings import Options
from roost.providers.base import CHAT
from roost.providers.reporter import Reporter

_REPLAY_SECONDS = 0.5  # some agents go on replaying a loaded conversation after they have answered


@dataclass
class Opening:
    resume: str | None = None
    stage: Literal["launched", "opening", "replaying", "open"] = "launched"
    resumable: bool = False
    lost: str | None = None
    """Why the conversation to resume could not be loaded."""


class Handshake:
    def __init__(
        self,
        report: Reporter,
        peer: Peer,
        opening: Opening,
        options: Options,
        fail: Callable[[Failure], None],
    ) -> None:
        self._report = report
        self._peer = peer
        self._opening = opening
        self._options = options
        self._fail = fail
        self._replay: asyncio.TimerHandle | None = None

    def go_on(self) -> None:
        """After a launch, and after a restart of the daemon."""
        if self._opening.stage == "launched":
            self._opening.stage = "opening"
            client = schema.Implementation(name="roost", title="Roost", version=__version__)
            hello = schema.InitializeRequest(protocol_version=PROTOCOL_VERSION, client_info=client)
            self._peer.request("initialize", hello)
        elif self._opening.stage == "replaying":
            self._await_end_of_replay()

    def passes_update(self) -> bool:
        """Whether the update that has just come is news, and no part of a replay."""
        if self._opening.stage == "replaying":
            self._await_end_of_replay()
        return self._opening.stage == "open"

    def close(self) -> None:
        if self._replay:
            self._replay.cancel()

    def on_response(self, method: str, response: dict[str, Any]) -> None:
        if self._opening.stage not in ("launched", "opening"):  # a crash may have repeated a request
            return
        result, opening = response.get("result") or {}, self._opening
        if "error" in response and method in ("session/load", "session/resume"):
            self._start_afresh(error_text(response["error"]))
        elif "error" in response:
            self._cannot_open(failure(response["error"]))
        elif method == "initialize":
            self._open(schema.InitializeResponse.model_validate(result))
        else:
            if method == "session/new":
                self._report.identity(schema.NewSessionResponse.model_validate(result).session_id)
                self._ready()
            else:
                opening.stage = "replaying"
                self._await_end_of_replay()
            self._options.read(self._report, result)
            session = self._report.session
            offers: dict[Capability, object] = {
                "models": session.models,
                "modes": session.modes,
                "resume": opening.resumable,
            }
            self._report.limit(None, without=[name for name, offered in offers.items() if not offered])

    def _open(self, agent: schema.InitializeResponse) -> None:
        opening, cwd = self._opening, self._report.session.cwd
        can = agent.agent_capabilities or schema.AgentCapabilities()
        resumes = bool(can.session_capabilities and can.session_capabilities.resume)
        opening.stage, opening.resumable = "opening", resumes or bool(can.load_session)
        if agent.protocol_version != PROTOCOL_VERSION:
            versions = f"ACP version {agent.protocol_version}, and Roost version {PROTOCOL_VERSION}"
            self._cannot_open(Failure(f"The agent speaks {versions}"))
        elif not opening.resume:
            self._peer.request("session/new", schema.NewSessionRequest(cwd=cwd, mcp_servers=[]))
        elif opening.resumable:
            request = schema.LoadSessionRequest(session_id=opening.resume, cwd=cwd, mcp_servers=[])
            self._peer.request("session/resume" if resumes else "session/load", request)
        else:
            self._start_afresh("it cannot load conversations")

    def _start_afresh(self, cause: str) -> None:
        """Messages in the queue were written for the old conversation, so they wait for a person."""
        self._peer.request(
            "session/new", schema.NewSessionRequest(cwd=self._report.session.cwd, mcp_servers=[])
        )
        self._opening.lost = cause

    def _cannot_open(self, failure: Failure) -> None:
        cure = " Sign in with the agent's own command." if failure.kind == "login" else ""
        reason = f"The agent did not open a session: {failure.text.rstrip('.')}.{cure}"
        self._report.turn_ended(Failure(reason, failure.kind))
        self._report.limit(reason, without=CHAT)
        self._report.state("blocked", "api", reason)

    def _await_end_of_replay(self) -> None:
        self.close()
        self._replay = asyncio.get_running_loop().call_later(_REPLAY_SECONDS, self._ready)

    def _ready(self) -> None:
        self._opening.stage = "open"
        if cause := self._opening.lost:
            self._fail(Failure(f"This is a new conversation. The agent did not resume the old one: {cause}"))
        self._report.state("idle", "api")
