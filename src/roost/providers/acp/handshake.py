"""Opening an ACP session: a new one, or the one to resume, after a sign-in if the agent asks for one."""

from dataclasses import dataclass, field
from typing import Any, Literal

from acp import PROTOCOL_VERSION, schema

from roost import __version__
from roost.model.approval import Choice
from roost.model.session import Failure
from roost.providers.acp.dialects import dialect_of
from roost.providers.acp.rpc import Peer, error_text, failure, parsed
from roost.providers.acp.settings import Options
from roost.providers.acp.signing_in import Methods, SignIn
from roost.providers.driving.judge import Evidence
from roost.providers.fields import object_in
from roost.providers.reporter import Reporter

_REPLAY_SECONDS = 0.5  # some agents go on replaying a loaded conversation after they have answered


@dataclass
class Opening:
    """How far the opening of a session has come, and what the agent has said that it can do."""

    resume: str | None = None
    stage: Literal["launched", "opening", "replaying", "open"] = "launched"
    agent: str = ""
    resumable: bool = False
    takes_images: bool = False
    lost: str | None = None
    """Why the conversation to resume could not be loaded."""
    method: str = "session/new"
    """The one that opens the conversation."""
    methods: Methods = field(default_factory=Methods)
    problem: str | None = None
    """Why no conversation could be opened."""


@dataclass
class Handshake:
    """Takes an agent from `initialize` to an open session."""

    _report: Reporter
    _peer: Peer
    _opening: Opening
    _options: Options
    _sign_in: SignIn
    _replayed: int = 0

    def go_on(self) -> None:
        """Send `initialize`, unless a daemon has done so already."""
        if self._opening.stage == "launched":
            self._opening.stage = "opening"
            client = schema.Implementation(name="roost", title="Roost", version=__version__)
            hello = schema.InitializeRequest(protocol_version=PROTOCOL_VERSION, client_info=client)
            self._peer.request("initialize", hello)

    def evidence(self) -> list[Evidence]:
        """The state until the session is open. Each replayed update changes it, which restarts the wait."""
        if problem := self._opening.problem:
            return [Evidence("blocked", "api", problem, problem=problem)]
        if self._opening.stage == "replaying":
            return [Evidence("idle", "api", f"{self._replayed} updates replayed", after=_REPLAY_SECONDS)]
        return []

    def passes_update(self) -> bool:
        """Whether the update that has just come is news, and no part of a replay."""
        self._replayed += 1
        return self._opening.stage == "open"

    def on_response(self, method: str, response: dict[str, Any]) -> None:
        result, opening = object_in(response.get("result")), self._opening
        if method == "authenticate":
            self._on_signed_in(response)
        elif opening.stage not in ("launched", "opening"):  # a crash may have repeated a request
            return
        elif "error" in response and method != "initialize" and failure(response["error"]).kind == "login":
            self.ask_to_sign_in(error_text(response["error"]))
        elif "error" in response and method in ("session/load", "session/resume"):
            self._start_afresh(error_text(response["error"]))
        elif "error" in response:
            self._cannot_open(failure(response["error"]))
        elif method == "initialize":
            opening.methods.read(result.get("authMethods"))
            self._open(parsed(schema.InitializeResponse, result))
        else:
            if method == "session/new":
                self._report.identity(parsed(schema.NewSessionResponse, result).session_id)
            opening.stage = "open" if method == "session/new" else "replaying"
            self._sign_in.close()
            self._options.read(self._report, result)

    def ask_to_sign_in(self, reason: str) -> None:
        self._sign_in.ask(reason, dialect_of(self._opening.agent), is_open=self._opening.stage == "open")

    def answer(self, choice: Choice) -> None:
        """Act on the choice of the card for signing in."""
        if not self._sign_in.choose(choice, is_open=self._opening.stage == "open"):
            self._request()

    def _on_signed_in(self, response: dict[str, Any]) -> None:
        if not self._sign_in.is_shown:  # the person has got further in another way
            return
        if "error" in response:
            self.ask_to_sign_in(error_text(response["error"]))
        else:
            self._sign_in.close()
            self._request()

    def _open(self, agent: schema.InitializeResponse) -> None:
        opening = self._opening
        can = agent.agent_capabilities or schema.AgentCapabilities()
        resumes = bool(can.session_capabilities and can.session_capabilities.resume)
        opening.stage, opening.resumable = "opening", resumes or bool(can.load_session)
        opening.agent = agent.agent_info.name if agent.agent_info else ""
        opening.takes_images = bool(can.prompt_capabilities and can.prompt_capabilities.image)
        if agent.protocol_version != PROTOCOL_VERSION:
            versions = f"ACP version {agent.protocol_version}, and Roost version {PROTOCOL_VERSION}"
            self._cannot_open(Failure(f"The agent speaks {versions}"))
        elif opening.resume and opening.resumable:
            opening.method = "session/resume" if resumes else "session/load"
            self._request()
        else:
            self._start_afresh(opening.resume and "it cannot load conversations")

    def _start_afresh(self, cause: str | None) -> None:
        """Open a new conversation. With a `cause` the old one is lost, so the queue waits for a person."""
        self._opening.method, self._opening.lost = "session/new", cause
        self._request()

    def _request(self) -> None:
        opening, cwd = self._opening, self._report.session.cwd
        if opening.stage != "opening":
            return
        if opening.resume and opening.method != "session/new":
            load = schema.LoadSessionRequest(session_id=opening.resume, cwd=cwd, mcp_servers=[])
            self._peer.request(opening.method, load)
        else:
            self._peer.request("session/new", schema.NewSessionRequest(cwd=cwd, mcp_servers=[]))

    def _cannot_open(self, failure: Failure) -> None:
        self._sign_in.close()
        self._opening.problem = f"The agent did not open a session: {failure.text.rstrip('.')}."
        self._report.turn_ended(Failure(self._opening.problem, failure.kind))
