"""The models and built-in agents that OpenCode has before any session has run."""

import re
from collections.abc import Mapping

from roost.model.session import Setting
from roost.providers.driving.listing import output_of

MODES = [Setting("build", "Build"), Setting("plan", "Plan")]


def list_models(program: str, env: Mapping[str, str]) -> list[Setting]:
    return [
        Setting(name, name) for name in re.findall(r"^\S+/\S+$", output_of([program, "models"], env), re.M)
    ]
