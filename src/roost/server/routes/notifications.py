"""The channels by which notifications leave the daemon."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request

from roost.model.errors import Invalid
from roost.model.notification import Channels, PushKey, PushSubscription
from roost.server.context import TheDaemon

router = APIRouter(prefix="/notifications", tags=["notifications"])


async def _device(request: Request) -> str:
    if request.state.device is None:
        raise Invalid("Push belongs to a signed-in browser. Turn it on in the dashboard's settings.")
    return str(request.state.device)


ThisDevice = Annotated[str, Depends(_device)]


@router.get("")
async def get_channels(daemon: TheDaemon, request: Request) -> Channels:
    return daemon.notifier.channels(request.state.device)


@router.post("/webhook/test", status_code=204)
async def test_webhook(daemon: TheDaemon) -> None:
    """Answers once the receiver has."""
    await daemon.notifier.test_webhook()


@router.get("/push/key")
async def get_push_key(daemon: TheDaemon) -> PushKey:
    return PushKey(await daemon.notifier.push.public_key())


@router.post("/push", status_code=204)
async def subscribe_to_push(daemon: TheDaemon, request: Request, subscription: PushSubscription) -> None:
    device = await _device(request)
    await daemon.notifier.push.check(subscription)
    if any(known.current for known in request.app.state.auth.devices(device)):  # not revoked meanwhile
        daemon.notifier.push.subscribe(device, subscription)


@router.delete("/push", status_code=204)
async def unsubscribe_from_push(daemon: TheDaemon, device: ThisDevice) -> None:
    daemon.notifier.push.unsubscribe(device)


@router.post("/push/test", status_code=204)
async def test_push(daemon: TheDaemon, device: ThisDevice) -> None:
    await daemon.notifier.test_push(device)
