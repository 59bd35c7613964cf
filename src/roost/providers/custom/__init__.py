"""Any other terminal program, described by a user's TOML file (see `definition`).

It is driven as a shell is. Its screen rules are the weakest source of state: whatever the program reports
itself wins, and when no rule matches the state is unknown.
"""

import asyncio
import os
import uuid
from typing import Any

from roost.model.provider import ProviderInfo
from roost.model.session import Capability
from roost.providers.base import HostedDriver, Launch, Provider
from roost.providers.custom.definition import Definition, words
from roost.providers.driving import outgoing
from roost.providers.reporter import Reporter
from roost.providers.shell.typist import Typist
from roost.terminal.runtime import Runtime
from roost.terminal.spec import Spec

_INTERRUPTS = {"escape": outgoing.ESCAPE, "ctrl-c": b"\x03"}
_LOOK_SECONDS = 0.03  # keeps the rules off the path of a keystroke's echo


def describe(name: str, definition: Definition, capabilities: list[Capability]) -> ProviderInfo:
    return ProviderInfo(
        name=name,
        title=definition.title or name,
        description=definition.description,
        install_hint=definition.install,
        command=os.path.expanduser(words(definition.command)[0]),
        capabilities=capabilities,
        support="unverified",
    )


class RuleDriver(Typist):
    def __init__(
        self, report: Reporter, runtime: Runtime, memory: dict[str, Any], definition: Definition
    ) -> None:
        super().__init__(report, runtime, memory)
        self._definition = definition
        self._timer: asyncio.TimerHandle | None = None
        self._interrupted = False
        report.limit(None)  # the file may have changed, or have been missing, since the last daemon

    def on_screen(self) -> None:
        super().on_screen()
        if self._timer is None and self._definition.rules and self.runtime.caught_up:
            self._timer = asyncio.get_running_loop().call_later(_LOOK_SECONDS, self.look)

    def on_caught_up(self) -> None:
        super().on_caught_up()
        self.look()

    def look(self) -> None:
        self._cancel_look()
        screen, session = self.runtime.screen, self.report.session
        title, lines = screen.title, [line for line in screen.lines() if line.strip()]
        rule = next((rule for rule in self._definition.rules if rule.matches(title, lines)), None)
        if (
            rule
            and rule.state == "idle"
            and session.turn_started_at
            and session.state_source in ("screen", "")
        ):
            self.report.turn_ended("interrupted" if self._interrupted else "completed")
        if rule and rule.state == "idle":
            self._interrupted = False
        self.report.state(rule.state if rule else None, "screen", rule.label if rule else None)

    async def interrupt(self) -> None:
        self.look()
        if self._definition.interrupt and self.report.session.state != "idle":  # there Ctrl+C may quit
            self._interrupted = True
            self.runtime.write(_INTERRUPTS[self._definition.interrupt])

    def close(self) -> None:
        self._cancel_look()
        super().close()

    def _cancel_look(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


class Custom(Provider):
    def __init__(self, name: str, definition: Definition) -> None:
        self._definition = definition
        capabilities: list[Capability] = ["send", "terminal", "screen", "stop"]
        capabilities += ["interrupt"] if definition.interrupt else []
        capabilities += ["resume"] if definition.resume is not None else []
        self.info = describe(name, definition, capabilities)

    def plan(self, launch: Launch) -> Spec:
        definition = self._definition
        native_id = launch.memory["native_id"] = launch.resume or str(uuid.uuid4())
        own = words((definition.resume or []) if launch.resume else definition.start)
        own = [word.replace("{id}", native_id) for word in own]
        argv = [launch.program, *words(definition.command)[1:], *own, *launch.args]
        return Spec(argv, launch.cwd, launch.env | definition.env)

    def driver(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> HostedDriver:
        if "native_id" in memory:
            report.identity(memory["native_id"])
        return RuleDriver(report, runtime, memory, self._definition)
