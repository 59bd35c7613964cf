"""Any program in a hosted terminal. Its state is known only if it reports one.

While it says that it is idle, the `typist` gives it queued messages, but never over a person's `draft`.
"""

import os
from contextlib import suppress
from typing import Any

import psutil

from roost.model.provider import ProviderInfo
from roost.providers.base import HOSTED, HostedDriver, Launch, Provider
from roost.providers.reporter import Reporter
from roost.providers.shell.typist import Typist
from roost.terminal.runtime import Runtime
from roost.terminal.spec import Spec


class ShellDriver(Typist):
    """Drives a shell, and trusts a reported state only while its program is there.

    An agent that crashes or is suspended leaves its last report behind, and the shell at its prompt. A
    message typed then would run as a command.
    """

    def on_state(self) -> None:
        super().on_state()
        known = self.report.session.state != "unknown"
        self.memory.jobs = _jobs_of(self.runtime.pid) if known else []

    def read(self) -> bool:
        if not all(map(_is_running, self.memory.jobs)):
            self.memory.jobs = []
            self.report.state(None, "herdr")
            self.report.state(None, "osc7501")
        return False


def _jobs_of(shell: int) -> list[int]:
    """A shell's children that lead a process group of their own in its terminal."""
    jobs = []
    with suppress(psutil.Error):
        for child in psutil.Process(shell).children():
            with suppress(OSError):
                if os.getpgid(child.pid) == child.pid and os.getsid(child.pid) == shell:
                    jobs.append(child.pid)
    return list(filter(_is_running, jobs))


def _is_running(pid: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(pid).status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    return False


class Shell(Provider):
    info = ProviderInfo(
        name="shell",
        title="Shell",
        description="Your shell, or any program",
        capabilities=["send", *HOSTED, "resume"],
        support="verified",
        takes_command=True,
        notes=[
            "The state is unknown, and messages wait, unless the program reports through OSC 7501 or Herdr.",
            "The chat shows the messages that were sent. Replies are in the terminal.",
            "Resume runs the command again.",
        ],
    )

    def plan(self, launch: Launch) -> Spec:
        return Spec(launch.args or [launch.env.get("SHELL", "/bin/sh")], launch.cwd, launch.env)

    def driver(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> HostedDriver:
        report.state(None, "screen")  # it may never report, so it is unknown and not starting
        return ShellDriver(report, runtime, memory)


PROVIDERS = [Shell()]
