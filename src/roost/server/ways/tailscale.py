"""The way in through the user's tailnet, by `tailscale serve`.

It runs in the foreground. Tailscale drops such an entry when its command ends, and refuses one on a port that
has another. So Roost never has to remove an entry, and cannot replace one of the user's.
"""

import asyncio
import re
import shutil
import socket
import subprocess
from contextlib import suppress
from typing import Any, NoReturn

import psutil

from roost.model import wire
from roost.model.errors import Conflict
from roost.model.item import one_line
from roost.server.ways import tunnel
from roost.server.ways.door import Door, Opening
from roost.system.tasks import first_to_end

OFFER = "Only devices in your tailnet can reach it, from anywhere, and nobody between can read the traffic."
NOTES = (
    "The phone needs the Tailscale app, connected to your tailnet. The first visit may take a minute.",
    "Unverified with Tailscale's own service and its certificates.",
)
LONGEST_PAUSE = 30.0

_MAC_APP = "/Applications/Tailscale.app/Contents/MacOS/Tailscale"
_PORTS = (443, *range(8443, 8453))
_ANSWER_SECONDS = 10
_LOOK_SECONDS = 30


async def check(env: dict[str, str]) -> None:
    await _name(env)


async def keep_open(door: Door) -> NoReturn:
    name = await _name(door.env)
    port = await _free_port(door.env, door.place)
    origin = f"https://{name}:{port}".removesuffix(":443")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        target = tunnel.target(listener)
        argv = [_program(door.env), "serve", f"--https={port}", target]
        async with tunnel.running(argv, door.env, listener, last_lines=6) as running:
            await running.opens(re.escape(origin))
            async with door.serving(listener, Opening(origin, place=str(port))):
                await first_to_end(running.ends(), _watch(door.env, name, port))
    raise AssertionError("Both end by raising")


async def _watch(env: dict[str, str], name: str, port: int) -> NoReturn:
    """Raise `Conflict` once Tailscale no longer serves Roost.

    Its command runs on after `tailscale down`, a change of name or `tailscale serve reset`.
    """
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        if await _name(env) != name or port not in _ports_in(await _ask(env, "serve", "status")):
            raise Conflict("Tailscale has stopped serving Roost.")


async def _name(env: dict[str, str]) -> str:
    """This machine's name in the tailnet, if HTTPS can be served under it."""
    status = await _ask(env, "status")
    if status.get("BackendState") != "Running":
        raise Conflict("Tailscale is not connected. Run `tailscale up`.")
    name = str((status.get("Self") or {}).get("DNSName") or "").rstrip(".").lower()
    if not (name and status.get("CertDomains")):
        raise Conflict("Your tailnet has no HTTPS. Enable MagicDNS and HTTPS in Tailscale's admin console.")
    return name


async def _free_port(env: dict[str, str], earlier: str | None) -> int:
    """A port to serve on. Paired phones know the earlier one, so only a new choice moves to another."""
    taken = _ports_in(await _ask(env, "serve", "status"))
    if earlier is None:
        taken |= await asyncio.to_thread(_listening_ports)
    for port in _PORTS:
        if port not in taken and earlier in (None, str(port)):
            return port
    raise Conflict("Tailscale serves something else on Roost's port. Run `roost pair --via tailscale`.")


def _ports_in(config: dict[str, Any]) -> set[int]:
    """The ports that have an entry, or on which Funnel would open one to the internet."""
    named = [*(config.get("TCP") or {}), *(config.get("AllowFunnel") or {})]
    ports = {int(each.rpartition(":")[2]) for each in named}
    return ports.union(*map(_ports_in, (config.get("Foreground") or {}).values()))


def _listening_ports() -> set[int]:
    """The ports of this machine's own servers, which an entry would hide from the tailnet."""
    with suppress(psutil.AccessDenied):  # macOS tells only root
        sockets = psutil.net_connections("tcp")
        return {each.laddr.port for each in sockets if each.laddr and each.status == psutil.CONN_LISTEN}
    return set()


async def _ask(env: dict[str, str], *command: str) -> dict[str, Any]:
    def run() -> subprocess.CompletedProcess[bytes]:
        argv = [_program(env), *command, "--json"]
        return subprocess.run(argv, env=env, input=b"", capture_output=True, timeout=_ANSWER_SECONDS)

    try:
        done = await asyncio.to_thread(run)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Conflict("Tailscale does not answer. Check that it is running.") from error
    if done.returncode:
        raise Conflict(f"Tailscale refused. It said: {one_line(done.stderr.decode(errors='replace'), 300)}")
    return wire.foreign_object(done.stdout) or {}


def _program(env: dict[str, str]) -> str:
    if program := shutil.which("tailscale", path=env.get("PATH")) or shutil.which(_MAC_APP):
        return program
    raise Conflict("Tailscale is not installed.")
