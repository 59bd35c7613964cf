"""What the providers' services say of a subscription's usage limits, by the API that a path belongs to."""

import time

USED_PERCENT = 42
RESETS_AT = int(time.time()) + 3 * 3600


def in_use(path, percent=USED_PERCENT, resets_at=RESETS_AT):
    """The headers of an ordinary reply."""
    if path.endswith("/messages"):
        unified = {
            "status": "allowed" if percent < 100 else "rejected",
            "reset": resets_at,
            "representative-claim": "five_hour",
            "5h-utilization": percent / 100,
            "5h-reset": resets_at,
        }
        return {f"anthropic-ratelimit-unified-{name}": value for name, value in unified.items()}
    if path.endswith("/responses"):
        primary = {"used-percent": percent, "window-minutes": 300, "reset-at": resets_at}
        return {f"x-codex-primary-{name}": value for name, value in primary.items()}
    return {}


def reached(path, resets_at):
    """The body and the headers of the 429 at a limit."""
    if path.endswith("/messages"):
        message = "This request would exceed your account's rate limit. Please try again later."
        body = {"type": "error", "error": {"type": "rate_limit_error", "message": message}}
    else:
        error = {"type": "usage_limit_reached", "message": "The usage limit has been reached"}
        body = {"error": error | {"plan_type": "plus", "resets_at": resets_at}}
    return body, in_use(path, 100, resets_at)
