"""The models that Codex lists before any session has run."""

from collections.abc import Mapping

from roost.model import wire
from roost.model.session import Setting
from roost.providers.driving.listing import output_of
from roost.providers.fields import objects_in, text_in


def list_models(program: str, env: Mapping[str, str]) -> list[Setting]:
    catalogue = wire.foreign_object(output_of([program, "debug", "models"], env)) or {}
    return [
        Setting(name, text_in(model.get("display_name")) or name)
        for model in objects_in(catalogue.get("models"))
        if model.get("visibility") == "list" and (name := text_in(model.get("slug")))
    ]
