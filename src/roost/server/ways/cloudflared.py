"""The way in through a quick tunnel of Cloudflare's: a random public address, with no account."""

import asyncio
import shutil
import socket
from dataclasses import replace
from typing import NoReturn

from roost.model.errors import Conflict
from roost.server.ways import tunnel
from roost.server.ways.door import Door, Opening
from roost.system.files import write_private

OFFER = (
    "Anyone on the internet can reach the sign-in page. Cloudflare can read all the traffic, including your "
    "code, your chats and the sign-in with which it could act as you. Unverified with Cloudflare's service."
)
NOTES = ("The address changes whenever Roost or the tunnel restarts, and the phone must then pair again.",)
LONGEST_PAUSE = 300.0

_ADDRESS = r"https://(?!api\.)[a-z0-9-]+\.trycloudflare\.com"  # a failure names the address of the API
_CONNECTED = "Registered tunnel connection"
_CONNECTING_SECONDS = 10


async def check(env: dict[str, str]) -> None:
    _program(env)


async def keep_open(door: Door) -> NoReturn:
    # The user's own configuration or variables could put their other services behind this address.
    env = {name: value for name, value in door.env.items() if not name.startswith("TUNNEL_")}
    program, config = _program(env), door.home.path / "cloudflared.yml"
    write_private(config, b"no-autoupdate: true\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = ["--config", str(config), "--metrics", "127.0.0.1:0", "--url", tunnel.target(listener)]
        async with tunnel.running([program, "tunnel", *options], env, listener, last_lines=1) as running:
            opening = Opening((await running.opens(_ADDRESS))[0])
            try:
                async with asyncio.timeout(_CONNECTING_SECONDS):
                    await running.says(_CONNECTED)
            except TimeoutError:
                opening.doubt = "The tunnel has not connected yet. A firewall may block its port, 7844."
            async with door.serving(listener, opening):
                if opening.doubt:
                    await running.says(_CONNECTED)
                    door.announce(replace(opening, doubt=None))
                await running.ends()


def _program(env: dict[str, str]) -> str:
    if program := shutil.which("cloudflared", path=env.get("PATH")):
        return program
    raise Conflict("cloudflared is not installed.")
