"""The channels by which notifications leave the daemon."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request

from roost.model.errors import Invalid
from roost.model.notification import Channels, PushKey, PushSubscription
from roost.server.context import TheCore

router = APIRouter(prefix="/notifications", tags=["notifications"])


async def _device(request: Request) -> str:
    if request.state.device is None:
        raise Invalid("Push belongs to a signed-in browser. Turn it on in the dashboard's settings.")
    return str(request.state.device)


ThisDevice = Annotated[str, Depends(_device)]


@router.get("")
async def get_channels(core: TheCore, request: Request) -> Channels:
    return core.notifier.channels(request.state.device)


@router.post("/webhook/test", status_code=204)
async def test_webhook(core: TheCore) -> None:
    """Answers once the receiver has."""
    await core.notifier.test_webhook()


@router.get("/push/key")
async def get_push_key(core: TheCore) -> PushKey:
    return PushKey(await core.notifier.push.public_key())


@router.post("/push", status_code=204)
async def subscribe_to_push(core: TheCore, request: Request, subscription: PushSubscription) -> None:
    device = await _device(request)
    await core.notifier.push.check(subscription)
    if any(known.current for known in request.app.state.auth.devices(device)):  # not revoked meanwhile
        core.notifier.push.subscribe(device, subscription)


@router.delete("/push", status_code=204)
async def unsubscribe_from_push(core: TheCore, device: ThisDevice) -> None:
    core.notifier.push.unsubscribe(device)


@router.post("/push/test", status_code=204)
async def test_push(core: TheCore, device: ThisDevice) -> None:
    await core.notifier.test_push(device)
