"""How a turn ended."""

from typing import Any

from roost.model.session import Failure
from roost.model.transitions import TurnOutcome


def outcome_of(turn: dict[str, Any]) -> TurnOutcome:
    if turn["status"] != "failed":
        return "interrupted" if turn["status"] == "interrupted" else "completed"
    error = turn.get("error") or {}
    cause, text = error.get("codexErrorInfo") or "", error.get("message") or "The turn failed"
    if isinstance(cause, dict):
        cause = next((it.get("httpStatusCode") for it in cause.values() if isinstance(it, dict)), "")
    if cause in ("unauthorized", 401):
        return Failure(text, "login")
    limited = cause in (402, 429) or str(cause).endswith("LimitExceeded")
    return Failure(text, "usage_limit" if limited else "other")
