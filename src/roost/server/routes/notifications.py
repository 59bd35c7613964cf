"""The channels by which notifications leave the daemon, and the taps on their buttons."""

from typing import Annotated

from fastapi import Depends, Request

from roost.model.buttons import Tap, tapped
from roost.model.errors import Invalid
from roost.model.notification import Channels, PushKey, PushSubscription
from roost.server.context import Live, TheDaemon
from roost.server.routing import api_router
from roost.sessions import commands

router = api_router("notifications")


async def _device(request: Request) -> str:
    if request.state.device is None:
        raise Invalid("Push belongs to a signed-in browser. Turn it on in the dashboard's settings.")
    return str(request.state.device)


ThisDevice = Annotated[str, Depends(_device)]


@router.get("/notifications")
async def get_channels(daemon: TheDaemon, request: Request) -> Channels:
    return daemon.notifier.channels(request.state.device)


@router.post("/notifications/webhook/test", status_code=204)
async def test_webhook(daemon: TheDaemon) -> None:
    """Sends a test notification to the webhook, and answers once the receiver has."""
    await daemon.notifier.test_webhook()


@router.get("/notifications/push/key")
async def get_push_key(daemon: TheDaemon) -> PushKey:
    return PushKey(await daemon.notifier.push.public_key())


@router.post("/notifications/push", status_code=204)
async def subscribe_to_push(daemon: TheDaemon, request: Request, subscription: PushSubscription) -> None:
    device = await _device(request)
    await daemon.notifier.push.check(subscription)
    if any(known.current for known in request.app.state.auth.devices(device)):  # not revoked meanwhile
        daemon.notifier.push.subscribe(device, subscription)


@router.delete("/notifications/push", status_code=204)
async def unsubscribe_from_push(daemon: TheDaemon, device: ThisDevice) -> None:
    daemon.notifier.push.unsubscribe(device)


@router.post("/notifications/push/test", status_code=204)
async def test_push(daemon: TheDaemon, device: ThisDevice) -> None:
    await daemon.notifier.test_push(device)


@router.post("/sessions/{id}/taps", status_code=204)
async def tap_button(live: Live, tap: Tap) -> None:
    """Answers the very approval that a notification showed. Any later tap gets 409, and reaches nothing."""
    await commands.answer(live, *tapped(live.session.approvals, tap))
