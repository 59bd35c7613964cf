"""MCP servers' forms as cards.

A waiting Elicitation hook would keep the form off the terminal. So that hook only tells of it, and a card is
answered by closing the terminal's form and giving the ElicitationResult hook the answer to send instead.
"""

import secrets
from dataclasses import dataclass, field
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.providers.claude import screen
from roost.providers.driving import forms, menus
from roost.providers.driving.controls import KEY_SECONDS
from roost.providers.driving.terminal import HostedTerminal
from roost.providers.fields import object_in, text_in
from roost.providers.reporter import Reporter

_RECOGNISED_CHARS = 40


@dataclass
class Form:
    """What an MCP server asks of the user."""

    server: str
    message: str
    schema: dict[str, Any]
    address: str = ""
    """Where the server asks the user to go, instead of filling in a form."""


@dataclass
class Elicitations:
    """Keeps a card for each form that waits, and passes on its answer."""

    _report: Reporter
    _terminal: HostedTerminal
    _forms: dict[str, Form]
    """A part of the driver's memory: those that wait, oldest first, by their card's id."""
    _replies: dict[str, dict[str, Any]] = field(default_factory=dict)
    """A card's answer, while its form is being closed. Not saved: after a crash, Escape is a person's."""

    def on_request(self, event: dict[str, Any]) -> None:
        server, message, address = (text_in(event.get(key)) for key in ("mcp_server_name", "message", "url"))
        form = Form(server, message, object_in(event.get("requested_schema")), address)
        _card("", form)  # one that cannot be shown must fail here, once
        self._forms[secrets.token_hex(6)] = form

    def on_result(self, connection: int, event: dict[str, Any]) -> None:
        own = [key for key, form in self._forms.items() if form.server == event.get("mcp_server_name")]
        key = next((key for key in own if key in self._replies), own[0] if own else "")
        self._forms.pop(key, None)
        runtime = self._terminal.runtime
        self._report.close_approval(key)
        if key in self._replies and event.get("action") == "cancel":
            output = self._replies.pop(key) | {"hookEventName": "ElicitationResult"}
            runtime.reply(connection, wire.encode({"hookSpecificOutput": output}))
        runtime.hang_up(connection)

    def on_turn_end(self) -> None:
        while self._forms:
            self._report.close_approval(self._forms.popitem()[0])

    def review(self, lines: list[str]) -> None:
        shown = self._shown(lines)
        for key, form in self._forms.items():
            if key == shown:
                self._report.open_approval(_card(key, form))
            elif shown or screen.BOX.rows(lines):
                self._report.close_approval(key)

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        terminal, key = self._terminal, approval.id

        def is_shown() -> bool:
            return self._shown(terminal.screen.lines()) == key

        async with terminal.exclusive():
            if not is_shown():
                raise Conflict("The terminal does not show this request now. Answer it there.")
            form, action = self._forms[key], choice.id if choice else "accept"
            content = {"content": forms.content(form.schema, answer.answers)} if action == "accept" else {}
            self._replies[key] = {"action": action, **content}
            try:
                await menus.dismiss(terminal, is_shown)
                if not await terminal.shows(lambda: key not in self._replies, KEY_SECONDS):
                    raise Conflict("The agent did not take the answer. Answer it in the terminal.")
            finally:
                self._replies.pop(key, None)  # a person's own Escape means what it says

    def _shown(self, lines: list[str]) -> str | None:
        def is_it(form: Form) -> bool:
            words = (f"MCP server “{form.server}”", form.message[:_RECOGNISED_CHARS])
            return not screen.BOX.rows(lines) and all(screen.says(lines, each) for each in words)

        return next((key for key, form in self._forms.items() if is_it(form)), None)


def _card(key: str, form: Form) -> Approval:
    return forms.card(key, form.server, f"{form.message}\n\n{form.address}".strip(), form.schema)
