"""The ways in by which a phone reaches the daemon, and the link that signs it in."""

from dataclasses import dataclass, field
from typing import Literal

from roost.model.wire import Data

Via = Literal["tailscale", "lan", "cloudflared", "none"]


@dataclass
class WayChoice(Data):
    via: Via


@dataclass
class WayIn(Data):
    """The way that the user chose, and how it is doing."""

    via: Via = "none"
    url: str | None = None
    """The dashboard's address, while the way is open."""
    fingerprint: str | None = None
    """The SHA-256 of Roost's own certificate, on a way that uses one."""
    problem: str | None = None
    notes: list[str] = field(default_factory=list)
    """Who can reach and read it, and what a phone cannot do on it."""


@dataclass
class WayOffer(Data):
    """A way in that the user could choose."""

    via: Via
    text: str
    """Who could reach it and read it."""
    obstacle: str | None
    """Why this machine does not have it now."""


@dataclass
class Ways(Data):
    """The chosen way in, and those on offer."""

    chosen: WayIn
    offers: list[WayOffer]
    other_url: str | None
    """Where other devices reach the daemon whatever is chosen: by `--public-url` or `--host`."""
    can_change: bool
    """False for a device that came in by the chosen way, and would cut itself off."""


@dataclass
class Pairing(Data):
    """A link that signs in one device, once."""

    url: str
    expires_at: float
    qr: str
    """The link as a QR code, in a `data:` address."""
    reachable: bool
    """False if the address works on this machine only."""
    way: WayIn
