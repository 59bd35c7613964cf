"""A notification as ntfy takes it: the text is the body, and the rest is in headers.

Whoever knows the topic can read it, so it holds no credential, and therefore no buttons either.
"""

import re
from base64 import b64encode
from collections.abc import Sequence

from roost.model.errors import Unavailable
from roost.model.notification import Notification
from roost.providers.driving.arguments import MASK, masked
from roost.sessions.attention.delivery import Undelivered, post


async def send(
    url: str, notification: Notification, dashboard: str, token: str, retries: Sequence[float]
) -> None:
    headers = {
        "Content-Type": "text/plain; charset=utf-8",
        "Title": _without_secrets(notification.title, token),
        "Click": f"{dashboard}/{notification.page}",
        "Priority": "high" if notification.is_urgent else "default",
        "Tags": notification.reason or "test",
    }
    encoded = {name: _header(value) for name, value in headers.items()}
    try:
        await post("The webhook", url, encoded, _without_secrets(notification.text, token).encode(), retries)
    except Undelivered as error:
        if error.refusal in (401, 403):
            raise Unavailable(
                f"The webhook answered with status {error.refusal}. "
                "Check the password or token in its address."
            ) from error
        if error.refusal in (400, 404):
            raise Unavailable(
                f"The webhook answered with status {error.refusal}. For ntfy, its address must end in a "
                "topic's name: up to 64 English letters, digits, - and _."
            ) from error
        raise


def _without_secrets(text: str, token: str) -> str:
    """Masks Roost's own token, and whatever is named as a key, token or password. The text may be cut off."""
    text = re.sub(rf"{re.escape(token[:8])}\w*", MASK, text)
    if text.endswith("…"):  # a quoted secret may have lost its closing quote
        return masked([f"{text}\"'"])[0].rstrip("\"'")
    return masked([text])[0]


def _header(text: str) -> str:
    """Text as a header's value: encoded by RFC 2047 unless it is plain ASCII that does not look encoded."""
    if text.isascii() and text.isprintable() and "=?" not in text:
        return text
    return f"=?UTF-8?B?{b64encode(text.encode()).decode()}?="
