"""A notification as ntfy takes it: the text is the body, and the rest is in headers."""

from base64 import b64encode
from collections.abc import Sequence

from roost.model.notification import Notification
from roost.sessions.attention.delivery import post


async def send(url: str, notification: Notification, dashboard: str, retries: Sequence[float]) -> None:
    headers = {
        "Content-Type": "text/plain; charset=utf-8",
        "Title": notification.title,
        "Click": f"{dashboard}/{notification.page}",
        "Priority": "high" if notification.is_urgent else "default",
        "Tags": notification.reason or "test",
    }
    encoded = {name: _header(value) for name, value in headers.items()}
    await post("The webhook", url, encoded, notification.text.encode(), retries)


def _header(text: str) -> str:
    """RFC 2047, also for text that merely looks like it."""
    if text.isascii() and text.isprintable() and "=?" not in text:
        return text
    return f"=?UTF-8?B?{b64encode(text.encode()).decode()}?="
