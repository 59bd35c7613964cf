"""The card with which a person signs in to an agent that asks for it.

Roost picks no method by itself: one may open a browser, or replace the login that the agent has saved.
"""

from dataclasses import dataclass, field

from acp import schema

from roost.model.approval import Approval, Choice
from roost.providers.acp.dialects import Dialect
from roost.providers.acp.rpc import Peer
from roost.providers.fields import objects_in, text_in
from roost.providers.reporter import Reporter

_METHOD = "method:"
_AGAIN = Choice("again", "Try again", "allow")
_CLOSE = Choice("close", "Close", "deny")


@dataclass
class Methods:
    """The ways to sign in that an agent offers."""

    choices: list[Choice] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    cards: int = 0
    """How many have been shown."""

    def read(self, listed: object) -> None:
        """Take the agent's list from its JSON. The SDK takes a method with no `type` for a `terminal` one."""
        self.choices, self.hints = [], []
        for method in objects_in(listed):
            name, hint = text_in(method.get("name")), text_in(method.get("description"))
            if method.get("type") in (None, "agent"):  # a client must send no other
                self.choices.append(Choice(_METHOD + text_in(method.get("id")), name, "allow"))
            self.hints += [f"{name}: {hint}"] if hint else []


@dataclass
class SignIn:
    """Shows the card for signing in, and starts the way that is chosen on it."""

    _report: Reporter
    _peer: Peer
    _methods: Methods
    _run: str

    @property
    def card(self) -> str:
        return f"{self._run}-sign-in-{self._methods.cards}"

    @property
    def is_shown(self) -> bool:
        return any(approval.id == self.card for approval in self._report.session.approvals)

    def ask(self, reason: str, dialect: Dialect, *, is_open: bool) -> None:
        """Open the card, with the agent's own `reason`."""
        advice = "Choose a way to sign in, or use the agent's own command on its machine and try again."
        if command := dialect.sign_in:
            advice = f"Choose a way to sign in, or run `{command}` on the agent's machine and try again."
        self._show(dialect.key_advice or advice, "\n".join([reason, *self._methods.hints]), is_open)

    def choose(self, choice: Choice, *, is_open: bool) -> bool:
        """Act on a choice, and say whether a sign-in has begun.

        The card then stays, since a browser may never come back.
        """
        self.close()
        if not choice.id.startswith(_METHOD):
            return False
        request = schema.AuthenticateRequest(method_id=choice.id.removeprefix(_METHOD))
        self._peer.request("authenticate", request, self.card)
        advice = "Signing in. If no browser opens on the agent's machine, `roost screen` may show a link."
        self._show(advice, choice.label, is_open)
        return True

    def close(self) -> None:
        self._report.close_approval(self.card)

    def _show(self, advice: str, text: str, is_open: bool) -> None:
        self.close()
        self._methods.cards += 1
        choices = [*self._methods.choices, _CLOSE if is_open else _AGAIN]
        self._report.open_approval(Approval(self.card, "dialog", "Sign in", choices, text, advice))
