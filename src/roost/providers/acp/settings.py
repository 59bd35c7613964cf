"""An agent's models and modes. Newer agents list them as configuration options, older ones on their own."""

from dataclasses import dataclass
from typing import Any

from acp import schema

from roost.model.session import Setting
from roost.providers.acp.rpc import parsed
from roost.providers.fields import object_in, objects_in, text_in, text_or_none
from roost.providers.reporter import Reporter


@dataclass
class Options:
    """The ids of the configuration options, where the agent has them."""

    model: str | None = None
    mode: str | None = None

    def read(self, report: Reporter, result: dict[str, Any]) -> None:
        offered = parsed(schema.LoadSessionResponse, result)
        if modes := offered.modes:
            listed = [Setting(mode.id, mode.name) for mode in modes.available_modes]
            report.describe(mode=modes.current_mode_id, modes=listed)
        if models := object_in(result.get("models")):  # the SDK no longer knows this form
            known = [m for m in objects_in(models.get("availableModels")) if text_in(m.get("modelId"))]
            listed = [Setting(m["modelId"], text_in(m.get("name")) or m["modelId"]) for m in known]
            report.describe(model=text_or_none(models.get("currentModelId")), models=listed)
        for option in offered.config_options or []:
            if not isinstance(option, schema.SessionConfigOptionSelect):
                continue
            if option.category == "model":
                self.model = option.id
                report.describe(model=option.current_value, models=_values(option))
            elif option.category == "mode":
                self.mode = option.id
                report.describe(mode=option.current_value, modes=_values(option))

    def request(self, session: str, setting: str, value: str) -> tuple[str, dict[str, Any]]:
        """The method and parameters that set the `model` or the `mode`."""
        if option := getattr(self, setting):
            return "session/set_config_option", {"sessionId": session, "configId": option, "value": value}
        return f"session/set_{setting}", {"sessionId": session, f"{setting}Id": value}


def _values(option: schema.SessionConfigOptionSelect) -> list[Setting]:
    groups = [e.options if isinstance(e, schema.SessionConfigSelectGroup) else [e] for e in option.options]
    return [Setting(value.value, value.name) for group in groups for value in group]
