"""Any program in a hosted terminal. Its state is known only if it reports one."""

from typing import Any

from roost.model.provider import ProviderInfo
from roost.providers.base import HostedDriver, Launch, Provider
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime
from roost.terminal.spec import Spec


class Shell(Provider):
    info = ProviderInfo(
        name="shell",
        title="Shell",
        description="Your shell, or any program",
        capabilities=["terminal", "screen", "stop", "resume"],
        support="verified",
        takes_command=True,
    )

    def plan(self, launch: Launch) -> Spec:
        return Spec(launch.args or [launch.env.get("SHELL", "/bin/sh")], launch.cwd, launch.env)

    def driver(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> HostedDriver:
        report.state(None, "screen")  # it may never report, so it is unknown and not starting
        return HostedDriver(report, runtime)


PROVIDERS = [Shell()]
