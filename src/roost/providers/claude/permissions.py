"""Keeps approval cards in step with Claude Code's dialogs.

The hook and the dialog race, and either may come first. An answer in the terminal does not end the
hook, so a request is retired as soon as anything shows that Claude has moved on.
"""

import hashlib
import secrets
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.model.outbox import normalised
from roost.providers.claude import requests, screen, tools
from roost.providers.driving import menus
from roost.providers.driving.terminal import HostedTerminal
from roost.providers.reporter import Reporter

_DRAW_SECONDS = 5.0
_RECOGNISED_CHARS = 60


@dataclass
class Request:
    """A request for permission, as its hook told it."""

    connection: int | None
    """None once the hook was let go, so that the terminal shows the dialog."""
    event: dict[str, Any]
    call: str | None
    has_dialog: bool = False
    diff: str | None = None
    further: list[Choice] = field(default_factory=list)
    """The choices that only the terminal's dialog has."""


@dataclass
class Pending:
    requests: dict[str, Request] = field(default_factory=dict)
    calls: dict[str, str] = field(default_factory=dict)
    """Fingerprints of the calls that were announced; a request names no call, so it is matched by one."""


class Permissions:
    """Shows requests for permission as cards, and answers each by its hook or in its dialog."""

    def __init__(self, report: Reporter, terminal: HostedTerminal, pending: Pending) -> None:
        self._report, self._terminal, self._runtime = report, terminal, terminal.runtime
        self._requests, self._calls = pending.requests, pending.calls

    def on_call(self, event: dict[str, Any]) -> None:
        self._calls[event["tool_use_id"]] = _fingerprint(event)

    def on_request(self, connection: int, event: dict[str, Any]) -> None:
        calls, fingerprint = self._calls, _fingerprint(event)
        tool = fingerprint.partition(":")[0]
        alike = [call for call, other in calls.items() if other.partition(":")[0] == tool]
        call = next((call for call in alike if calls[call] == fingerprint), alike[-1] if alike else None)
        calls.pop(call or "", None)
        requests.approval_for("", event, call)  # a request that cannot be shown must fail here, once
        diff = tools.proposed_diff(event["tool_name"], event["tool_input"])
        self._requests[secrets.token_hex(6)] = Request(connection, event, call, diff=diff)

    def on_hang_up(self, connection: int) -> None:
        self._retire(lambda request: request.connection == connection)

    def on_call_moved_on(self, call: str) -> None:
        self._calls.pop(call, None)
        self._retire(lambda request: request.call == call)

    def on_turn_end(self) -> None:
        self._calls.clear()
        self._retire(lambda request: True)

    def on_dialog_closed(self) -> None:
        self._retire(lambda request: request.has_dialog)

    def waiting_calls(self) -> list[str]:
        return [request.call for request in self._requests.values() if request.call]

    def review(self, asking: Collection[str]) -> None:
        """Show a card for each request that Claude is known to wait on. `asking` agents show a dialog."""
        for key, request in self._requests.items():
            agent = request.event.get("agent_id")
            request.has_dialog |= bool(asking) if agent is None else agent in asking
            # A background subagent gets no dialog while its hook waits; a person at the terminal needs one.
            is_unseen = agent and not request.has_dialog and self._runtime.is_watched
            if is_unseen and request.connection is not None:
                self._runtime.hang_up(request.connection)
                request.connection = None
                self._report.close_approval(key)
            if request.has_dialog and not request.further and (menu := self._menu_of(key)):
                has_hook = request.connection is not None
                request.further = requests.further_choices(request.event, menu.labels, has_hook)
                if request.further:  # the card may have opened before the dialog was drawn
                    self._report.close_approval(key)
            if request.has_dialog or agent:
                self._report.open_approval(self._approval(key, request))

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        request = self._requests.get(approval.id)
        if request is None:
            raise Conflict("Claude Code is no longer waiting for this answer.")
        if request.connection is None or (choice and choice.id.startswith(requests.ROW)):
            await self._answer_by_key(approval.id, choice)
        else:
            self._runtime.reply(request.connection, requests.reply(request.event, approval, choice, answer))
        self._retire(lambda other: other is request)

    def _menu_of(self, key: str) -> menus.Menu | None:
        """The menu on the screen, if it is this request's dialog."""
        lines, request = self._terminal.screen.lines(), self._requests.get(key)
        menu = None if screen.BOX.rows(lines) else menus.menu_in(lines)
        if not (request and menu and menu.hint and menu.labels[0].startswith("Yes")):
            return None
        approval = self._approval(key, request)
        if approval.kind == "plan":
            return menu if screen.says(lines, "Would you like to proceed?") else None
        dialog = "\n".join(lines).rpartition("───\n")[2].replace("│", "")
        others = [self._approval(*each) for each in self._requests.items() if each[0] != key]
        return menu if is_dialog_of(approval, dialog, others) else None

    async def _answer_by_key(self, key: str, choice: Choice | None) -> None:
        terminal = self._terminal

        def menu() -> menus.Menu | None:
            return self._menu_of(key)

        async with terminal.exclusive():
            await terminal.shows(menu, _DRAW_SECONDS)
            label = choice and (choice.label if choice.id.startswith(requests.ROW) else "Yes")
            rows = list(map(requests.row_label, shown.labels)) if (shown := menu()) else []
            if not (choice and shown and label in rows):
                raise Conflict("The terminal does not show this request now. Answer it there.")
            if choice.effect == "deny":
                await menus.dismiss(terminal, menu)
            else:
                await menus.choose(terminal, menu, shown, rows.index(label))

    def _approval(self, key: str, request: Request) -> Approval:
        approval = requests.approval_for(key, request.event, request.call)
        if request.connection is None:
            approval.takes_reason = False
            approval.choices = [choice for choice in approval.choices if choice.effect != "allow_always"]
        approval.diff = request.diff or approval.diff
        approval.choices = [*approval.choices[:-1], *request.further, approval.choices[-1]]
        return approval

    def _retire(self, which: Callable[[Request], bool]) -> None:
        for key in [key for key, request in self._requests.items() if which(request)]:
            if (connection := self._requests.pop(key).connection) is not None:
                self._runtime.hang_up(connection)
            self._report.close_approval(key)
            self._report.changed()


def is_dialog_of(approval: Approval, dialog: str, others: Sequence[Approval]) -> bool:
    """Whether the dialog on the screen is this approval's.

    Parallel subagents' commands often begin alike, so more of this one must show than of any other.
    """
    dialog = normalised(dialog)

    def shown_chars(subject: str) -> int:
        lengths = range(1, min(len(subject), len(dialog)) + 1)
        return bisect_left(lengths, True, key=lambda length: subject[:length] not in dialog)

    subject = _subject(approval)
    shown = shown_chars(subject)
    rivals = (shown_chars(other) for other in map(_subject, others) if other[:_RECOGNISED_CHARS] in dialog)
    return shown >= min(len(subject), _RECOGNISED_CHARS) and all(shown > rival for rival in rivals)


def _subject(approval: Approval) -> str:
    return normalised(approval.text.rpartition("/")[2] if approval.diff else approval.text)


def _fingerprint(event: dict[str, Any]) -> str:
    arguments = hashlib.sha256(wire.encode(event["tool_input"], order="sorted")).hexdigest()[:16]
    return f"{event.get('agent_id', '')}/{event['tool_name']}:{arguments}"
