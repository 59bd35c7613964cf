"""Any other terminal program, described by a user's TOML file (see `definition`).

It is driven as a shell is. Its screen rules are the weakest source of state: whatever the program reports
itself wins, and when no rule matches the state is unknown.
"""

import os
import uuid
from collections.abc import Iterator
from typing import Any

from roost.model.errors import Conflict
from roost.model.provider import ProviderInfo
from roost.model.session import Capability
from roost.providers.base import HOSTED, HostedDriver, Launch, Provider
from roost.providers.custom.definition import Definition, words
from roost.providers.driving import controls
from roost.providers.driving.judge import Evidence
from roost.providers.reporter import Reporter
from roost.providers.shell.typist import Typist
from roost.terminal.runtime import Runtime
from roost.terminal.spec import Spec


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
    """Drives a program whose state the rules of a provider file read from its screen and title."""

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any], file: Definition) -> None:
        super().__init__(report, runtime, memory)
        self._definition, self._interrupted = file, False

    def evidence(self) -> Iterator[Evidence]:
        title, lines = self.runtime.screen.title, [line for line in self.lines if line.strip()]
        rule = next((rule for rule in self._definition.rules if rule.matches(title, lines)), None)
        yield Evidence(rule.state, "screen", rule.label) if rule else Evidence(None, "screen")

    def on_verdict(self, verdict: Evidence) -> None:
        if verdict.state == "idle":
            if self.report.session.turn_started_at and self.report.session.state_source in ("screen", ""):
                self.report.turn_ended("interrupted" if self._interrupted else "completed")
            self._interrupted = False

    async def interrupt(self) -> None:
        """Press the file's key once, and never at rest, where Ctrl+C may quit."""
        keys, state = (self._definition.interrupt or "").replace("-", "+"), self.look()
        effect = self.runtime.screen.text if state == "unknown" else self.look
        self._interrupted = state != "idle"
        if self._interrupted and not await controls.press(self.terminal, keys, effect):
            self._interrupted = False
            raise Conflict(f"The program did not react to {keys}. Interrupt it in its terminal.")


class Custom(Provider):
    """The provider that a file describes."""

    gives_way = True

    def __init__(self, name: str, definition: Definition) -> None:
        self._definition = definition
        capabilities: list[Capability] = ["send", *HOSTED]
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
