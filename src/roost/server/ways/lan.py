"""The way in over the local network: HTTPS on this machine's private address, with Roost's own certificate.

It follows a new address within the network in which it was chosen. In any other it stays shut.
"""

import asyncio
import socket
from contextlib import suppress
from ipaddress import IPv4Interface
from pathlib import Path
from typing import NoReturn

import psutil

from roost.model.errors import Conflict
from roost.server.ways.door import Door, Opening

OFFER = (
    "Anyone on this local network can reach the sign-in page. The traffic is encrypted with Roost's own "
    "certificate, which the phone will warn about."
)
NOTES = (
    "Go past the warning only if the certificate's SHA-256 fingerprint is the one shown here.",
    "On such a certificate a phone gets no push or browser notifications. Use the webhook for those.",
)
LONGEST_PAUSE = 2.0

# Networks of containers, virtual machines and VPNs, in which no phone is.
_VIRTUAL = (
    *("docker", "br-", "podman", "cni", "flannel", "lxcbr", "lxdbr", "incusbr"),
    *("virbr", "vboxnet", "vmnet", "bridge1", "tailscale", "tun", "tap", "wg", "zt"),
)


async def check(env: dict[str, str]) -> None:
    _address(None)


async def keep_open(door: Door) -> NoReturn:
    from roost.server.ways import certificate

    address = _address(door.place)
    tls, fingerprint = await asyncio.to_thread(certificate.load, door.home.path / "certificates", address.ip)
    with _listen(str(address.ip), door.port) as listener:
        origin = f"https://{address.ip}:{listener.getsockname()[1]}".removesuffix(":443")
        async with door.serving(listener, Opening(origin, str(address.network), fingerprint), tls):
            while address in _addresses():
                await asyncio.sleep(LONGEST_PAUSE)
    raise Conflict("This machine has lost its address in the local network.")


def _listen(host: str, port: int) -> socket.socket:
    with suppress(OSError):
        return socket.create_server((host, port))
    return socket.create_server((host, port % 65535 + 1))  # with `--host`, the daemon itself has the first


def _address(network: str | None) -> IPv4Interface:
    addresses = _addresses()
    if not addresses:
        raise Conflict("This machine has no private address in a local network.")
    for address in addresses:
        if network in (None, str(address.network)):
            return address
    raise Conflict(
        f"This machine has left the network {network}. To open Roost in this one, run `roost pair --via lan`."
    )


def _addresses() -> list[IPv4Interface]:
    """This machine's private addresses that a phone nearby could reach, the likeliest first."""
    states, routed, found = psutil.net_if_stats(), _default_interfaces(), []
    for name, given in sorted(psutil.net_if_addrs().items(), key=lambda each: each[0] not in routed):
        state = states.get(name)
        if state and state.isup and "pointopoint" not in state.flags and not name.startswith(_VIRTUAL):
            own = (each for each in given if each.family == socket.AF_INET and each.netmask)
            found += [IPv4Interface(f"{each.address}/{each.netmask}") for each in own]
    return [
        each for each in found if each.ip.is_private and not (each.ip.is_loopback or each.ip.is_link_local)
    ]


def _default_interfaces() -> list[str]:
    """The interfaces with a default route. Only Linux has this table; macOS lists its main one first."""
    with suppress(OSError):
        rows = map(str.split, Path("/proc/net/route").read_text().splitlines())
        return [name for name, destination, *_ in rows if destination == "00000000"]
    return []
