"""A thread's model and mode: what the server tells of them, and the calls that change them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from roost.model.session import Setting
from roost.providers.codex import modes
from roost.providers.codex.rpc import Refused, Rpc
from roost.providers.fields import object_in, text_in, text_or_none
from roost.providers.reporter import Reporter


@dataclass
class Chosen:
    first: dict[str, Any] | None = None
    """The permissions that Codex was started with."""
    mode: str = ""
    """The last one set from Roost. It tells `default` from the level that has the same permissions."""


class Settings:
    """Reports and changes one thread's model and mode."""

    def __init__(self, rpc: Rpc, report: Reporter, chosen: Chosen) -> None:
        self._rpc, self._report, self._chosen = rpc, report, chosen
        self.level = modes.CUSTOM
        """The permissions that are set, in plan mode too."""
        self._effort: str | None = None
        self._models: list[Setting] = []
        self._levels: list[Setting] = []

    async def load(self) -> None:
        """Ask what may be chosen. An administrator can forbid a level."""
        with suppress(Refused):
            for it in (await self._rpc.call("model/list"))["data"]:
                if not it.get("hidden"):
                    self._models.append(Setting(it["model"], it.get("displayName") or it["model"]))
        with suppress(Refused):
            listed = await self._rpc.call("permissionProfile/list", cwd=self._report.session.cwd)
            self._levels = modes.levels_of([it["id"] for it in listed["data"] if it.get("allowed", True)])

    def describe(self, told: dict[str, Any]) -> None:
        """Report the settings in a notification, or in the answer to joining a thread."""
        model = text_in(told.get("model")) or self._report.session.model
        self._effort = text_or_none(told.get("effort") or told.get("reasoningEffort"))
        if model and all(model != known.id for known in self._models):
            self._models.insert(0, Setting(model, model))
        permissions = modes.permissions_in(told)
        first = self._chosen.first = self._chosen.first or permissions
        self.level = modes.level_of(permissions)
        is_first = permissions == first or self.level == modes.level_of(first) != modes.CUSTOM
        mode = "default" if is_first and self.level.id != self._chosen.mode else self.level.id
        offered = [modes.default_for(modes.level_of(first)), modes.PLAN, *self._levels]
        offered += [self.level] if all(mode != each.id for each in offered) else []
        is_planning = object_in(told.get("collaborationMode")).get("mode") == "plan"
        self._report.describe(model=model, models=self._models)
        self._report.describe(mode="plan" if is_planning else mode, modes=offered)

    async def set_model(self, thread: str, model: str) -> None:
        await self._rpc.call("thread/settings/update", threadId=thread, model=model)
        self._report.describe(model=model)

    def level_to_pick(self, mode: str) -> Setting | None:
        """The entry of the TUI's menu that this mode needs, unless that is set already."""
        wanted = modes.level_of(self._chosen.first).id if self._chosen.first and mode == "default" else mode
        return next((level for level in self._levels if level.id == wanted != self.level.id), None)

    async def set_mode(self, thread: str, mode: str) -> None:
        """Set all of a mode but its level of permissions, which the TUI sets."""
        kept = {"model": self._report.session.model, "reasoning_effort": self._effort}
        way = {"mode": "plan" if mode == "plan" else "default", "settings": kept}
        self._chosen.mode = mode
        permissions = self._chosen.first if self._chosen.first and mode == "default" else {}
        await self._rpc.call("thread/settings/update", threadId=thread, collaborationMode=way, **permissions)
        self._report.describe(mode=mode)
