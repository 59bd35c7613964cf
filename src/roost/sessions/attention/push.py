"""Web Push. A subscription is a record under its device's id, so it goes when the device is revoked."""

import asyncio
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from roost.model import wire
from roost.model.errors import Invalid, NotFound, Unavailable
from roost.model.notification import Notification, PushSubscription
from roost.sentences.fields import with_codes
from roost.sessions.attention.delivery import Undelivered, post
from roost.store.log import Log
from roost.system.files import kept_text

if TYPE_CHECKING:
    from webpush import WebPush

_KIND = "push"
_KEPT_SECONDS = 4 * 3600  # by the push service, for a device that is offline
_CONTACT = "roost@example.org"  # push services insist on one, and Apple's refuses localhost
_GONE = (404, 410)
_PAYLOAD_BYTES = 3993  # what a push service must take (RFC 8291)


def _payload(notification: Notification) -> bytes:
    plain = wire.encode(notification)
    coded = with_codes(plain, Notification)
    return coded if len(coded) <= _PAYLOAD_BYTES else plain


class Push:
    """Keeps the devices' subscriptions, and sends them encrypted notifications."""

    def __init__(self, log: Log, key_file: Path) -> None:
        self._log = log
        self._records = log.tables.records
        self._key_file = key_file
        self._loading = threading.Lock()

    def subscriptions(self) -> dict[str, PushSubscription]:
        return self._records.all(_KIND, PushSubscription)

    async def public_key(self) -> str:
        vapid = (await asyncio.to_thread(self._sender)).vapid
        return str(vapid.get_application_server_key(vapid.public_key))

    async def check(self, subscription: PushSubscription) -> None:
        try:
            await asyncio.to_thread(self._sealed, subscription, b"")
        except ValueError as error:
            raise Invalid("That is no push subscription. Turn push off and on in this browser.") from error

    def subscribe(self, device: str, subscription: PushSubscription) -> None:
        """Store a device's subscription, in place of any with the same endpoint.

        A browser that signed in again is a new device with the same endpoint.
        """
        earlier = [d for d, other in self.subscriptions().items() if other.endpoint == subscription.endpoint]
        removals = [partial(self._records.remove, _KIND, other) for other in earlier]
        self._log.commit(*removals, partial(self._records.put, _KIND, device, subscription))

    def unsubscribe(self, device: str) -> None:
        self._log.commit(partial(self._records.remove, _KIND, device))

    async def send(self, device: str, notification: Notification, retries: Sequence[float]) -> None:
        subscription = self.subscriptions().get(device)
        if subscription is None:
            raise NotFound("This device is not subscribed. Turn push on first.")
        headers, body = await asyncio.to_thread(self._sealed, subscription, _payload(notification))
        headers["urgency"] = "high" if notification.is_urgent else "normal"
        try:
            await post("The push service", subscription.endpoint, headers, body, retries)
        except Undelivered as error:
            if error.refusal not in _GONE:
                raise
            if self.subscriptions().get(device) == subscription:
                self.unsubscribe(device)
            raise NotFound("The browser has ended this subscription. Turn push on again.") from error

    def _sealed(self, subscription: PushSubscription, payload: bytes) -> tuple[dict[str, str], bytes]:
        from webpush import WebPushSubscription

        message = self._sender().get(payload, WebPushSubscription(**wire.to_builtins(subscription)))
        return {name: str(value) for name, value in message.headers.items()}, message.encrypted

    def _sender(self) -> "WebPush":
        from webpush import WebPush
        from webpush.vapid import VAPID

        try:
            with self._loading:
                keys = kept_text(self._key_file, lambda: b"".join(VAPID.generate_keys()[:2]).decode())
            middle = keys.index("-----BEGIN PUBLIC")
            return WebPush(keys[:middle].encode(), keys[middle:].encode(), _CONTACT, _KEPT_SECONDS)
        except (OSError, ValueError) as error:
            raise Unavailable(
                f"{self._key_file} is unusable. Delete it, then turn push off and on for each device."
            ) from error
