"""The models and thinking levels that Pi has before any session has run."""

from collections.abc import Mapping

from roost.model.session import Setting
from roost.providers.driving.listing import output_of

MODES = [Setting(level, f"Thinking: {level}") for level in ("off", "minimal", "low", "medium", "high")]


def list_models(program: str, env: Mapping[str, str]) -> list[Setting]:
    rows = [line.split()[:2] for line in output_of([program, "--list-models"], env).splitlines()]
    names = map("/".join, rows[1:]) if rows[:1] == [["provider", "model"]] else ()
    return [Setting(name, name) for name in names if "/" in name]
