"""What Claude Code tells its status line command of the plan's usage limits."""

from typing import Any

from roost.model.session import PlanLimit
from roost.providers.fields import number_in, object_in

_MINUTES = {"five_hour": 5 * 60, "seven_day": 7 * 24 * 60}


def plan_limits(event: dict[str, Any]) -> list[PlanLimit]:
    told = object_in(event.get("rate_limits"))
    return [
        PlanLimit(minutes, float(window["used_percentage"]), number_in(window.get("resets_at")) or None)
        for name, minutes in _MINUTES.items()
        if (window := object_in(told.get(name)))
    ]
