"""The providers that this installation has: built in, from plug-ins, and from the user's files."""

import logging
from collections import ChainMap
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, get_args

from roost.model import wire
from roost.model.errors import Invalid, NotFound
from roost.model.health import Check
from roost.model.provider import ProviderInfo
from roost.model.transitions import Source
from roost.providers.acp import Preset
from roost.providers.base import CHAT, EXTRAS, HostedDriver, Provider
from roost.providers.custom import Custom, definition
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime

log = logging.getLogger(__name__)

ENTRY_POINT_GROUP = "roost.providers"
_BUILT_IN = [
    *("claude", "codex", "pi", "opencode", "gemini", "qwen", "vibe"),
    *("demo", "bridge", "acp", "shell", "herdr", "ide"),
]


def built_in() -> list[Provider]:
    """The providers that come with Roost. Each package, like each plug-in, lists its own in `PROVIDERS`."""
    return [each for name in _BUILT_IN for each in import_module(f"roost.providers.{name}").PROVIDERS]


class Registry(ChainMap[str, Provider]):
    """The providers by name. A broken plug-in or file is left out and listed in `problems`."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._installed = {provider.info.name: provider for provider in built_in()}
        self._broken_plug_ins: list[Check] = []
        super().__init__({}, self._installed)  # the user's files go in the first, which is listed last
        self._broken_files: list[Check] = []
        for entry in entry_points(group=ENTRY_POINT_GROUP):
            self._plug_in(entry)
        self.refresh()

    @property
    def problems(self) -> list[Check]:
        return [*self._broken_plug_ins, *self._broken_files]

    def refresh(self) -> None:
        """Read the user's files again. They are few and short, so whatever is about to use them does."""
        from_files, broken = dict[str, Provider](), []
        for path in sorted(self._folder.glob("[!.]*.toml")) if self._folder else []:
            try:
                if path.stem in self._installed and not self._installed[path.stem].gives_way:
                    raise Invalid(f"{path}: Roost already has a provider of this name.")
                found = definition.read(path)
                from_files[path.stem] = (Preset if found.protocol == "acp" else Custom)(path.stem, found)
            except Invalid as error:
                broken.append(Check(path.stem, "problem", str(error), "Correct or remove the file."))
        self.maps[0], self._broken_files = from_files, broken

    def launchable(self, name: str) -> Provider:
        self.refresh()
        provider = self.get(name)
        if provider and provider.info.launchable:
            return provider
        if problem := next((problem for problem in self.problems if problem.subject == name), None):
            raise Invalid(f"{problem.text} {problem.cure}")
        known = ", ".join(name for name, other in self.items() if other.info.launchable)
        raise NotFound(f"There is no agent named {name!r}. Use one of: {known}.")

    def _plug_in(self, entry: EntryPoint) -> None:
        try:
            offered = {each.info.name: each for each in entry.load().PROVIDERS}
            for name, provider in offered.items():
                if not isinstance(provider, Provider):
                    raise TypeError("PROVIDERS must hold instances of Provider")
                if name in self._installed:
                    raise ValueError(f"there is already a provider named {name!r}")
                wire.convert(wire.to_builtins(provider.info), ProviderInfo)
            self._installed |= offered
        except (Exception, SystemExit) as error:
            log.exception("The provider plug-in %s did not load", entry.name)
            package = entry.dist.name if entry.dist else entry.module
            text = f"The plug-in {entry.value} did not load: {type(error).__name__}: {error}."
            cure = f"Upgrade or uninstall {package}, then run `roost shutdown` and `roost`."
            self._broken_plug_ins.append(Check(entry.name, "problem", text, cure))


class Missing(Provider):
    """Stands in for the provider of a running session, when its file or plug-in is gone or broken."""

    def driver(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> HostedDriver:
        for source in get_args(Source):
            report.state(None, source)
        for approval in report.session.approvals:
            report.close_approval(approval.id)
        reason = "Its provider did not load, so only the terminal works. See `roost doctor`"
        report.limit(reason, without=CHAT + EXTRAS)
        driver = HostedDriver(report, runtime)
        driver.memory = memory  # for the day when the provider is back
        return driver


def load(folder: Path | None = None) -> Registry:
    """The registry, with the provider files in `folder`."""
    return Registry(folder)
