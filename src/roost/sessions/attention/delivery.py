"""Posting to a receiver elsewhere."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from roost import __version__
from roost.model.errors import Unavailable

if TYPE_CHECKING:
    import httpx

RETRY_SECONDS = (2, 10, 45)
_SECONDS = 15
_TRY_LATER = (429, 503)


class Undelivered(Unavailable):
    """A post that failed. Its message never names the address, which may hold a secret."""

    def __init__(self, receiver: str, what: str, *, refusal: int | None = None, again: bool = False) -> None:
        super().__init__(f"{receiver} {what}. Check its address, and that this machine can reach it.")
        self.refusal = refusal
        self.again = again
        """It has certainly not taken the message, so another try cannot double it."""


async def post(
    receiver: str, url: str, headers: Mapping[str, str], body: bytes, retries: Sequence[float]
) -> None:
    for pause in retries:
        try:
            return await _post(receiver, url, headers, body)
        except Undelivered as error:
            if not error.again:
                raise
        await asyncio.sleep(pause)
    return await _post(receiver, url, headers, body)


async def _post(receiver: str, url: str, headers: Mapping[str, str], body: bytes) -> None:
    client = await asyncio.to_thread(_client)
    import httpx

    try:
        async with (
            asyncio.timeout(_SECONDS),
            client,
            client.stream("POST", url, headers=headers, content=body) as response,
        ):
            status = response.status_code
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise Undelivered(receiver, f"cannot be reached ({error or 'no answer'})", again=True) from error
    except TimeoutError:
        raise Undelivered(receiver, f"gave no answer in {_SECONDS} seconds") from None
    except Exception as error:  # a mistyped address fails in many ways, and in many layers
        raise Undelivered(receiver, f"cannot be posted to ({type(error).__name__})") from error
    if status >= 300:
        raise Undelivered(
            receiver, f"answered with status {status}", refusal=status, again=status in _TRY_LATER
        )


def _client() -> "httpx.AsyncClient":
    import httpx

    timeout = httpx.Timeout(None, connect=_SECONDS - 5)
    return httpx.AsyncClient(timeout=timeout, headers={"User-Agent": f"Roost/{__version__}"})
